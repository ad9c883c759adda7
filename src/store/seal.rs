//! A small file that says how the store was left, so that sled need not be opened to find out.

use std::{
    fs::File,
    io::{BufReader, Read, Write},
    time::SystemTime,
};

use ledger_format::{Hash, Head};
use serde::{Deserialize, Serialize};

use super::Folder;
use crate::{Error, Result, platform};

/// One sector, written in place: a disk keeps the old seal or the new one.
const SEAL_BYTES: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seal {
    pub phase: Phase,
    /// The log had at least these events.
    pub size: u64,
    pub root: String,
    /// Of those two, so that a damaged seal counts as none, and does not condemn a whole log.
    pub(super) checksum: String,
    pub(super) journal_bytes: u64,
    pub(super) journal_modified: Option<SystemTime>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// sled was synced and closed.
    Closed,
    /// sled was opened during this boot of the machine, where boots can be told apart.
    Open(Option<String>),
    /// sled failed a read or a write.
    Suspect,
    /// A new generation of the journal is going in. Whichever journal is there wins over sled, if it is whole.
    Replacing,
}

impl Phase {
    pub fn open_now() -> Self {
        Self::Open(platform::boot_id())
    }

    /// A killed process leaves its writes in the page cache; lost power does not.
    fn is_open_in_this_boot(&self) -> bool {
        matches!(self, Self::Open(Some(_))) && *self == Self::open_now()
    }
}

impl Seal {
    pub fn new(folder: &Folder, phase: Phase, head: Head) -> Self {
        let (journal_bytes, journal_modified) = journal_stamp(folder);
        let root = head.root.to_string();
        Self {
            phase,
            checksum: checksum(head.size, &root),
            size: head.size,
            root,
            journal_bytes,
            journal_modified,
        }
    }

    pub fn read(folder: &Folder) -> Option<Self> {
        let file = File::open(folder.0.join("seal")).ok()?;
        let seal = serde_json::from_reader(BufReader::new(file.take(SEAL_BYTES as u64))).ok();
        seal.filter(|seal: &Self| seal.checksum == checksum(seal.size, &seal.root))
    }

    /// Whether sled can be opened as it is, with at most the journal's newest lines to catch up on.
    pub fn vouches_for_sled(&self, folder: &Folder) -> bool {
        let has_only_grown = || journal_stamp(folder).0 >= self.journal_bytes;
        folder.sled().is_dir()
            && (self.is_unbroken(folder) || self.phase.is_open_in_this_boot() && has_only_grown())
    }

    /// Whether the store was closed, and its journal has not been touched since.
    pub fn is_unbroken(&self, folder: &Folder) -> bool {
        self.phase == Phase::Closed
            && journal_stamp(folder) == (self.journal_bytes, self.journal_modified)
    }

    /// Whether its head is that of the last event ever written.
    pub fn knows_the_end(&self, folder: &Folder) -> bool {
        matches!(self.phase, Phase::Closed | Phase::Suspect)
            && journal_stamp(folder).0 <= self.journal_bytes
    }

    pub fn records(&self, head: Head) -> bool {
        self.size == head.size && self.root == head.root.to_string()
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        self.write_then(folder, File::sync_data)
    }

    pub fn write_unsynced(&self, folder: &Folder) -> Result<()> {
        self.write_then(folder, |_| Ok(()))
    }

    fn write_then(
        &self,
        folder: &Folder,
        finish: impl Fn(&File) -> std::io::Result<()>,
    ) -> Result<()> {
        let path = folder.0.join("seal");
        let write = || {
            let mut bytes = serde_json::to_vec(self)?;
            bytes.resize(SEAL_BYTES, b' ');
            let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
            file.write_all(&bytes).and_then(|()| finish(&file))
        };
        write().map_err(|cause| Error::io("write", &path, cause))
    }
}

fn checksum(size: u64, root: &str) -> String {
    hex::encode(&Hash::of(&[&size.to_be_bytes(), root.as_bytes()]).0[..8])
}

fn journal_stamp(folder: &Folder) -> (u64, Option<SystemTime>) {
    folder
        .journal()
        .metadata()
        .map_or((0, None), |metadata| (metadata.len(), metadata.modified().ok()))
}
