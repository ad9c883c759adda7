//! The few things that only git knows. It is asked only when the answer matters.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::Path,
};

use bincode::{Decode, Encode};

use super::{cache::Stamp, disk};
use crate::local_git;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// Keeps a command line short enough for any system.
const PATHS_PER_CALL: usize = 100;

/// By repository and path, both from the root: the stamp of its index, and what that said.
pub(super) type Answers = HashMap<(String, String), (Option<Stamp>, Tracking)>;

/// The indexes of the project's repository and of those inside it, such as submodules.
pub(super) struct Indexes<'a> {
    root: &'a Path,
    /// From an earlier run. Each holds while its index is unchanged.
    pub earlier: Answers,
    pub answers: Answers,
}

/// What one index holds at or below a path.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub(super) enum Tracking {
    /// There is no repository, or no git.
    Unknown,
    Untracked,
    Tracked,
    Submodule,
    /// With the blob that holds its target.
    Link(String),
}

impl<'a> Indexes<'a> {
    pub fn of(root: &'a Path) -> Self {
        Self { root, earlier: Answers::new(), answers: Answers::new() }
    }

    /// Whether git is sure that nothing at or below `path` is tracked.
    pub fn is_untracked(&mut self, path: &str) -> bool {
        self.tracking(path).iter().all(|(_, tracking)| *tracking == Tracking::Untracked)
    }

    /// Whether git is sure that something at or below `path` is tracked.
    pub fn is_tracked(&mut self, path: &str) -> bool {
        let answers = self.tracking(path);
        answers.iter().any(|(_, it)| !matches!(it, Tracking::Unknown | Tracking::Untracked))
    }

    pub fn is_submodule(&mut self, folder: &str) -> bool {
        self.tracking(folder).iter().any(|(_, tracking)| *tracking == Tracking::Submodule)
    }

    /// Whether `path` was committed as a link to `target`.
    pub fn is_link_to(&mut self, path: &str, target: &str) -> bool {
        self.tracking(path).iter().any(|(repository, tracking)| {
            let Tracking::Link(blob) = tracking else { return false };
            self.run(repository, &["cat-file", "blob", blob]).as_deref() == Some(target)
        })
    }

    pub fn checks_out_with_crlf(&self, path: &str) -> bool {
        let may_say_so = |folder: &Path| {
            let attributes = disk::read(&self.root.join(folder).join(".gitattributes"));
            attributes.is_ok_and(|bytes| memchr::memmem::find(&bytes, b"eol=crlf").is_some())
        };
        Path::new(path).ancestors().skip(1).any(may_say_so)
            && (self.run("", &["check-attr", "-z", "eol", "--", path]))
                .is_some_and(|answer| answer.ends_with("\0eol\0crlf\0"))
    }

    /// Asks about many paths at once, since git reads its whole index for each call.
    pub fn prefetch<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>) {
        let mut by_repository = BTreeMap::<&str, Vec<&str>>::new();
        for path in paths {
            for repository in self.repositories_around(path) {
                if !self.answers.contains_key(&(repository.to_owned(), path.to_owned())) {
                    by_repository.entry(repository).or_default().push(path);
                }
            }
        }
        for (repository, mut paths) in by_repository {
            let stamp = self.index_stamp(repository);
            paths.retain(|path| {
                let key = (repository.to_owned(), (*path).to_owned());
                let known = self.earlier.get(&key).filter(|it| stamp.is_some() && it.0 == stamp);
                known.map(|known| self.answers.insert(key, known.clone())).is_none()
            });
            paths.chunks(PATHS_PER_CALL).for_each(|paths| self.ask(repository, stamp, paths));
        }
    }

    /// What each repository around `path` says of it.
    fn tracking(&mut self, path: &str) -> Vec<(String, Tracking)> {
        self.prefetch([path]);
        let answer = |repository: &str| {
            let answer = self.answers.get(&(repository.to_owned(), path.to_owned()));
            (repository.to_owned(), answer.map_or(Tracking::Unknown, |it| it.1.clone()))
        };
        self.repositories_around(path).into_iter().map(answer).collect()
    }

    fn repositories_around<'p>(&self, path: &'p str) -> Vec<&'p str> {
        let above = path.match_indices('/').map(|(at, _)| &path[..at]);
        let nested = above.filter(|folder| self.root.join(folder).join(".git").exists());
        std::iter::once("").chain(nested).collect()
    }

    fn ask(&mut self, repository: &str, stamp: Option<Stamp>, paths: &[&str]) {
        let inside = paths.iter().map(|path| path[repository.len()..].trim_start_matches('/'));
        let command = ["--literal-pathspecs", "ls-files", "--stage", "-z", "--"];
        let listing =
            self.run(repository, &Vec::from_iter(command.into_iter().chain(inside.clone())));
        let entries: Option<BTreeMap<&str, &str>> = listing.as_deref().map(|listing| {
            let lines = listing.split('\0').filter_map(|line| line.split_once('\t'));
            lines.map(|(stage, path)| (path, stage)).collect()
        });
        for (path, inside) in paths.iter().zip(inside) {
            let tracking =
                entries.as_ref().map_or(Tracking::Unknown, |it| Tracking::of(inside, it));
            self.answers.insert((repository.to_owned(), (*path).to_owned()), (stamp, tracking));
        }
    }

    fn index_stamp(&self, repository: &str) -> Option<Stamp> {
        let git = self.root.join(repository).join(".git");
        if fs::metadata(&git).ok()?.is_dir() {
            return Stamp::of(&git.join("index"));
        }
        let pointer = String::from_utf8(disk::read(&git).ok()?).ok()?;
        Stamp::of(&git.with_file_name(pointer.strip_prefix("gitdir:")?.trim()).join("index"))
    }

    fn run(&self, repository: &str, arguments: &[&str]) -> Option<String> {
        let mut git = local_git::command(&self.root.join(repository));
        // In a pre-commit hook these point to the outer repository.
        if !repository.is_empty() {
            git.env("GIT_DIR", ".git").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        }
        Some(String::from_utf8_lossy(&local_git::output(git.args(arguments))?).into_owned())
    }
}

impl Tracking {
    /// `entries` gives the mode, blob and stage of each path.
    fn of(path: &str, entries: &BTreeMap<&str, &str>) -> Self {
        let mut fields = entries.get(path).into_iter().flat_map(|stage| stage.split(' '));
        let below = format!("{path}/");
        let first_below = entries.range(below.as_str()..).next();
        match (fields.next(), fields.next()) {
            (Some(SUBMODULE_MODE), _) => Self::Submodule,
            (Some(LINK_MODE), Some(blob)) => Self::Link(blob.to_owned()),
            (Some(_), _) => Self::Tracked,
            _ if first_below.is_some_and(|(path, _)| path.starts_with(&below)) => Self::Tracked,
            _ => Self::Untracked,
        }
    }
}
