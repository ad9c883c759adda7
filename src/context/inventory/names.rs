//! From a word of a setting or a command to the project files that it could name.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
};

use super::{
    Kind,
    disk::{self, Destination},
    environment,
    imports::{self, Target},
    paths::{Paths, join},
    places::{self, file_name},
};
use crate::{platform, text};

/// Stands in a word for a part that is known only when the command runs.
pub(super) const UNKNOWN: char = '\0';
/// Each word is tried from each folder.
const MAX_FOLDERS: usize = 32;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// A fresh checkout lacks these, so a script in one is not missed.
const BUILD_FOLDERS: &[&str] = &["node_modules", ".venv", "venv", "target", "dist", "build", "out"];
const STATE_EXTENSIONS: &[&str] = &["db", "sqlite", "sqlite3", "duckdb", "log", "pid", "sock"];
const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p12", "pfx", "npmrc", "netrc", "pypirc", "pgpass"];

/// What one file names.
#[derive(Default)]
pub(super) struct References {
    pub named: Vec<Named>,
    /// What it runs or loads that is no file of the project, each as a phrase for a reviewer.
    pub not_covered: BTreeSet<String>,
    /// The files that it names as secrets.
    pub secrets: BTreeSet<String>,
    /// Where it looks for a script and finds none.
    pub absent: BTreeSet<String>,
}

/// A file that another names.
pub(super) struct Named {
    pub target: Target,
    pub kind: Kind,
    pub at_startup: bool,
    pub usage: Usage,
}

/// What is done with a named file, and so what else it may bring in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    /// It is read, and no more is known.
    Read,
    /// A client may take it for more settings.
    Settings,
    /// The system starts it, which takes the executable bit.
    Executed,
    /// A shell reads it as a script.
    Shell,
    /// Another program runs it.
    Interpreted,
}

/// Looks words up from every folder that they could be meant from.
pub(super) struct Lookup<'a> {
    pub root: &'a Path,
    pub paths: &'a Paths,
    pub found: References,
    folders: Vec<String>,
    /// Without it, a thousand globs could each be tried on every file again.
    globs_tried: HashSet<String>,
    /// Set if there were more folders than are tried, so that scripts are looked for everywhere.
    pub has_lost_track: bool,
}

impl<'a> Lookup<'a> {
    pub fn new(root: &'a Path, paths: &'a Paths, folders: &[&str]) -> Self {
        let mut folders: Vec<_> = folders.iter().map(ToString::to_string).collect();
        folders.sort();
        folders.dedup();
        let (found, globs_tried) = Default::default();
        Self { root, paths, found, folders, globs_tried, has_lost_track: false }
    }

    pub fn starting_folders(&self) -> Vec<String> {
        self.folders.clone()
    }

    /// `word` as a path or a glob: from the root, if it is an absolute one that leads into it.
    fn path_of(&self, word: &str) -> String {
        let path = as_path(word);
        let in_home = path.strip_prefix("~/").and_then(|rest| Some(home()?.join(rest)));
        let absolute = in_home.unwrap_or_else(|| path.clone().into());
        match absolute.strip_prefix(self.root) {
            Ok(inside) => format!("./{}", platform::with_slashes(inside)),
            Err(_) => path,
        }
    }

    /// Forgets where one command went.
    pub fn return_to(&mut self, folders: Vec<String>) {
        self.folders = folders;
    }

    /// Later words are also tried from the folder that `word` names, if it names one.
    pub fn enter(&mut self, word: &str) {
        for folder in self.folders_named(word) {
            self.has_lost_track |= self.folders.len() >= MAX_FOLDERS;
            if !self.folders.contains(&folder) && self.folders.len() < MAX_FOLDERS {
                self.folders.push(folder);
            }
        }
    }

    /// Takes in the variable `name`, if it is a search path. A file on `PATH` can stand in for any program.
    pub fn search_in(&mut self, name: &str, value: &str) {
        for folder in value.split(':').filter(|_| name.ends_with("PATH")) {
            let is_own = |real: &String| {
                !real.is_empty() && disk::marked_folders(self.root, &join(real, "x")).is_empty()
            };
            let own: Vec<_> = self.folders_named(folder).into_iter().filter(is_own).collect();
            for real in own.iter().filter(|_| name == "PATH") {
                let programs = self.matching(real, "*");
                programs.into_iter().for_each(|target| self.add(target, Usage::Interpreted));
            }
            self.enter(folder);
        }
    }

    /// The real paths of the project's folders that `word` could name.
    pub fn folders_named(&self, word: &str) -> Vec<String> {
        let path = self.path_of(word);
        let joined = self.folders.iter().map(|folder| Path::new(folder).join(&path));
        let existing = joined.filter(|it| !path.is_empty() && self.root.join(it).is_dir());
        let inside = existing.filter_map(|joined| match disk::resolve(self.root, &joined) {
            Destination::Inside(real) => Some(platform::with_slashes(&real)),
            _ => None,
        });
        inside.collect()
    }

    /// The project's files that `word` could name, a link out of the project included.
    pub fn files(&mut self, word: &str) -> Vec<Target> {
        let path = self.path_of(word);
        let mut targets = self.files_exactly(word);
        if path.contains(WILDCARDS) && !path.starts_with('~') {
            self.folders
                .clone()
                .iter()
                .for_each(|folder| targets.extend(self.matching(folder, &path)));
        }
        targets
    }

    /// As [`Self::files`], with no character taken for a wildcard.
    pub fn files_exactly(&self, word: &str) -> Vec<Target> {
        let path = self.path_of(word);
        if path.is_empty() || path.len() > imports::MAX_PATH_BYTES || path.starts_with('~') {
            return Vec::new();
        }
        let mut targets = Vec::new();
        for folder in &self.folders {
            let joined = Path::new(folder).join(&path);
            if fs::symlink_metadata(self.root.join(&joined)).is_ok() {
                let target = imports::target(self.root, folder, &path);
                targets.extend(target.filter(|(spelled, _)| ledger_format::is_path(spelled)));
            }
            targets.extend(self.paths.twins(self.root, folder, &path));
        }
        targets
    }

    /// The files that `word` names from any folder at all, or on a machine with the project elsewhere.
    pub fn files_anywhere(&self, word: &str) -> Vec<Target> {
        let path = self.path_of(word);
        let found = if path.starts_with(['/', '~']) {
            let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
            let tails = tails.filter(|tail| tail.contains('/') || places::is_script(tail));
            tails.filter(|tail| self.root.join(tail).is_file()).map(str::to_owned).collect()
        } else {
            let parts = path.split('/').skip_while(|part| [".", ".."].contains(part));
            self.paths.ending_with(&parts.collect::<Vec<_>>().join("/"))
        };
        let targets = found.iter().filter_map(|path| imports::target(self.root, "", path));
        targets.filter(|(spelled, _)| ledger_format::is_path(spelled)).collect()
    }

    /// Every file at any depth in the real folder `folder`.
    pub fn files_below(&self, folder: &str) -> Vec<Target> {
        let paths = self.paths.below(self.root, folder).filter(|path| !places::is_stray(path));
        paths.filter_map(|path| imports::target(self.root, "", &path)).collect()
    }

    /// Notes where the script `word` was looked for, so that one which was approved is missed.
    pub fn expect(&mut self, word: &str) {
        let path = self.path_of(word);
        let joined = self.folders.iter().map(|it| disk::normalise(&Path::new(it).join(&path)));
        let is_built =
            |path: &Path| path.iter().any(|part| BUILD_FOLDERS.iter().any(|it| part == *it));
        let absent = joined.filter(|joined| !is_built(joined) && !self.root.join(joined).is_file());
        self.found.absent.extend(absent.map(|joined| platform::with_slashes(&joined)));
    }

    pub fn add(&mut self, target: Target, usage: Usage) {
        let path = &target.0;
        let kind = match usage {
            _ if places::is_prose(path) && usage != Usage::Executed => Kind::Import,
            Usage::Read | Usage::Settings if !places::is_script(path) => Kind::Supporting,
            _ if places::is_data(path) => Kind::Supporting,
            _ => Kind::Hook,
        };
        self.found.named.push(Named { target, kind, at_startup: false, usage });
    }

    /// As [`Self::add`], unless it is a database or a log, or holds a secret by its own name or that
    /// of its `option`.
    pub fn add_if_reviewable(&mut self, target: Target, usage: Usage, option: &str) {
        let (path, name) = (&target.0, file_name(&target.0));
        if usage == Usage::Interpreted && places::has_extension(name, STATE_EXTENSIONS) {
            return self.leave_out(format!("`{path}`, which is taken for a program's own data"));
        }
        let is_suggested = environment::is_secret_name(option)
            || environment::is_secret_name(name)
            || places::has_extension(name, KEY_EXTENSIONS)
            || name.starts_with("id_");
        let is_no_secret = || {
            places::is_source_code(path)
                || places::is_markdown(path)
                || environment::is_environment_file(path)
                || matches!(usage, Usage::Executed | Usage::Shell)
                || platform::is_executable(&self.root.join(path)) == Some(true)
        };
        match is_suggested && !is_no_secret() {
            true => {
                self.leave_out(format!("`{path}`, which is taken for a secret"));
                self.found.secrets.insert(target.0);
            }
            false => self.add(target, usage),
        }
    }

    pub fn leave_out(&mut self, phrase: String) {
        self.found.not_covered.insert(phrase);
    }

    /// Notes `word` if it is a path out of the project, and says whether it is.
    pub fn note_if_outside(&mut self, word: &str) -> bool {
        let path = self.path_of(word);
        let leaves = |folder: &String| {
            let joined = Path::new(folder).join(&path);
            disk::resolve(self.root, &joined) == Destination::Outside
        };
        // A token may start with a slash, so that alone does not make a word fit to be shown.
        let is_path = path.starts_with("~/")
            || path.starts_with("../") && self.folders.iter().all(leaves)
            || path.starts_with('/')
                && !path.starts_with("/dev/")
                && (places::is_textual(&path) || Path::new(&path).exists())
                && self.folders.iter().all(leaves);
        if is_path {
            self.leave_out(format!("`{path}`, which is outside the project"));
        }
        is_path
    }

    fn matching(&mut self, folder: &str, pattern: &str) -> Vec<Target> {
        let fixed = pattern.split(WILDCARDS).next().unwrap_or(pattern);
        let (above, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let Destination::Inside(real) = disk::resolve(self.root, &Path::new(folder).join(above))
        else {
            return Vec::new();
        };
        let real = platform::with_slashes(&real);
        let pattern = join(&globset::escape(&real), rest);
        if !self.globs_tried.insert(pattern.clone()) {
            return Vec::new();
        }
        let Ok(glob) = text::glob(&pattern, |glob| _ = glob.literal_separator(true)) else {
            return Vec::new();
        };
        let paths = match rest.contains('/') || rest.contains("**") {
            true => self.paths.below(self.root, &real).collect(),
            false => self.paths.inside(self.root, &real),
        };
        let paths = paths.iter().filter(|path| glob.is_match(path) && !places::is_stray(path));
        paths.filter_map(|path| imports::target(self.root, "", path)).collect()
    }
}

fn home() -> Option<PathBuf> {
    platform::real_path(std::env::home_dir()?).ok()
}

/// Whether `word` has a wildcard or an unknown part before any folder, and so could be any file.
pub(super) fn is_too_vague(word: &str) -> bool {
    let path = as_path(word);
    let fixed = path.trim_start_matches("./").split(WILDCARDS).next().unwrap_or_default();
    path.contains(WILDCARDS) && !fixed.contains('/')
}

pub(super) fn is_pattern(word: &str) -> bool {
    as_path(word).contains(WILDCARDS)
}

/// `word` as a path or a glob. A variable at its start, in any client's syntax, is taken for one of
/// the folders that are tried, and one further on for anything.
fn as_path(word: &str) -> String {
    let word = word.replace("${/}", "/").replace("${pathSeparator}", "/");
    let word = word.strip_prefix("file://").unwrap_or(&word);
    let after_variable = match word.chars().next() {
        _ if word.starts_with("$HOME/") || word.starts_with("${HOME}/") => {
            return format!("~/{}", word.split_once('/').map_or("", |it| it.1));
        }
        Some('$') if word.starts_with("${") => word.split_once("}/").map(|it| it.1),
        Some('{') if word.starts_with("{env:") || word.starts_with("{{") => {
            word.split_once("}/").map(|it| it.1)
        }
        Some('$' | '%') => word.split_once('/').map(|it| it.1),
        Some(UNKNOWN) => match word.trim_start_matches(UNKNOWN).split_once('/') {
            Some((joined, rest)) if joined.is_empty() || joined.starts_with(':') => Some(rest),
            _ => Some(word.trim_start_matches(UNKNOWN)).filter(|rest| rest.contains('/')),
        },
        _ => None,
    };
    let path = after_variable.map_or(word, |rest| rest.trim_start_matches('/'));
    if path.chars().all(|letter| letter == UNKNOWN || letter == '/') {
        return String::new();
    }
    path.replace(UNKNOWN, "*")
}
