//! Replacing the end of the journal in place, as a merge does, and keeping what a discard takes out.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use ledger_format::Head;

use super::{Folder, Journal, Phase, Seal, Store, durable, mirror, rename};
use crate::{Error, Result};

impl Store {
    /// Keeps the journal's first `kept_bytes`, and goes on with `lines`, which hold no fewer events
    /// than they replace. Until [`Store::trust_sled_at`], a crash costs a rebuild.
    pub fn replace_tail(&mut self, kept_bytes: u64, lines: &[u8]) -> Result<()> {
        let folder = &self.folder;
        let in_doubt = || io::Error::other("an earlier write is in doubt");
        let head = self.settled.take();
        let head = head.ok_or_else(|| Error::io("write", &folder.journal(), in_doubt()))?;
        let draft = folder.scratch().join("new-tail");
        durable::make_folder(&folder.scratch())?;
        durable::write_file(&draft, &[&kept_bytes.to_be_bytes(), lines].concat())?;
        Seal::new(folder, Phase::Replacing, head).write(folder)?;
        // The commit point. After a crash from here on, recovery finishes the replacement.
        rename(&draft, &folder.new_tail())?;
        durable::sync_folder(&folder.0)?;
        folder.finish_new_tail()?;
        self.journal = Journal::open(&folder.journal())?;
        Ok(())
    }

    /// Syncs sled, which holds the history that ends at `head`, and has the seal vouch for it again.
    pub fn trust_sled_at(&mut self, head: Head) -> Result<()> {
        self.cache.iter().try_for_each(|cache| cache.flush())?;
        durable::sync_changed(&self.folder.sled(), self.opened)?;
        Seal::new(&self.folder, Phase::open_now(), head).write(&self.folder)?;
        self.settle(head);
        Ok(())
    }
}

impl Folder {
    /// Puts a new tail into the journal, if one is waiting. Doing so twice does no harm.
    pub fn finish_new_tail(&self) -> Result<()> {
        let (waiting, journal) = (self.new_tail(), self.journal());
        let bytes = match fs::read(&waiting) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|cause| Error::io("read", &waiting, cause))?,
        };
        // A journal that has lost more than its tail is left for recovery to judge.
        let length = journal.metadata().map_or(0, |metadata| metadata.len());
        if let Some((kept, lines)) = bytes.split_first_chunk()
            && let kept @ 1.. = u64::from_be_bytes(*kept)
            && kept <= length
        {
            let file = File::options().read(true).write(true).open(&journal);
            file.and_then(|file| write_tail(file, kept, lines))
                .map_err(|cause| Error::io("write", &journal, cause))?;
        }
        fs::remove_file(&waiting).map_err(|cause| Error::io("remove", &waiting, cause))?;
        durable::sync_folder(&self.0)
    }

    /// Saves the lines of events that are about to leave the log, out of reach of an erasure that
    /// comes in with the same change. Gives the path that [`Folder::tidy`] will move them to.
    pub fn hold_discarded(&self, lines: &[u8]) -> Result<PathBuf> {
        let name = format!("journal-{}.jsonl", uuid::Uuid::now_v7());
        durable::make_folder(&self.discarding())?;
        durable::write_file(&self.discarding().join(&name), lines)?;
        Ok(self.aside().join(name))
    }

    /// Finishes what had to wait for an erasure or for git.
    pub fn tidy(&self) -> Result<()> {
        if let Ok(held) = fs::read_dir(self.discarding()) {
            durable::make_folder(&self.aside())?;
            for file in held.flatten() {
                rename(&file.path(), &self.aside().join(file.file_name()))?;
            }
            durable::sync_folder(&self.aside())?;
            durable::remove_folder(&self.discarding())?;
        }
        mirror::finish_deletion(&self.mirror())
    }

    fn new_tail(&self) -> PathBuf {
        self.0.join("new-tail")
    }

    fn discarding(&self) -> PathBuf {
        self.0.join("discarding")
    }
}

fn write_tail(mut journal: File, kept_bytes: u64, lines: &[u8]) -> io::Result<()> {
    let mut last = [0];
    journal.set_len(kept_bytes)?;
    journal.seek(SeekFrom::Start(kept_bytes - 1))?;
    journal.read_exact(&mut last)?;
    if last != [b'\n'] {
        journal.write_all(b"\n")?;
    }
    journal.write_all(lines)?;
    journal.sync_data()
}
