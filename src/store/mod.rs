//! The files of one ledger: journal, sled, lock and seal. The only place that names sled.
//!
//! sled serves reads but cannot be trusted alone: its `flush` is not `fsync`, and damage can shorten
//! it silently. So the journal is written and synced first, and sled can always be made again from it.

mod blocks;
mod cache;
pub(crate) mod durable;
mod journal;
mod lock;
mod mirror;
mod seal;
mod staging;
mod tail;
mod watchdog;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

pub(crate) use cache::Cache;
use journal::Journal;
pub(crate) use journal::{is_torn_after, raw_lines};
use ledger_format::Head;
pub(crate) use lock::{Lock, NoTurn, Patience, name_process};
pub(crate) use mirror::{MirrorTurn, delete_mirror};
pub(crate) use seal::{Phase, Seal};
pub(crate) use staging::Staging;

use crate::{Error, Result};

/// The folder of one ledger.
#[derive(Debug, Clone)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn journal(&self) -> PathBuf {
        self.0.join("journal.jsonl")
    }

    pub fn sled(&self) -> PathBuf {
        self.0.join("sled")
    }

    pub fn agent_key(&self) -> PathBuf {
        self.0.join("agent_key")
    }

    pub fn tokens(&self) -> PathBuf {
        self.0.join("tokens")
    }

    /// For anything made from the log's text, such as a search index. Erasing deletes it.
    pub fn derived(&self) -> PathBuf {
        self.0.join("derived")
    }

    /// The vectors of statements. They are slow to make, so they outlive a rewrite of the log.
    pub fn vectors(&self) -> PathBuf {
        self.0.join("vectors")
    }

    /// Where damaged files are kept for a look. Erasing deletes it.
    pub fn aside(&self) -> PathBuf {
        self.0.join("aside")
    }

    /// Where a git remote keeps its objects. It is fetched again if it is gone. Erasing deletes it.
    pub fn mirror(&self) -> PathBuf {
        self.0.join("remote.git")
    }

    /// For work in progress, which the next holder of the lock may delete.
    pub fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }

    /// Copies the journal, less its first `whole_lines` events, aside. Gives the copy's path.
    pub fn set_journal_aside(&self, whole_lines: u64) -> Result<PathBuf> {
        let copy = self.new_file_aside()?;
        journal::copy_after(&self.journal(), whole_lines, &copy).map(|()| copy)
    }

    /// A path for lines that are set aside.
    pub fn new_file_aside(&self) -> Result<PathBuf> {
        durable::make_folder(&self.aside())?;
        Ok(self.aside().join(format!("journal-{}.jsonl", uuid::Uuid::now_v7())))
    }

    /// Deletes, for good, what may hold text that the log does not: files set aside, and the mirror,
    /// where a push that failed leaves its commit. False if nothing had been set aside.
    pub fn remove_spare_copies(&self) -> Result<bool> {
        delete_mirror(&self.mirror())?;
        let was_there = self.aside().exists();
        durable::remove_folder(&self.aside())?;
        durable::sync_folder(&self.0).map(|()| was_there)
    }

    /// Opens a copy of sled, because opening a damaged one makes its loss permanent.
    pub fn open_sled_copy(&self, tables: &[&'static str]) -> Result<Cache> {
        let copy = self.scratch().join("sled-copy");
        durable::remove_folder(&copy)?;
        for (path, _) in durable::files_in(&self.sled()) {
            let target = copy.join(path.strip_prefix(self.sled()).unwrap_or(&path));
            durable::make_folder(target.parent().unwrap_or(&copy))?;
            fs::copy(&path, &target).map_err(|cause| Error::io("copy", &path, cause))?;
        }
        Cache::open(&copy, tables)
    }
}

/// An open journal and sled. The caller holds the [`Lock`].
pub(crate) struct Store {
    folder: Folder,
    cache: Option<Arc<Cache>>,
    journal: Journal,
    /// The head of the journal. None while that is in doubt.
    settled: Option<Head>,
    opened: SystemTime,
    /// Whether `cache` is a copy, because an idle process has sled open.
    is_borrowed: bool,
}

impl Store {
    /// Marks the seal open first, so that lost power is noticed whatever sled then does.
    pub fn open(
        folder: &Folder,
        seal: Seal,
        tables: &[&'static str],
    ) -> Result<(Self, Arc<Cache>)> {
        let (journal, opened) = (Journal::open(&folder.journal())?, SystemTime::now());
        Seal { phase: Phase::open_now(), ..seal }.write(folder)?;
        let cache = Arc::new(Cache::open(&folder.sled(), tables)?);
        Ok(Self::over(folder, journal, cache, opened, false))
    }

    /// The journal, with a copy of the sled that an idle process has open.
    pub fn borrow(folder: &Folder, tables: &[&'static str]) -> Result<(Self, Arc<Cache>)> {
        let (journal, cache) = (Journal::open(&folder.journal())?, folder.open_sled_copy(tables)?);
        Ok(Self::over(folder, journal, Arc::new(cache), SystemTime::now(), true))
    }

    fn over(
        folder: &Folder,
        journal: Journal,
        cache: Arc<Cache>,
        opened: SystemTime,
        is_borrowed: bool,
    ) -> (Self, Arc<Cache>) {
        let (folder, kept) = (folder.clone(), Some(cache.clone()));
        (Self { folder, cache: kept, journal, settled: None, opened, is_borrowed }, cache)
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn journal_bytes(&self) -> u64 {
        self.journal.length()
    }

    /// Appends lines and syncs them. This is the commit point.
    pub fn append(&mut self, lines: &[u8]) -> Result<()> {
        let settled = self.settled.take();
        self.journal
            .append(lines)
            .inspect_err(|_| self.settled = settled.filter(|_| self.journal.is_sound()))
    }

    pub fn sync_journal(&self) -> Result<()> {
        self.journal.sync()
    }

    /// Records the head of the journal. sled must have it too, or be marked failed, before closing.
    pub fn settle(&mut self, head: Head) {
        self.settled = Some(head);
    }

    /// Whether the journal holds nothing that another process has added since this one opened it.
    pub fn is_current(&self) -> bool {
        self.folder.journal().metadata().is_ok_and(|it| it.len() == self.journal.length())
    }

    /// Leaves the seal as it is on closing, since others may have written a newer one.
    pub fn forget_head(&mut self) {
        self.settled = None;
    }

    /// Has the next open rebuild sled.
    pub fn distrust_cache(&self) {
        self.cache.iter().for_each(|cache| cache.mark_failed());
    }

    fn close(&mut self) -> Result<()> {
        let Some(cache) = self.cache.take() else { return Ok(()) };
        let is_sound = !cache.has_failed() && cache.flush().is_ok();
        drop(cache);
        if self.is_borrowed {
            // sled is still open elsewhere, and now behind the journal, as after a kill.
            let seal = self.settled.map(|head| Seal::new(&self.folder, Phase::open_now(), head));
            seal.map_or(Ok(()), |seal| seal.write_unsynced(&self.folder))?;
            return durable::remove_folder(&self.folder.scratch());
        }
        let Some(head) = self.settled else { return Ok(()) };
        if !is_sound || durable::sync_changed(&self.folder.sled(), self.opened).is_err() {
            return Seal::new(&self.folder, Phase::Suspect, head).write(&self.folder);
        }
        // If this is lost, the seal still says open, and the cost is one rebuild.
        Seal::new(&self.folder, Phase::Closed, head).write_unsynced(&self.folder)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            tracing::debug!(%error, "the store was not sealed; the next open will check it");
        }
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("replace", to, cause))
}
