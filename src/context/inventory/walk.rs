//! Walks a project and notes every path by which an agent could reach context.
//!
//! Ignore files are never consulted: whoever can add a context file can add a line to them.

use std::{
    collections::HashSet,
    fs::{self, FileType},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{
    Kind, Unread,
    disk::{self, Destination},
    exclusions::Exclusions,
    git::Index,
    places::{self, Place, SKILL_FILE},
};
use crate::context::{
    finding::{Code, Finding},
    providers::OTHER,
};

/// One way to a context file.
pub(super) struct Route {
    /// The path as the agent would spell it.
    pub path: String,
    pub place: Place,
    /// The real file relative to the root, or why there is none to read.
    pub target: Result<PathBuf, Unread>,
    /// Whether it passes through a link that git checked out as a plain file.
    pub severed: bool,
}

pub(super) struct Walk<'a> {
    root: &'a Path,
    exclusions: &'a Exclusions<'a>,
    index: Index<'a>,
    pending: Vec<Entry>,
    /// Linked folders already entered: each once for every part that its files could play, so that
    /// a maze of links stays cheap.
    followed: HashSet<(PathBuf, Approach)>,
    pub routes: Vec<Route>,
    /// Every other file, since settings can name more context by pattern.
    pub other_files: Vec<String>,
    pub skipped: Vec<String>,
    pub notes: Vec<Finding>,
}

/// A path being visited, with what it inherits from those above it.
#[derive(Clone, Default)]
struct Entry {
    real: PathBuf,
    path: String,
    /// What a file here is if its own path says nothing.
    inherited: Option<Kind>,
    severed: bool,
    /// Whether it was reached by a link to a folder above, which makes no file a skill's own.
    looped: bool,
}

/// What decides the places of the files in a linked folder.
#[derive(PartialEq, Eq, Hash)]
struct Approach {
    /// The path as far as the part after its first dot folder.
    section: String,
    /// Its own name, if that could make it an agent folder.
    dot_name: Option<String>,
    kind: Option<Kind>,
    looped: bool,
}

/// Longer files are not taken for links.
const MAX_LINK_BYTES: u64 = 1_024;
/// What belongs to a `SKILL.md` that shares its folder with a whole package.
const SKILL_FOLDERS: &[&str] = &["references", "reference", "scripts", "assets", "resources"];
/// What a plugin holds beside its `.claude-plugin` folder.
const PLUGIN_FOLDERS: &[(&str, Kind)] =
    &[("agents", Kind::Agent), ("commands", Kind::Command), ("hooks", Kind::Hook)];

impl<'a> Walk<'a> {
    pub fn new(root: &'a Path, exclusions: &'a Exclusions) -> Self {
        Self {
            root,
            exclusions,
            index: Index::of(root),
            pending: Vec::new(),
            followed: HashSet::new(),
            routes: Vec::new(),
            other_files: Vec::new(),
            skipped: Vec::new(),
            notes: exclusions.notes.clone(),
        }
    }

    pub fn everything(&mut self) {
        self.pending.push(Entry::default());
        self.finish();
    }

    /// Walks `real`, if it exists, as though it lay at `path` in a project.
    pub fn one(&mut self, real: &str, path: &str) {
        if fs::symlink_metadata(self.root.join(real)).is_ok() {
            let entry = Entry { real: real.into(), path: path.to_owned(), ..Entry::default() };
            self.follow(disk::resolve(self.root, &entry.real), entry);
            self.finish();
        }
    }

    fn finish(&mut self) {
        while let Some(folder) = self.pending.pop() {
            match list(&self.root.join(&folder.real)) {
                Ok(entries) => self.enter(&folder, entries),
                Err(cause) => match folder.place_of_contents() {
                    Some(place) => self.add(folder, place, Err(Unread::Unreadable(cause.kind()))),
                    None => self.skipped.push(folder.path),
                },
            }
        }
    }

    fn enter(&mut self, folder: &Entry, entries: Vec<(PathBuf, FileType)>) {
        let holds = |wanted: &str| {
            entries.iter().any(|(name, _)| name.as_os_str().eq_ignore_ascii_case(wanted))
        };
        if self.is_installed(folder, &entries) {
            return self.skipped.push(folder.path.clone());
        }
        if entries.is_empty()
            && let Some(place) = folder.place_of_contents()
            && self.index.is_submodule(&disk::spell(&folder.real))
        {
            return self.add(folder.clone(), place, Err(Unread::Submodule));
        }
        let (is_skill, is_plugin) = (holds(SKILL_FILE), holds(".claude-plugin"));
        let is_skill_alone =
            is_skill && places::parent(&folder.path).split('/').any(|part| part == "skills");
        for (name, file_type) in entries {
            let spelled = name.to_string_lossy();
            let path = format!("{}/{spelled}", folder.path).trim_start_matches('/').to_owned();
            if spelled == ".git" {
                continue;
            }
            if self.exclusions.covers(&path) {
                self.skipped.push(path);
                continue;
            }
            let of_skill = is_skill_alone || is_skill && SKILL_FOLDERS.contains(&&*spelled);
            let of_plugin = PLUGIN_FOLDERS.iter().find(|(known, _)| is_plugin && *known == spelled);
            let own = of_skill.then_some(Kind::SkillFile).or(of_plugin.map(|(_, kind)| *kind));
            let inherited = own.or(folder.inherited);
            self.visit(
                Entry { real: folder.real.join(&name), path, inherited, ..*folder },
                file_type,
            );
        }
    }

    fn visit(&mut self, entry: Entry, file_type: FileType) {
        if file_type.is_dir() {
            // Only `.clinerules` and its like may be either a file or a folder.
            let named = places::classify(&entry.path).filter(|place| place.name.is_some());
            if let Some(place) = named.filter(|_| places::is_markdown(&entry.path)) {
                self.add(entry.clone(), place, Err(Unread::NotRegular));
            }
            return self.pending.push(entry);
        }
        let place = entry.place();
        // Links elsewhere need no following: what they lead to in the root is walked anyway.
        if place.is_none() && entry.place_of_contents().is_none() {
            return self.other_files.push(entry.path);
        }
        if file_type.is_symlink() {
            self.follow(disk::resolve(self.root, &entry.real), entry);
        } else if let Some(target) = self.severed_link(&entry.real) {
            let message =
                "git checked this link out as a plain file, so its target is not loaded here";
            self.notes.push(Finding::about(Code::LinkNotCheckedOut, &entry.path, message));
            self.follow(disk::resolve(self.root, &target), Entry { severed: true, ..entry });
        } else if let Some(place) = place {
            let real = entry.real.clone();
            self.add(entry, place, Ok(real));
        } else {
            self.other_files.push(entry.path);
        }
    }

    fn follow(&mut self, destination: Destination, link: Entry) {
        let target = match destination {
            Destination::Inside(real) if self.root.join(&real).is_dir() => {
                let looped = link.looped || link.real.starts_with(&real) && link.real != real;
                let folder = Entry { real, looped, ..link };
                if self.followed.insert((folder.real.clone(), folder.approach())) {
                    self.pending.push(folder);
                }
                return;
            }
            Destination::Loop => {
                let message = "this link leads back to itself, so nothing is loaded";
                return self.notes.push(Finding::about(Code::LinkLoop, &link.path, message));
            }
            Destination::Inside(real) => Ok(real),
            Destination::Outside => Err(Unread::External),
            Destination::Missing => Err(Unread::Unreadable(ErrorKind::NotFound)),
        };
        // What is not looked at may be a file or a folder.
        let unseen = || target.is_err().then(|| link.place_of_contents()).flatten();
        if let Some(place) = link.place().or_else(unseen) {
            self.add(link, place, target);
        }
    }

    fn add(&mut self, entry: Entry, place: Place, target: Result<PathBuf, Unread>) {
        self.routes.push(Route { path: entry.path, place, target, severed: entry.severed });
    }

    /// The target of a link that `core.symlinks=false` turned into a file holding its name.
    fn severed_link(&self, real: &Path) -> Option<PathBuf> {
        let path = self.root.join(real);
        fs::metadata(&path).ok().filter(|it| (1..=MAX_LINK_BYTES).contains(&it.len()))?;
        let target = String::from_utf8(disk::read(&path).ok()?).ok()?;
        (!target.contains('\n') && self.index.is_link_to(&disk::spell(real), &target))
            .then(|| real.with_file_name(target))
    }

    /// Dependencies, build output or another worktree, with nothing in it that git tracks.
    fn is_installed(&self, folder: &Entry, entries: &[(PathBuf, FileType)]) -> bool {
        let has_file = |wanted: &str| {
            entries
                .iter()
                .any(|(name, file_type)| name.as_os_str() == wanted && file_type.is_file())
        };
        let is_dependencies =
            matches!(places::file_name(&folder.path), "node_modules" | "__pycache__");
        let is_marked = ["CACHEDIR.TAG", "pyvenv.cfg", ".git"].into_iter().any(has_file);
        if folder.path.is_empty() || !is_dependencies && !is_marked {
            return false;
        }
        // A client that lists a folder of rules or skills goes by no such marks.
        let is_listed = match folder.place_of_contents().map(|place| place.kind) {
            None => false,
            Some(Kind::Supporting) => places::file_name(&folder.path).starts_with('.'),
            Some(Kind::SkillFile | Kind::Hook) => {
                !is_dependencies
                    || entries
                        .iter()
                        .any(|(name, _)| name.as_os_str().eq_ignore_ascii_case(SKILL_FILE))
            }
            Some(_) => true,
        };
        !is_listed && self.index.is_untracked(&disk::spell(&folder.real))
    }
}

impl Entry {
    fn place(&self) -> Option<Place> {
        let inherited = || self.inherited_place().filter(|_| !places::is_bookkeeping(&self.path));
        let is_incidental = |kind| matches!(kind, Kind::SkillFile | Kind::Supporting);
        places::classify(&self.path)
            .or_else(inherited)
            .filter(|place| !(self.looped && is_incidental(place.kind)))
    }

    fn place_of_contents(&self) -> Option<Place> {
        places::classify_folder(&self.path).or_else(|| self.inherited_place())
    }

    fn approach(&self) -> Approach {
        let parts: Vec<&str> = self.path.split('/').collect();
        let end = parts.iter().position(|part| part.starts_with('.')).map_or(0, |depth| depth + 2);
        Approach {
            section: parts[..end.min(parts.len())].join("/"),
            dot_name: parts.last().filter(|name| name.starts_with('.')).map(ToString::to_string),
            kind: self.place_of_contents().map(|place| place.kind),
            looped: self.looped,
        }
    }

    fn inherited_place(&self) -> Option<Place> {
        self.inherited.map(|kind| Place { kind, readers: vec![&OTHER], at_root: false, name: None })
    }
}

fn list(folder: &Path) -> std::io::Result<Vec<(PathBuf, FileType)>> {
    let mut entries = fs::read_dir(folder)?
        .map(|entry| {
            entry.and_then(|entry| Ok((PathBuf::from(entry.file_name()), entry.file_type()?)))
        })
        .collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(entries)
}
