//! Paths as people type them, and as the ledger knows them.

use std::path::Path;

use crate::{
    Result,
    context::inventory::ledger_path,
    ledger::{Topic, View},
};

/// The ledger's spelling of a path that is absolute or starts at `root`. The file may be gone.
pub(crate) fn spell_path(root: &Path, typed: &str) -> Result<String> {
    ledger_path(root, typed.trim().as_ref())
}

/// As [`spell_path`], if the project has such a file or the ledger has ever named it.
pub(super) fn known(view: &View, root: &Path, typed: &str) -> Option<String> {
    let is_there = |path: &str| root.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
    spell_path(root, typed)
        .ok()
        .filter(|path| is_there(path) || !view.mentions(Topic::Path(path)).is_empty())
}
