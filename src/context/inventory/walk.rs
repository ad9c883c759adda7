//! Walks a project and notes every path by which an agent could reach context.
//!
//! Ignore files are never consulted: whoever can add a context file can add a line to them.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{
    Kind, Unread,
    cache::{EntryType, FolderNames, TreeCache},
    disk::{self, Destination},
    exclusions::Exclusions,
    git::Indexes,
    paths::join,
    places::{self, INSTALL_MARKS, Place, SKILL_FILE},
    plugins,
};
use crate::{
    context::{
        finding::{Code, Finding},
        providers::OTHER,
    },
    platform,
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
    /// The folder of the plugin that it belongs to.
    pub plugin: Option<String>,
}

pub(super) struct Walk<'a> {
    root: &'a Path,
    exclusions: &'a Exclusions<'a>,
    git: Indexes<'a>,
    /// The folders that an earlier walk listed, and those that this one has.
    earlier: HashMap<String, Rc<FolderNames>>,
    listed: HashMap<String, Rc<FolderNames>>,
    pub has_listed_anew: bool,
    /// If set, an ordinary folder is entered only if it is one of these, or of `earlier`, or new.
    near: Option<HashSet<String>>,
    pending: Vec<Entry>,
    /// Folders that look installed, until git has said whether it tracks anything in them.
    marked: Vec<(Entry, Rc<FolderNames>)>,
    /// Links outside any place of context, until it is known what the walk has left out.
    stray_links: Vec<Entry>,
    /// Linked folders already entered: each once for every part that its files could play, so that
    /// a maze of links stays cheap.
    followed: HashSet<(PathBuf, Approach)>,
    pub routes: Vec<Route>,
    /// Further links to folders that were already entered: the link, and the real folder.
    pub repeated_links: Vec<(String, String)>,
    /// Every folder entered, since settings can name more context by pattern.
    pub folders: Vec<(String, Rc<FolderNames>)>,
    /// The real paths of the folders that were left out as dependencies or build output.
    pub installed: Vec<String>,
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
    /// Whether it has appeared since the earlier walk.
    is_new: bool,
    plugin: Option<String>,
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

impl<'a> Walk<'a> {
    pub fn new(root: &'a Path, exclusions: &'a Exclusions) -> Self {
        Self {
            root,
            exclusions,
            git: Indexes::of(root),
            earlier: HashMap::new(),
            listed: HashMap::new(),
            has_listed_anew: false,
            near: None,
            pending: Vec::new(),
            marked: Vec::new(),
            stray_links: Vec::new(),
            followed: HashSet::new(),
            routes: Vec::new(),
            repeated_links: Vec::new(),
            folders: Vec::new(),
            installed: Vec::new(),
            skipped: Vec::new(),
            notes: exclusions.notes.clone(),
        }
    }

    pub fn building_on(mut self, earlier: TreeCache, near: Option<HashSet<String>>) -> Self {
        (self.earlier, self.git.earlier, self.near) = (earlier.folders, earlier.answers, near);
        self
    }

    /// Whether git is sure that it tracks `path`.
    pub fn is_tracked(&mut self, path: &str) -> bool {
        self.git.is_tracked(path)
    }

    /// Whether `path` lies among dependencies or build output that git does not track.
    pub fn is_installed(&mut self, path: &str) -> bool {
        disk::marked_folders(self.root, path).into_iter().any(|folder| !self.git.is_tracked(folder))
    }

    pub fn into_cache(self) -> TreeCache {
        TreeCache { folders: self.listed, answers: self.git.answers }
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
        loop {
            while let Some(folder) = self.pending.pop() {
                match self.list(&folder.real) {
                    Ok(names) if folder.looks_installed(&names) => {
                        self.marked.push((folder, names))
                    }
                    Ok(names) => self.enter(&folder, &names),
                    Err(cause) => match folder.place_of_contents() {
                        Some(place) => {
                            self.add(folder, place, Err(Unread::Unreadable(cause.kind())))
                        }
                        None => self.skipped.push(folder.path),
                    },
                }
            }
            if !self.marked.is_empty() {
                self.settle_marked();
            } else if !self.stray_links.is_empty() {
                self.settle_stray_links();
            } else {
                return;
            }
        }
    }

    fn list(&mut self, real: &Path) -> std::io::Result<Rc<FolderNames>> {
        let Some(key) = real.to_str() else { return FolderNames::of(&self.root.join(real), None) };
        let known = self.earlier.get(key);
        let names = FolderNames::of(&self.root.join(real), known)?;
        self.has_listed_anew |= known.is_none_or(|known| !Rc::ptr_eq(known, &names));
        self.listed.insert(key.to_owned(), Rc::clone(&names));
        Ok(names)
    }

    /// Leaves out dependencies, build output and other worktrees, if git tracks nothing in them.
    fn settle_marked(&mut self) {
        let marked = std::mem::take(&mut self.marked);
        let reals: Vec<_> =
            marked.iter().map(|(folder, _)| platform::with_slashes(&folder.real)).collect();
        self.git.prefetch(reals.iter().map(String::as_str));
        for ((folder, names), real) in marked.into_iter().zip(reals) {
            match self.git.is_untracked(&real) {
                true => {
                    self.skipped.push(folder.path);
                    self.installed.push(real);
                }
                false => self.enter(&folder, &names),
            }
        }
    }

    /// What such a link leads to is walked anyway, unless it was left out.
    fn settle_stray_links(&mut self) {
        let left_out: HashSet<PathBuf> = self.skipped.iter().map(PathBuf::from).collect();
        let is_left_out = |real: &Path| {
            real.ancestors().any(|above| left_out.contains(above) || above.ends_with(".git"))
        };
        for link in std::mem::take(&mut self.stray_links) {
            if !self.root.join(&link.real).is_dir() {
                continue;
            }
            match disk::resolve(self.root, &link.real) {
                Destination::Inside(real) if is_left_out(&real) => {
                    self.follow(Destination::Inside(real), link);
                }
                Destination::Outside => self.skipped.push(link.path),
                _ => {}
            }
        }
    }

    fn enter(&mut self, folder: &Entry, names: &Rc<FolderNames>) {
        if names.is_empty() {
            let place = folder.place_of_contents();
            let could_matter = place.is_some() || self.root.join(".gitmodules").exists();
            if could_matter && self.git.is_submodule(&platform::with_slashes(&folder.real)) {
                return match place {
                    Some(place) => self.add(folder.clone(), place, Err(Unread::Submodule)),
                    None => self.skipped.push(folder.path.clone()),
                };
            }
        }
        self.folders.push((folder.path.clone(), Rc::clone(names)));
        // Most of a large tree is files that their name alone rules out.
        let is_context = folder.inherited.is_some() || places::may_hold_context(&folder.path);
        let mut entries = self.entries(folder, names, is_context);
        let is_skill = entries.iter().any(|it| it.0.as_os_str().eq_ignore_ascii_case(SKILL_FILE));
        let is_skill_alone =
            is_skill && places::parent(&folder.path).split('/').any(|part| part == "skills");
        let is_plugin = plugins::is_plugin(&self.root.join(&folder.real), &entries);
        // A plugin at the root shares its folder with all of the project's source code.
        let is_plugin_alone = is_plugin && !folder.path.is_empty();
        if !is_context && (is_skill || is_plugin) {
            entries = self.entries(folder, names, true);
        }
        let earlier = folder.real.to_str().and_then(|real| self.earlier.get(real)).cloned();
        for (name, entry_type) in entries {
            let spelled = name.to_string_lossy();
            let path = join(&folder.path, &spelled);
            if spelled == ".git" {
                continue;
            }
            if self.exclusions.covers(&path) {
                self.skipped.push(path);
                continue;
            }
            let of_skill = is_skill_alone || is_skill && SKILL_FOLDERS.contains(&&*spelled);
            let of_plugin = is_plugin.then(|| plugins::component(&spelled)).flatten();
            let inherited = (of_plugin.or(of_skill.then_some(Kind::SkillFile)))
                .or(folder.inherited)
                .or(is_plugin_alone.then_some(Kind::Supporting));
            let is_new = folder.is_new || earlier.as_ref().is_some_and(|it| !it.has_folder(&name));
            let real = folder.real.join(&name);
            let plugin = if is_plugin { Some(folder.path.clone()) } else { folder.plugin.clone() };
            self.visit(Entry { real, path, inherited, is_new, plugin, ..*folder }, entry_type);
        }
    }

    /// In order. Unless `all` are wanted, only those that could be context or lead to it.
    fn entries(
        &self,
        folder: &Entry,
        names: &Rc<FolderNames>,
        all: bool,
    ) -> Vec<(PathBuf, EntryType)> {
        let files = names.files().filter(|name| all || places::is_notable(name));
        let earlier = folder.real.to_str().and_then(|real| self.earlier.get(real));
        let is_wanted = |(name, entry_type): &&(PathBuf, EntryType)| {
            let (Some(near), Some(real), Some(spelled)) =
                (&self.near, folder.real.to_str(), name.to_str())
            else {
                return true;
            };
            let real = join(real, spelled);
            all || folder.is_new
                || *entry_type != EntryType::Folder
                || places::is_notable(spelled)
                || near.contains(&real)
                || self.earlier.contains_key(&real)
                || earlier.is_some_and(|it| !Rc::ptr_eq(it, names) && !it.has_folder(name))
        };
        let others = names.others.iter().filter(is_wanted).cloned();
        let mut entries: Vec<_> =
            files.map(|name| (name.into(), EntryType::File)).chain(others).collect();
        entries.sort_by(|left, right| left.0.as_os_str().cmp(right.0.as_os_str()));
        entries
    }

    fn visit(&mut self, entry: Entry, entry_type: EntryType) {
        if entry_type == EntryType::Folder {
            // Only `.clinerules` and its like may be either a file or a folder.
            let named = places::is_markdown(&entry.path).then(|| places::classify(&entry.path));
            if let Some(place) = named.flatten().filter(|place| place.name.is_some()) {
                self.add(entry.clone(), place, Err(Unread::NotRegular));
            }
            return self.pending.push(entry);
        }
        let place = entry.place();
        if place.is_none() && entry.place_of_contents().is_none() {
            return self.stray_links.extend((entry_type == EntryType::Link).then_some(entry));
        }
        if entry_type == EntryType::Link {
            self.follow(disk::resolve(self.root, &entry.real), entry);
        } else if let Some(target) = self.severed_link(&entry.real) {
            let message =
                "git checked this link out as a plain file, so its target is not loaded here";
            self.notes.push(Finding::about(Code::LinkNotCheckedOut, &entry.path, message));
            self.follow(disk::resolve(self.root, &target), Entry { severed: true, ..entry });
        } else if let Some(place) = place {
            let real = entry.real.clone();
            self.add(entry, place, Ok(real));
        }
    }

    fn follow(&mut self, destination: Destination, link: Entry) {
        let target = match destination {
            Destination::Inside(real) if self.root.join(&real).is_dir() => {
                let looped = link.looped || link.real.starts_with(&real) && link.real != real;
                let folder = Entry { real, looped, ..link };
                if self.followed.insert((folder.real.clone(), folder.approach())) {
                    self.pending.push(folder);
                } else if !looped {
                    self.repeated_links.push((folder.path, platform::with_slashes(&folder.real)));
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
        let Entry { path, severed, plugin, .. } = entry;
        self.routes.push(Route { path, place, target, severed, plugin });
    }

    /// The target of a link that `core.symlinks=false` turned into a file holding its name.
    fn severed_link(&mut self, real: &Path) -> Option<PathBuf> {
        let path = self.root.join(real);
        fs::metadata(&path).ok().filter(|it| (1..=MAX_LINK_BYTES).contains(&it.len()))?;
        let target = String::from_utf8(disk::read(&path).ok()?).ok()?;
        let linked = real.with_file_name(&target);
        let could_be =
            !target.contains('\n') && disk::resolve(self.root, &linked) != Destination::Missing;
        (could_be && self.git.is_link_to(&platform::with_slashes(real), &target)).then_some(linked)
    }
}

impl Entry {
    /// Whether it bears the marks of dependencies, build output or another worktree.
    fn looks_installed(&self, names: &FolderNames) -> bool {
        let is_dependencies = places::is_dependencies(&self.path);
        if self.path.is_empty()
            || !is_dependencies && !names.files().any(|name| INSTALL_MARKS.contains(&name))
        {
            return false;
        }
        // A client that lists a folder of rules or skills goes by no such marks.
        match self.place_of_contents().map(|place| place.kind) {
            None => true,
            Some(Kind::Supporting) => {
                let name = places::file_name(&self.path);
                !name.starts_with('.') || name == ".venv"
            }
            Some(Kind::SkillFile | Kind::Hook) => {
                is_dependencies
                    && !names.files_and_links().any(|name| name.eq_ignore_ascii_case(SKILL_FILE))
            }
            Some(_) => false,
        }
    }

    fn place(&self) -> Option<Place> {
        let is_incidental = |kind| matches!(kind, Kind::SkillFile | Kind::Supporting);
        let inherited = self.inherited_place().map(|place| match place.kind {
            _ if places::is_stray(&self.path) => Place { kind: Kind::Supporting, ..place },
            _ => place,
        });
        let place = match (places::classify(&self.path), inherited) {
            // A plugin inside an agent's folder.
            (Some(own), Some(inherited)) if own.kind == Kind::Supporting => {
                Some(Place { kind: inherited.kind, at_root: false, ..own })
            }
            (own, inherited) => own.or(inherited),
        };
        place.filter(|place| !(self.looped && is_incidental(place.kind)))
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
