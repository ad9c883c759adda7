//! What earlier walks saw, so that a hook need not list a large tree again.
//!
//! Only names are kept, and only while a folder's change time, which no program can set, stays the
//! same. Context files are always read afresh, and `scan` uses no cache at all.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use bincode::{Decode, Encode, config};

use super::git::Answers;
use crate::platform;

const MAX_CACHE_BYTES: usize = 256 << 20;
/// A second change within one tick of the file system's clock would leave the stamp as it is.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Default, Encode, Decode)]
pub(super) struct TreeCache {
    /// By real path from the root.
    pub folders: HashMap<String, Rc<FolderNames>>,
    pub answers: Answers,
}

/// The entries of one folder.
#[derive(Default, PartialEq, Encode, Decode)]
pub(super) struct FolderNames {
    stamp: Option<Stamp>,
    /// The regular files, each followed by `/`: one string is far quicker to load than many.
    files: String,
    /// All else, and files whose names are not UTF-8. Sorted.
    pub others: Vec<(PathBuf, EntryType)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(super) enum EntryType {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

/// Differs whenever a file or folder has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(super) struct Stamp {
    inode: u64,
    changed: Duration,
}

impl TreeCache {
    /// None if it is missing or damaged.
    pub fn load(path: &Path) -> Option<Self> {
        let limited = config::standard().with_limit::<MAX_CACHE_BYTES>();
        Some(bincode::decode_from_slice(&fs::read(path).ok()?, limited).ok()?.0)
    }

    /// It is not synced, and a failure costs only time.
    pub fn save(mut self, path: &Path) {
        let is_spelled =
            |names: &FolderNames| names.others.iter().all(|it| it.0.to_str().is_some());
        for names in self.folders.values_mut().filter(|names| !is_spelled(names)) {
            *names = Rc::default();
        }
        let write = || {
            let bytes =
                bincode::encode_to_vec(&self, config::standard()).map_err(io::Error::other)?;
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&bytes)?;
            file.persist(path).map(drop).map_err(io::Error::from)
        };
        if let Err(cause) = write() {
            tracing::debug!(%cause, "the folder listings were not kept");
        }
    }
}

impl FolderNames {
    /// Lists `folder`, unless it is still as `known`.
    pub fn of(folder: &Path, known: Option<&Rc<Self>>) -> io::Result<Rc<Self>> {
        let stamp = Stamp::of(folder);
        if let Some(known) = known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            return Ok(Rc::clone(known));
        }
        let mut names = Self { stamp, ..Self::default() };
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, entry_type) = (entry.file_name(), EntryType::from(entry.file_type()?));
            match name.to_str() {
                Some(name) if entry_type == EntryType::File => names.files.extend([name, "/"]),
                _ => names.others.push((name.into(), entry_type)),
            }
        }
        names.others.sort();
        Ok(Rc::new(names))
    }

    /// The regular files, in no order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.split_terminator('/')
    }

    /// The names of all that may be, or lead to, a file.
    pub fn files_and_links(&self) -> impl Iterator<Item = &str> {
        let others = self.others.iter().filter(|(_, entry_type)| *entry_type != EntryType::Folder);
        self.files().chain(others.filter_map(|(name, _)| name.to_str()))
    }

    pub fn has_folder(&self, name: &Path) -> bool {
        let found = self.others.binary_search_by(|(other, _)| other.as_path().cmp(name));
        found.is_ok_and(|at| self.others[at].1 == EntryType::Folder)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.others.is_empty()
    }

    pub fn count(&self) -> usize {
        memchr::memchr_iter(b'/', self.files.as_bytes()).count() + self.others.len()
    }
}

impl From<fs::FileType> for EntryType {
    fn from(file_type: fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Folder,
            _ if file_type.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

impl Stamp {
    /// None if `path` changed so lately that its next change might get the same stamp.
    pub fn of(path: &Path) -> Option<Self> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        let (inode, changed) = platform::inode_and_change_time(&fs::metadata(path).ok()?)?;
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        (now.saturating_sub(changed) > tick).then_some(Self { inode, changed })
    }
}
