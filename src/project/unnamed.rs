//! Finds the ledger of a checkout that has no configuration: an old branch, or a submodule.

use std::path::Path;

use ledger_format::Hash;

use super::{CONFIG, MAX_CONFIG_BYTES};
use crate::{local_git, text};

/// The one of the `stored` ledgers that some commit's configuration at `root` names. A store alone
/// is not enough: it may belong to a project in a subfolder.
pub(super) fn named_in_history(root: &Path, stored: &[Hash]) -> Option<Hash> {
    if stored.is_empty() {
        return None;
    }
    let mut git = local_git::command(root);
    git.args(["log", "--all", "--patch", "--format=", "--no-ext-diff", "--no-textconv"]);
    git.arg(if stored.len() == 1 { "--max-count=2" } else { "--max-count=20" });
    let history = String::from_utf8(local_git::output(git.args(["--", CONFIG]))?).ok()?;
    let mut named = stored.iter().filter(|id| history.contains(&id.to_string()));
    named.next().copied().filter(|_| named.next().is_none())
}

/// The work tree that lists `root` as a submodule.
pub(super) fn superproject(root: &Path) -> Option<&Path> {
    let enclosing = root.ancestors().skip(1).find(|folder| folder.join(".git").exists())?;
    let modules = text::read_text(&enclosing.join(".gitmodules"), MAX_CONFIG_BYTES).ok()?;
    let mut settings = modules.lines().filter_map(|line| line.split_once('='));
    let is_root = |(key, path): (&str, &str)| {
        key.trim() == "path" && enclosing.join(path.trim().trim_matches('"')) == root
    };
    settings.any(is_root).then(|| root.parent())?
}
