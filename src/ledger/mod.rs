//! The ledger: one write path, one replay path, and the projections that they keep.

mod generation;
mod group;
mod merge;
mod pins;
mod prepared;
mod projections;
mod recovery;
mod release;
mod replay;
mod repository;
mod rewind;
mod salvage;
mod transfer;
mod turns;
mod upstream;
mod verify;
mod view;
mod write;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

pub(crate) use group::{Group, require_reason};
pub(crate) use index::{Outcome, Topic};
pub use ledger_core::audit::{Audit, Breach, Breach as Finding, CheckpointSigner, Invariant};
use ledger_core::{audit, index};
use ledger_format::{Hash, Head, Reader, Record};
pub(crate) use merge::NotMerged;
pub use pins::Pins;
pub use prepared::{Prepared, Signed};
use projections::Projector;
use recovery::Opened;
pub(crate) use replay::{Replay, flaw_error};
pub(crate) use repository::{
    Repository, check_name as check_repository_name, require_format_for_names,
};
pub use transfer::Exported;
pub(crate) use upstream::Upstream;
pub(crate) use verify::open_export;
pub(crate) use view::View;

use crate::{
    Error, Result, progress,
    project::Project,
    rules::State,
    store::{Folder, Lock, NoTurn, Patience, Store},
};

/// An open ledger.
///
/// It holds the store's lock until it is dropped, and other processes wait their turn, or give up
/// after 20 seconds. So keep it briefly. A program that runs for long keeps a
/// [`Service`](crate::service::Service) instead.
pub struct Ledger {
    /// Set in write-through mode.
    upstream: Option<Box<dyn Upstream>>,
    replay: Replay,
    store: Option<(Projector, Store)>,
    lock: Option<Lock>,
    patience: Patience,
    /// Whether others have had the store since it was opened.
    was_released: bool,
    root: PathBuf,
    repository: Repository,
    /// None for an export that is read in place.
    folder: Option<Folder>,
    /// The journal, or the export.
    log_file: PathBuf,
    damage: Option<Error>,
    notices: Vec<String>,
}

impl Ledger {
    /// Opens the local store of the project that holds `directory`, mending what a crash left.
    pub(crate) fn open_local(project: &Project) -> Result<Self> {
        Self::open_local_with(project, Patience::default())
    }

    pub(crate) fn open_local_with(project: &Project, patience: Patience) -> Result<Self> {
        let (id, folder) = project.existing_store()?;
        let mut ledger = Self::unopened(project.root(), Some(folder));
        ledger.patience = patience;
        ledger.repository = Repository::of(ledger.folder())?;
        ledger.load()?;
        if ledger.id() != id && ledger.damage.is_none() {
            return Err(Error::refused(
                "ledger-id",
                format!("the store of ledger {id} holds ledger {}", ledger.id()),
                "move the store away and `credence restore` an export of the right ledger",
            ));
        }
        Ok(ledger)
    }

    /// Reads an export into memory, with no store. Any flaw or missed pin is an error.
    pub(crate) fn from_export(path: &Path, root: &Path, pins: &Pins) -> Result<Self> {
        let mut ledger = Self::unopened(root, None);
        ledger.log_file = path.to_owned();
        let stored = Project::find(root).and_then(|project| project.existing_store());
        ledger.repository = Repository::of(stored.ok().map(|(_, folder)| folder).as_ref())?;
        ledger.replay = Replay::indexed();
        audit::run(&mut ledger.replay, open_export(path)?, pins.pinned(), |_, _| {})?
            .require_ok()?;
        Ok(ledger)
    }

    /// The ledger's id: the hash of its first event.
    pub fn id(&self) -> Hash {
        self.replay.ledger_id()
    }

    /// The number of events.
    pub fn size(&self) -> u64 {
        self.head().size
    }

    /// The root folder of the project.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The key that [`Ledger::init`] made for this project's agents.
    pub fn agent_key_path(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(Folder::agent_key)
    }

    /// Whether another process is waiting for this ledger to be dropped.
    pub fn is_wanted(&self) -> bool {
        self.lock.as_ref().is_some_and(Lock::is_wanted)
    }

    /// What opening found and mended. Show these to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(crate) fn add_notice(&mut self, notice: String) {
        self.notices.push(notice);
    }

    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn head(&self) -> Head {
        self.replay.head()
    }

    pub(crate) fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    /// Whether it is backed by a store that takes writes.
    pub(crate) fn is_writable(&self) -> bool {
        self.store.is_some()
    }

    /// Fails if the log breaks off early, since the part that is lost may hold a quarantine.
    pub(crate) fn require_undamaged(&self) -> Result<()> {
        self.damage.clone().map_or(Ok(()), Err)
    }

    /// Reads the present state. The answer is given only if every read behind it succeeded.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        self.read_from(&self.replay, read)
    }

    /// Reads the state after the first `size` events. A group that is cut short has no effect yet.
    pub(crate) fn read_at<T>(&self, size: u64, read: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        if size >= self.size() {
            return self.read(read);
        }
        let past = self
            .read(|view| Ok(Replay::of_past(view.records(0..size).map(|(_, record)| record))?))?;
        self.read_from(&past, read)
    }

    /// Replays the log, showing `visit` the state after each event. It is final only at a group's end.
    pub(crate) fn walk(&self, visit: impl FnMut(&State, u64, &Record)) -> Result<()> {
        self.read(|view| {
            let records = view.records(0..view.head.size).map(|(_, record)| record);
            Ok(Replay::walk(records, visit).map(drop)?)
        })
    }

    /// Reads the state that the signed events give, trusting no projection. Fails where `verify` would.
    pub(crate) fn read_verified<T>(
        &self,
        pins: &Pins,
        read: impl FnOnce(&View) -> Result<T>,
    ) -> Result<T> {
        self.require_undamaged()?;
        let mut verified = Replay::default();
        audit::run(&mut verified, self.verified_records("verifying")?, pins.pinned(), |_, _| {})?
            .require_ok()?;
        self.read_from(&verified, read)
    }

    /// The log as the journal has it, each signature checked.
    pub(crate) fn verified_records(
        &self,
        label: &'static str,
    ) -> Result<Reader<progress::Watched>> {
        read_log(&self.log_file, label)
    }

    fn read_from<T>(&self, replay: &Replay, read: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        let answer = read(&View::new(replay, &self.replay.state, &self.repository));
        self.check_reads().and(answer)
    }

    fn check_reads(&self) -> Result<()> {
        if !self.replay.state.has_failed() {
            return Ok(());
        }
        self.store.iter().for_each(|(_, store)| store.distrust_cache());
        Err(Error::unavailable(
            "store-damaged",
            "the projections could not be read",
            "run the command again: they will be rebuilt from the journal",
        ))
    }

    fn unopened(root: &Path, folder: Option<Folder>) -> Self {
        Self {
            upstream: None,
            replay: Replay::default(),
            store: None,
            lock: None,
            patience: Patience::default(),
            was_released: false,
            root: root.to_owned(),
            repository: Repository::default(),
            log_file: folder.as_ref().map(Folder::journal).unwrap_or_default(),
            folder,
            damage: None,
            notices: Vec::new(),
        }
    }

    /// Takes the lock if need be, and brings journal and sled into step.
    fn load(&mut self) -> Result<()> {
        self.open_store(recovery::open)?;
        // Damage that the erasing finds is told in a notice, as if opening had found it.
        self.finish_erasures().or_else(|error| self.damage.as_ref().map(drop).ok_or(error))
    }

    fn open_store(&mut self, open: fn(&Folder, &mut Vec<String>) -> Result<Opened>) -> Result<()> {
        let Some(folder) = self.folder.clone() else { return Ok(()) };
        let opened = match self.take_turn(&folder) {
            Ok(()) => match self.require_own_sled() {
                Ok(()) => open(&folder, &mut self.notices)?,
                Err(busy) => recovery::open_borrowed(&folder).map_err(|_| busy)?,
            },
            Err(NoTurn::Failed(cause)) if recovery::is_read_only(&cause) => {
                self.notices.push(
                    "the store is read-only, so the ledger was replayed from its journal"
                        .to_owned(),
                );
                recovery::open_read_only(&folder)?
            }
            Err(cause) => return Err(cause.into_error(&folder.0)),
        };
        Opened { replay: self.replay, store: self.store, damage: self.damage } = opened;
        if let Some(damage) = &self.damage {
            let end = self.size();
            self.notices.push(format!("{damage}; only the events before position {end} are read"));
        }
        Ok(())
    }

    fn take_turn(&mut self, folder: &Folder) -> Result<(), NoTurn> {
        if self.lock.is_none() {
            self.lock = Some(Lock::take(folder, self.patience)?);
        }
        Ok(())
    }

    /// Lets go of journal and sled but keeps the turn. Reads fail until [`Ledger::load`].
    fn close(&mut self) {
        if let Some(Err(error)) =
            self.store.as_mut().map(|(projector, _)| projector.finish(&mut self.replay.state))
        {
            tracing::debug!(%error, "the next open will rebuild the projections");
        }
        // The state lets go of sled before the store seals it.
        self.replay = Replay::default();
        self.replay.state.mark_failed();
        self.store = None;
    }
}

impl Drop for Ledger {
    /// Both write to the store, so they must be done before the turn passes on.
    fn drop(&mut self) {
        _ = self.resume();
        self.upstream = None;
        self.close();
    }
}

fn read_log(path: &Path, label: &'static str) -> Result<Reader<progress::Watched>> {
    let file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
    Ok(Reader::new(progress::watch(label, file)))
}
