//! The quick inventory of hooks and loaders, which builds on the last one.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use ledger_format::Hash;

use super::{
    Inventory,
    cache::TreeCache,
    disk::{self, Destination},
    exclusions::Exclusions,
    gather::Gathering,
    reached,
    walk::Walk,
};
use crate::{platform, text};

/// In a tree with no more entries than this, every folder is watched.
const SMALL_TREE_ENTRIES: usize = 10_000;

/// Where to look for context that is new since the last inventory.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Focus<'a> {
    /// In every folder that has changed.
    Everything,
    /// In the watched folders, which are those on the way to known context; in new folders inside
    /// them; and on the way to these paths, which is where a client looks for nested instructions.
    Near(&'a [PathBuf]),
}

impl Inventory {
    /// As [`Inventory::take`], with folder listings kept in the folder `store`.
    pub fn refresh(root: &Path, exclude: &[String], store: &Path, focus: Focus) -> Self {
        let file = |part| cache_file(root, store, part);
        let (all_file, watched_file) = (file("all"), file("watched"));
        let watched = TreeCache::load(&watched_file);
        let earlier_watched = watched.as_ref().map(|cache| cache.folders.clone());
        let (earlier, near) = match (focus, watched) {
            (Focus::Near(paths), Some(watched)) => (watched, Some(folders_above(root, paths))),
            _ => (TreeCache::load(&all_file).unwrap_or_default(), None),
        };
        let (earlier_folders, earlier_answers) = (earlier.folders.len(), earlier.answers.clone());

        let exclusions = Exclusions::new(exclude);
        let mut walk = Walk::new(root, &exclusions).building_on(earlier, near.clone());
        walk.everything();
        reached::add(&mut walk, root, store, near.as_ref());
        let inventory = Gathering::gather(root, &exclusions, &mut walk);
        let has_changed = walk.has_listed_anew;
        let seen = walk.into_cache();
        let has_new_answers = seen.answers != earlier_answers;

        let mut watched =
            TreeCache { folders: seen.folders.clone(), answers: seen.answers.clone() };
        if seen.folders.values().map(|names| names.count()).sum::<usize>() > SMALL_TREE_ENTRIES {
            let paths = inventory.files.iter().flat_map(|file| file.paths());
            let wanted: HashSet<&str> = paths.chain([""]).flat_map(ancestors).collect();
            let stays = |folder: &String| {
                near.as_ref().is_some_and(|near| near.contains(folder))
                    || near.is_some() && earlier_watched.iter().any(|it| it.contains_key(folder))
            };
            watched.folders.retain(|folder, _| wanted.contains(folder.as_str()) || stays(folder));
        }
        if has_new_answers || earlier_watched.as_ref() != Some(&watched.folders) {
            watched.save(&watched_file);
        }
        if near.is_none()
            && (has_changed || has_new_answers || seen.folders.len() != earlier_folders)
        {
            seen.save(&all_file);
        }
        inventory
    }
}

/// One of this checkout's files in `store`, which all worktrees share.
pub(super) fn cache_file(root: &Path, store: &Path, part: &str) -> PathBuf {
    let checkout = Hash(text::digest(root.as_os_str().as_encoded_bytes()));
    store.join(format!("listings/{checkout:.16}.{part}"))
}

/// Each of `paths` that lies in the root and every folder above it, as typed and with links resolved.
fn folders_above(root: &Path, paths: &[PathBuf]) -> HashSet<String> {
    let mut folders = HashSet::new();
    for path in paths.iter().map(|path| root.join(path)) {
        let typed = disk::normalise(&path).strip_prefix(root).map(Path::to_owned).ok();
        // A file that is about to be written does not exist yet.
        let existing = path.ancestors().find(|it| it.exists());
        let real = existing.and_then(|existing| match disk::resolve(root, existing) {
            Destination::Inside(real) => Some(real),
            _ => None,
        });
        for inside in typed.into_iter().chain(real) {
            folders.extend(ancestors(&platform::with_slashes(&inside)).map(str::to_owned));
        }
    }
    folders
}

/// `path` and the folders above it, down from the root.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let above = path.match_indices('/').map(|(at, _)| &path[..at]);
    std::iter::once("").chain(above).chain([path])
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::{fs, thread, time::Duration};

    use super::*;

    struct Tree {
        root: PathBuf,
        store: tempfile::TempDir,
        _folder: tempfile::TempDir,
    }

    impl Tree {
        /// With `others` files that are no context, and listed once.
        fn new(others: usize) -> Self {
            let (folder, store) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let tree = Self {
                root: crate::platform::real_path(folder.path()).unwrap(),
                store,
                _folder: folder,
            };
            ["AGENTS.md", "app/AGENTS.md", "far/down/a.rs"].iter().for_each(|it| tree.write(it));
            (0..others).for_each(|index| tree.write(&format!("bulk/{index}")));
            // Long enough for the listings to be trusted.
            thread::sleep(Duration::from_millis(60));
            assert_eq!(tree.found(Focus::Everything), ["AGENTS.md", "app/AGENTS.md"]);
            tree
        }

        fn write(&self, path: &str) {
            let path = self.root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }

        fn found(&self, focus: Focus) -> Vec<String> {
            let inventory = Inventory::refresh(&self.root, &[], self.store.path(), focus);
            inventory.files.into_iter().map(|file| file.path).collect()
        }

        fn finds(&self, focus: Focus, path: &str) -> bool {
            self.found(focus).iter().any(|found| found == path)
        }
    }

    #[test]
    fn a_new_file_is_found_though_its_folders_time_is_set_back() {
        let tree = Tree::new(0);
        let folder = fs::File::open(tree.root.join("far/down")).unwrap();
        let modified = folder.metadata().unwrap().modified().unwrap();
        tree.write("far/down/CLAUDE.md");
        folder.set_modified(modified).unwrap();
        assert!(tree.finds(Focus::Near(&[]), "far/down/CLAUDE.md"));
        assert!(tree.finds(Focus::Everything, "far/down/CLAUDE.md"));
    }

    #[test]
    fn in_a_large_tree_a_tool_call_looks_where_it_matters() {
        let tree = Tree::new(SMALL_TREE_ENTRIES);
        let watched = ["app/CLAUDE.md", ".claude/rules/a/b.md", "new/deep/CLAUDE.md"];
        watched
            .iter()
            .chain(&["far/down/CLAUDE.md", "bulk/CLAUDE.md"])
            .for_each(|it| tree.write(it));
        for _ in 0..2 {
            assert!(watched.iter().all(|path| tree.finds(Focus::Near(&[]), path)));
            assert!(!tree.finds(Focus::Near(&[]), "far/down/CLAUDE.md"));
        }
        let touched = [tree.root.join("far/down/not/yet.rs")];
        assert!(tree.finds(Focus::Near(&touched), "far/down/CLAUDE.md"));
        assert!(tree.finds(Focus::Near(&[]), "far/down/CLAUDE.md"));
        assert!(tree.finds(Focus::Everything, "bulk/CLAUDE.md"));
        assert!(tree.finds(Focus::Near(&[]), "bulk/CLAUDE.md"));
    }

    #[test]
    fn instructions_among_dependencies_count_once_a_tool_goes_there() {
        let tree = Tree::new(0);
        assert!(
            std::process::Command::new("git")
                .arg("init")
                .arg(&tree.root)
                .output()
                .unwrap()
                .status
                .success()
        );
        ["node_modules/a/CLAUDE.md", "node_modules/b/CLAUDE.md"]
            .iter()
            .for_each(|it| tree.write(it));
        let mut expected = vec!["AGENTS.md", "app/AGENTS.md"];
        assert_eq!(tree.found(Focus::Everything), expected);
        expected.push("node_modules/a/CLAUDE.md");
        assert_eq!(tree.found(Focus::Near(&[tree.root.join("node_modules/a/lib/a.js")])), expected);
        assert_eq!(tree.found(Focus::Everything), expected);
    }

    #[test]
    fn damaged_listings_hide_nothing() {
        let tree = Tree::new(0);
        for entry in fs::read_dir(tree.store.path().join("listings")).unwrap() {
            let path = entry.unwrap().path();
            let bytes = fs::read(&path).unwrap();
            fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
        }
        assert_eq!(tree.found(Focus::Near(&[])), ["AGENTS.md", "app/AGENTS.md"]);
    }
}
