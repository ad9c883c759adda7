//! The few things that only git knows. It is asked only when the answer matters.

use std::{
    path::Path,
    process::{Command, Stdio},
    sync::OnceLock,
};

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub(super) struct Index<'a> {
    root: &'a Path,
    /// Sorted by path. `None` outside a repository, or without git.
    entries: OnceLock<Option<Vec<Entry>>>,
}

struct Entry {
    path: String,
    /// The blob that holds the target, if this is a link.
    link: Option<String>,
    is_submodule: bool,
}

impl<'a> Index<'a> {
    pub fn of(root: &'a Path) -> Self {
        Self { root, entries: OnceLock::new() }
    }

    /// Whether git is sure that nothing at or below `folder` is tracked.
    pub fn is_untracked(&self, folder: &str) -> bool {
        let below = format!("{folder}/");
        self.entries().is_some()
            && self.first_from(folder).is_none_or(|entry| entry.path != folder)
            && self.first_from(&below).is_none_or(|entry| !entry.path.starts_with(&below))
    }

    /// Whether `path` was committed as a link to `target`.
    pub fn is_link_to(&self, path: &str, target: &str) -> bool {
        let entry = self.first_from(path).filter(|entry| entry.path == path);
        let blob = entry.and_then(|entry| entry.link.as_deref());
        blob.and_then(|blob| self.run(&["cat-file", "blob", blob])).as_deref() == Some(target)
    }

    pub fn is_submodule(&self, folder: &str) -> bool {
        self.first_from(folder).is_some_and(|entry| entry.path == folder && entry.is_submodule)
    }

    fn first_from(&self, path: &str) -> Option<&Entry> {
        let entries = self.entries()?;
        entries.get(entries.partition_point(|entry| entry.path.as_str() < path))
    }

    fn entries(&self) -> Option<&[Entry]> {
        let list = || {
            let listing = self.run(&["ls-files", "--stage", "-z"])?;
            let mut entries: Vec<_> = listing.split('\0').filter_map(Entry::parse).collect();
            entries.sort_by(|left, right| left.path.cmp(&right.path));
            Some(entries)
        };
        self.entries.get_or_init(list).as_deref()
    }

    fn run(&self, arguments: &[&str]) -> Option<String> {
        // A file monitor is a program that the repository names, and a lazy fetch is a network call.
        let output = Command::new("git")
            .args(["-c", "core.fsmonitor=false"])
            .args(arguments)
            .env("GIT_NO_LAZY_FETCH", "1")
            .current_dir(self.root)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let (stage, path) = line.split_once('\t')?;
        let mut fields = stage.split(' ');
        let (mode, blob) = (fields.next()?, fields.next()?);
        let link = (mode == LINK_MODE).then(|| blob.to_owned());
        Some(Self { path: path.to_owned(), link, is_submodule: mode == SUBMODULE_MODE })
    }
}
