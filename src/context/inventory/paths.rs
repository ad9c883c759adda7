//! Every file that the walk met, context or not: for names given by pattern or in another letter case.

use std::{cell::OnceCell, collections::HashMap, path::Path, rc::Rc};

use super::{
    cache::{EntryType, FolderNames},
    disk,
    imports::{Target, target},
    places::{self, file_name, parent},
};
use crate::platform;

pub(super) struct Paths {
    /// Each folder as an agent would spell it.
    folders: Vec<(String, Rc<FolderNames>)>,
    /// Folders that the walk left out. A mark on one must not hide what a setting names in it.
    installed: Vec<String>,
    by_lower_case: OnceCell<HashMap<String, Vec<usize>>>,
}

impl Paths {
    pub fn new(folders: Vec<(String, Rc<FolderNames>)>, installed: Vec<String>) -> Self {
        Self { folders, installed, by_lower_case: OnceCell::new() }
    }

    /// The files at any depth in the real folder `folder`, in any letter case.
    pub fn below<'a>(&'a self, root: &Path, folder: &'a str) -> impl Iterator<Item = String> + 'a {
        let mut pending = Vec::new();
        for installed in self.installed.iter().filter(|_| !folder.is_empty()) {
            if is_within(folder, installed) {
                pending.push(folder.to_owned());
            } else if is_within(installed, folder) && !places::is_dependencies(installed) {
                pending.push(installed.clone());
            }
        }
        let mut unwalked = Vec::new();
        while let Some(path) = pending.pop() {
            let names = FolderNames::of(&root.join(&path), None).unwrap_or_default();
            unwalked.extend(names.files_and_links().map(|name| join(&path, name)));
            let folders = names.others.iter().filter(|it| it.1 == EntryType::Folder);
            let folders = folders.filter_map(|(name, _)| name.to_str());
            let folders = folders.filter(|name| *name != ".git" && !places::is_dependencies(name));
            pending.extend(folders.map(|name| join(&path, name)));
        }
        let inside = self.folders.iter().filter(move |(path, _)| is_within(path, folder));
        inside
            .flat_map(|(path, names)| names.files_and_links().map(|name| join(path, name)))
            .chain(unwalked)
    }

    /// The files in the real folder `folder` itself.
    pub fn inside(&self, root: &Path, folder: &str) -> Vec<String> {
        let names = FolderNames::of(&root.join(folder), None).unwrap_or_default();
        names.files_and_links().map(|name| join(folder, name)).collect()
    }

    /// The files that `tail` names from some folder.
    pub fn ending_with(&self, tail: &str) -> Vec<String> {
        let (above, wanted) = (parent(tail), file_name(tail));
        let folders = self.folders.iter().filter(|(path, _)| {
            let rest = path.strip_suffix(above);
            rest.is_some_and(|rest| above.is_empty() || rest.is_empty() || rest.ends_with('/'))
        });
        let holders = folders.filter(|(_, names)| names.files_and_links().any(|it| it == wanted));
        holders.map(|(path, _)| join(path, wanted)).collect()
    }

    /// The files that differ from `path` in letter case alone, which macOS and Windows open for it.
    pub fn twins(&self, root: &Path, folder: &str, path: &str) -> Vec<Target> {
        let spelled = platform::with_slashes(&disk::normalise(&Path::new(folder).join(path)));
        let by_lower_case = self.by_lower_case.get_or_init(|| {
            let mut positions = HashMap::<_, Vec<_>>::new();
            for (position, (path, _)) in self.folders.iter().enumerate() {
                positions.entry(path.to_lowercase()).or_default().push(position);
            }
            positions
        });
        let folders = by_lower_case.get(&parent(&spelled).to_lowercase()).into_iter().flatten();
        let wanted = file_name(&spelled);
        let alike = folders.map(|&position| &self.folders[position]).flat_map(|(path, names)| {
            names
                .files_and_links()
                .filter(|name| is_alike(name, wanted))
                .map(|name| join(path, name))
        });
        alike.filter(|twin| *twin != spelled).filter_map(|twin| target(root, "", &twin)).collect()
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

fn is_within(path: &str, folder: &str) -> bool {
    let Some((head, rest)) = path.split_at_checked(folder.len()) else { return false };
    folder.is_empty() || is_alike(head, folder) && (rest.is_empty() || rest.starts_with('/'))
}

fn is_alike(left: &str, right: &str) -> bool {
    match left.is_ascii() && right.is_ascii() {
        true => left.eq_ignore_ascii_case(right),
        false => left.to_lowercase() == right.to_lowercase(),
    }
}
