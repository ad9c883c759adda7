//! The project's scripts that a person's own settings run. A client starts a user-level hook in the
//! project's folder, so `./lint.sh` there is a file of the project that no project setting names.

use std::{collections::BTreeSet, path::Path};

use super::{
    File, Kind,
    names::{Lookup, Usage},
    paths::Paths,
    places::{file_name, is_data},
    settings::{self, MAX_NAMES, SettingsFile},
    sources,
};
use crate::context::providers::Provider;

/// Their paths from `root`.
pub(super) fn project_scripts<'a>(
    root: &Path,
    user_files: impl Iterator<Item = &'a File>,
    provider: &'static Provider,
) -> BTreeSet<String> {
    let paths = Paths::new(Vec::new(), Vec::new());
    let mut lookup = Lookup::new(root, &paths, &[""]);
    let mut names_left = MAX_NAMES;
    for file in user_files.filter(|file| matches!(file.kind, Kind::Settings | Kind::Hook)) {
        // What follows a `#` names a part of the file.
        let name = file_name(&file.path).split('#').next().unwrap_or_default();
        if file.kind == Kind::Hook && !is_data(name) {
            sources::follow_script(&mut lookup, file, Usage::Interpreted);
        } else if let Some(Ok(parsed)) = settings::parse(file, name) {
            let source =
                SettingsFile { path: name, kind: file.kind, readers: &[provider], is_placed: true };
            // The same limit has already made such a file `too-large`.
            _ = settings::follow(&mut lookup, &source, &parsed, &mut names_left);
        }
    }
    let scripts = lookup.found.named.into_iter().filter(|named| named.kind == Kind::Hook);
    scripts.map(|named| named.target.0).collect()
}
