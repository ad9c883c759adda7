//! A new generation of journal and sled, built beside the old one and then swapped in.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
    time::SystemTime,
};

use ledger_format::{Head, merkle::Frontier};

use super::{Cache, Folder, Phase, Seal, durable, rename};
use crate::{Error, Result};

/// Dropping it unfinished leaves the old generation as it was.
pub(crate) struct Staging {
    folder: Folder,
    next: Folder,
    journal: BufWriter<File>,
    journal_bytes: u64,
}

impl Staging {
    pub fn begin(folder: &Folder, tables: &[&'static str]) -> Result<(Self, Cache)> {
        let next = Folder(folder.scratch().join("next"));
        durable::remove_folder(&next.0)?;
        durable::make_folder(&next.0)?;
        let file = File::create(next.journal())
            .map_err(|cause| Error::io("write", &next.journal(), cause))?;
        let staging = Self {
            folder: folder.clone(),
            next,
            journal: BufWriter::with_capacity(1 << 20, file),
            journal_bytes: 0,
        };
        let cache = Cache::open(&staging.next.sled(), tables)?;
        Ok((staging, cache))
    }

    pub fn write(&mut self, line: &[u8]) -> Result<()> {
        self.journal_bytes += line.len() as u64;
        self.journal
            .write_all(line)
            .map_err(|cause| Error::io("write", &self.next.journal(), cause))
    }

    pub fn journal_bytes(&self) -> u64 {
        self.journal_bytes
    }

    /// Swaps the new generation in. Both sleds must be closed. The old one goes to `old_sled`, if given.
    pub fn install(mut self, head: Head, old_sled: Option<PathBuf>) -> Result<()> {
        let (folder, next) = (&self.folder, &self.next);
        self.journal.flush().map_err(|cause| Error::io("write", &next.journal(), cause))?;
        durable::sync_changed(&next.0, SystemTime::UNIX_EPOCH)?;
        durable::sync_changed(&next.sled(), SystemTime::UNIX_EPOCH)?;
        // A crash from here on leaves the old journal or the new one, and a seal that ignores sled.
        let old_seal = Seal::read(folder).filter(|seal| seal.size <= head.size);
        let blank = || Seal::new(folder, Phase::Replacing, Frontier::default().head());
        Seal { phase: Phase::Replacing, ..old_seal.unwrap_or_else(blank) }.write(folder)?;
        rename(&next.journal(), &folder.journal())?;
        // Until this is durable, the old sled may be the only whole copy.
        durable::sync_folder(&folder.0)?;
        if let Some(old_sled) = old_sled.filter(|_| folder.sled().exists()) {
            durable::make_folder(&folder.aside())?;
            durable::remove_folder(&old_sled)?;
            rename(&folder.sled(), &old_sled)?;
        }
        durable::remove_folder(&folder.sled())?;
        durable::remove_folder(&folder.derived())?;
        rename(&next.sled(), &folder.sled())?;
        durable::sync_folder(&folder.0)?;
        Seal::new(folder, Phase::Closed, head).write(folder)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Whatever is left here, the next open deletes.
        _ = durable::remove_folder(&self.folder.scratch());
    }
}
