//! Instruction files among dependencies and build output, once an agent has gone there.
//!
//! The walk leaves such folders out, but a client that reads a file in one loads the instructions
//! beside it. From then on they count on this machine, so that a reviewer is shown them.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::Path,
};

use super::{Kind, cache::FolderNames, focus::cache_file, paths::join, places, walk::Walk};

/// Walks the instruction files that were reached before, and those in the folders `near`.
pub(super) fn add(walk: &mut Walk, root: &Path, store: &Path, near: Option<&HashSet<String>>) {
    let file = cache_file(root, store, "reached");
    let earlier = fs::read_to_string(&file).unwrap_or_default();
    let mut reached: BTreeSet<String> = earlier.split_terminator('\0').map(str::to_owned).collect();
    let before = reached.len();
    // Another worktree has the hooks of its own.
    let installed = walk.installed.iter().filter(|it| !root.join(it).join(".git").exists());
    for top in installed {
        for folder in near.into_iter().flatten().filter(|it| Path::new(it).starts_with(top)) {
            reached.extend(instructions_in(root, folder));
            reached.extend(instructions_in(root, &join(folder, ".claude")));
        }
    }
    if reached.len() > before {
        let listing: String = reached.iter().flat_map(|path| [path, "\0"]).collect();
        // If it is lost, the next call that goes there finds them again.
        _ = file.parent().map(fs::create_dir_all);
        _ = fs::write(&file, listing);
    }
    for path in reached.iter().filter(|path| ledger_format::is_path(path)) {
        if walk.installed.iter().any(|top| Path::new(path).starts_with(top)) {
            walk.one(path, path);
        }
    }
}

fn instructions_in(root: &Path, folder: &str) -> Vec<String> {
    let names = FolderNames::of(&root.join(folder), None).unwrap_or_default();
    let paths =
        names.files_and_links().filter(|it| places::is_notable(it)).map(|it| join(folder, it));
    paths
        .filter(|path| places::classify(path).is_some_and(|it| it.kind == Kind::Instructions))
        .collect()
}
