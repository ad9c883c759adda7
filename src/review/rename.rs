//! Tells a file that was moved from one that is new.

use std::path::Path;

use ledger_format::{FileRef, Hash};

use super::Inbox;
use crate::{context::ways, rules::FileHistory};

/// The approved files that are gone from the project, each with its latest version that is not quarantined.
pub(super) fn gone(inbox: &Inbox) -> Vec<FileRef> {
    let is_gone = |path: &str| inbox.root.join(path).symlink_metadata().is_err();
    let paths =
        inbox.view.rows::<FileHistory>().map(|history| history.path).filter(|path| is_gone(path));
    let version = |path: String| {
        let history = inbox.view.file(&path);
        let is_sound =
            |it: &Hash| !ways::is_mark(*it) && history.quarantines_of(*it).next().is_none();
        let digest = history.approvals.iter().map(|it| it.digest).rfind(is_sound)?;
        Some(FileRef { path, digest })
    };
    paths.filter_map(version).collect()
}

/// The one of the `gone` files that has these bytes, or else the only one with this name.
pub(super) fn origin<'a>(gone: &'a [FileRef], path: &str, digest: Hash) -> Option<&'a FileRef> {
    let new = Path::new(path);
    // Another kind of file is read in another way, so all of it is shown.
    let is_same_kind = |old: &&FileRef| Path::new(&old.path).extension() == new.extension();
    let mut named = gone.iter().filter(|old| Path::new(&old.path).file_name() == new.file_name());
    let moved = gone.iter().filter(is_same_kind).find(|old| old.digest == digest);
    moved.or_else(|| named.next().filter(|_| named.next().is_none()))
}
