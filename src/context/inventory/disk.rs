//! Resolving and reading paths without ever leaving the root or blocking.

use std::{
    fs,
    io::{ErrorKind, Read},
    path::{Component, Path, PathBuf},
};

use super::{Unread, places};
use crate::platform;

/// Claude Code skips a larger file, and nobody reviews one.
pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;
/// Every file that is read stays in memory until the scan ends.
pub(crate) const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// Linux gives up after as many.
const MAX_LINK_HOPS: usize = 40;

/// Where a path leads once its links are followed.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Destination {
    /// To something in the root, given relative to it.
    Inside(PathBuf),
    Outside,
    Missing,
    Loop,
}

pub(super) fn resolve(root: &Path, path: &Path) -> Destination {
    let mut path = root.join(path);
    if let Ok(real) = platform::real_path(&path) {
        let inside = real.strip_prefix(root).map(Path::to_owned);
        return inside.map_or(Destination::Outside, Destination::Inside);
    }
    // A link out of the root is external even on a machine that lacks its target.
    for _ in 0..MAX_LINK_HOPS {
        let link = (path.ancestors().take_while(|part| *part != root))
            .find_map(|part| Some((part, fs::read_link(part).ok()?)));
        let Some((link, target)) = link else {
            let stays = normalise(&path).starts_with(root);
            return if stays { Destination::Missing } else { Destination::Outside };
        };
        let mut next = link.with_file_name(target);
        next.extend(path.strip_prefix(link).into_iter().flatten());
        path = next;
    }
    Destination::Loop
}

/// `path` without `.`, and without `..` except at its start. Links are not consulted.
pub(super) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}

/// The bytes of a regular file that is no link.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Unread> {
    let failed = |cause: std::io::Error| Unread::Unreadable(cause.kind());
    let check = |metadata: fs::Metadata| match metadata.len() {
        _ if !metadata.is_file() => Err(Unread::NotRegular),
        bytes if bytes > MAX_FILE_BYTES => Err(Unread::TooLarge { bytes }),
        bytes => Ok(bytes as usize),
    };
    check(fs::symlink_metadata(path).map_err(failed)?)?;
    // The file may have become a pipe or a link since it was checked.
    let file = platform::open_plain_file(path).map_err(failed)?;
    let mut bytes = Vec::with_capacity(check(file.metadata().map_err(failed)?)?);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    match bytes.len() as u64 {
        length if length > MAX_FILE_BYTES => Err(Unread::TooLarge { bytes: length }),
        _ => Ok(bytes),
    }
}

/// The folders above `path` that bear the marks of dependencies or build output.
pub(super) fn marked_folders<'p>(root: &Path, path: &'p str) -> Vec<&'p str> {
    let has_mark = |folder: &&str| {
        let is_there = |mark: &&str| root.join(folder).join(mark).is_file();
        places::is_dependencies(folder) || places::INSTALL_MARKS.iter().any(is_there)
    };
    path.match_indices('/').map(|(at, _)| &path[..at]).filter(has_mark).collect()
}

/// Whether the regular file at `path` has a NUL byte near its start, as compiled programs do.
pub(super) fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && fs::File::open(path).and_then(|file| file.take(8 << 10).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
        && !start.starts_with(b"#!")
}

/// As [`read`], for a path in the root that the ledger must be able to spell.
pub(super) fn read_below(root: &Path, path: &Path) -> Result<Vec<u8>, Unread> {
    // Spelled with replacement characters, two names could share one approval.
    path.to_str().ok_or(Unread::Unreadable(ErrorKind::InvalidFilename))?;
    read(&root.join(path))
}
