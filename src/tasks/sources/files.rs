//! The files that a path, a folder or a glob stands for.

use std::{collections::HashSet, path::PathBuf};

use ignore::WalkBuilder;

use crate::{
    tasks::{
        Workspace,
        documents::{Input, TaskSpec},
        quote::counted,
        workspace::{Place, is_private},
    },
    text::glob,
};

/// For one input.
const FILE_LIMIT: usize = 20_000;
/// For all inputs. A file counts each time that one names it, since each listing is work.
pub(super) const TASK_FILE_LIMIT: usize = 100_000;

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<Place>,
    pub gaps: Vec<String>,
}

/// Every file that the spec's inputs name, with links resolved.
pub(in crate::tasks) fn named_files(project: &Workspace, spec: &TaskSpec) -> HashSet<PathBuf> {
    let paths = spec.inputs.iter().filter_map(|input| match input {
        Input::File { path, .. } | Input::Pdf { path } | Input::Image { path } => Some(path),
        _ => None,
    });
    paths
        .flat_map(|path| list(project, path).files)
        .take(TASK_FILE_LIMIT)
        .map(|place| place.file)
        .collect()
}

/// The part of `path` before any wildcard, and the pattern for what lies below it.
pub(super) fn split_glob<'a>(project: &Workspace, path: &'a str) -> (Place, Option<&'a str>) {
    let whole = project.place(path);
    // `[id].tsx` is a common file name.
    match path.find(['*', '?', '[', '{']).filter(|_| !whole.file.exists()) {
        None => (whole, None),
        Some(wildcard) => {
            let (folder, pattern) =
                path.split_at(path[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
            (project.place(folder), Some(pattern))
        }
    }
}

pub(super) fn list(project: &Workspace, path: &str) -> Listing {
    let mut listing = match split_glob(project, path) {
        (folder, Some(pattern)) => matching(project, &folder, pattern),
        (folder, None) if folder.file.is_dir() => below(project, &folder),
        (file, None) => Listing { files: vec![file], gaps: Vec::new() },
    };
    if listing.files.is_empty() {
        listing.gaps.push(format!("{path}: not read: no file matches"));
    }
    if let barred @ 1.. = listing.files.extract_if(.., |place| project.bars(&place.file)).count() {
        let barred = counted(barred, "file");
        listing.gaps.push(format!("{path}: {barred} not read: no task reads the store or a key"));
    }
    listing
}

fn matching(project: &Workspace, folder: &Place, pattern: &str) -> Listing {
    let glob = match glob(pattern, |glob| _ = glob.literal_separator(true)) {
        Ok(glob) => glob,
        Err(cause) => return Listing { files: Vec::new(), gaps: vec![cause] },
    };
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let names_hidden = pattern.starts_with('.') || pattern.contains("/.");
    let mut walker = WalkBuilder::new(&folder.file);
    walker.standard_filters(false).hidden(!names_hidden).max_depth(depth);
    walk(project, folder, walker, |path| glob.is_match(path)).0
}

/// Leaves out what git would, unless that is everything, as in a folder of logs.
fn below(project: &Workspace, folder: &Place) -> Listing {
    let mut walker = WalkBuilder::new(&folder.file);
    let (mut listing, mut skipped) = walk(project, folder, walker.clone(), |_| true);
    if listing.files.is_empty() {
        walker.standard_filters(false).hidden(true);
        (listing, skipped) = walk(project, folder, walker, |_| true);
    }
    if skipped > 0 {
        let skipped = counted(skipped, "hidden or ignored path");
        listing
            .gaps
            .push(format!("{}: {skipped} not read; a glob would include them", folder.name));
    }
    listing
}

/// The wanted files in order of name, and how many entries the walker's filters hid.
fn walk(
    project: &Workspace,
    folder: &Place,
    mut walker: WalkBuilder,
    wanted: impl Fn(&std::path::Path) -> bool,
) -> (Listing, usize) {
    let mut listing = Listing::default();
    let (mut present, mut seen) = (0, 0);
    walker.sort_by_file_name(Ord::cmp).filter_entry(|entry| !is_private(entry.file_name()));
    for entry in walker.build().take_while(|_| folder.file.is_dir()) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) => {
                listing.gaps.push(format!("{}: not all read: {cause}", folder.name));
                continue;
            }
        };
        seen += usize::from(entry.depth() > 0);
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let children = entry.path().read_dir().into_iter().flatten().flatten();
            present += children.filter(|child| !is_private(&child.file_name())).count();
            continue;
        }
        let Some(path) = entry.path().strip_prefix(&folder.file).ok().filter(|path| wanted(path))
        else {
            continue;
        };
        let place = project.place(std::path::Path::new(&folder.name).join(path));
        if listing.files.len() == FILE_LIMIT {
            listing.gaps.push(format!(
                "{}: not read from {} on: over {FILE_LIMIT} files",
                folder.name, place.name
            ));
            return (listing, 0);
        } else if entry.path_is_symlink() && !(place.inside && place.file.is_file()) {
            listing.gaps.push(format!(
                "{}: not read: a link, and not to a file of the project",
                place.name
            ));
        } else {
            listing.files.push(place);
        }
    }
    (listing, present.saturating_sub(seen))
}
