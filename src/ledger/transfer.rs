//! Whole logs in and out: founding, export, restore, rebuild, and the rewriting that erasure needs.

use std::{
    collections::HashSet,
    io::{BufWriter, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use ledger_format::{Flaw, Hash, Sensitivity, Verified, merkle::Frontier};
use serde::Serialize;

use super::{
    Group, Ledger, Pins, audit,
    index::{self, Unpurged},
    projections::Staged,
    recovery,
    replay::flaw_error,
    write,
};
use crate::{Error, Result, Signer, project::Project, rules::Erased, store::durable};

/// What an export holds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The ledger's id.
    pub ledger_id: Hash,
    /// The number of events: always all of them.
    pub events: u64,
    /// The pieces of text left out for their sensitivity.
    pub withheld: u64,
}

impl Ledger {
    /// Writes the log in the line format, without the text that is more sensitive than `up_to`.
    pub fn export(&self, path: impl AsRef<Path>, up_to: Sensitivity) -> Result<Exported> {
        let path = path.as_ref();
        self.require_undamaged()?;
        let beside_journal = |parent: &Path| {
            parent.canonicalize().ok().as_deref() == self.folder.as_ref().map(|it| it.0.as_path())
        };
        if std::path::absolute(path).is_ok_and(|path| path.parent().is_some_and(beside_journal)) {
            return Err(Error::input(
                "bad-path",
                "an export cannot go into the store's own folder",
                "name another file",
            ));
        }
        let failed = |cause| Error::io("write", path, cause);
        let mut file = BufWriter::new(AtomicWriteFile::open(path).map_err(failed)?);
        let mut exported = Exported { ledger_id: self.id(), events: 0, withheld: 0 };
        let mut tree = Frontier::default();
        self.read(|view| {
            view.records(0..view.head.size).try_for_each(|(_, mut record)| {
                let present = |record: &ledger_format::Record| {
                    record.content().iter().flatten().count() as u64
                };
                exported.withheld += present(&record);
                record.detach(|piece| piece.sensitivity > up_to);
                exported.withheld -= present(&record);
                exported.events += 1;
                tree.push(record.leaf());
                file.write_all(&record.to_line()).map_err(failed)
            })
        })?;
        if tree.head() != self.head() {
            let message = "the stored events do not give the ledger's root, so nothing was written";
            return Err(Error::unavailable(
                "store-damaged",
                message,
                "run `credence rebuild`, then export again",
            ));
        }
        file.into_inner()
            .map_err(|unwritten| unwritten.into_error())
            .and_then(AtomicWriteFile::commit)
            .map_err(failed)?;
        Ok(exported)
    }

    /// Sets the ledger in an export up for the project that holds `directory`.
    ///
    /// Over an existing store it only ever adds: the export must hold every event that is there.
    pub fn restore(
        directory: impl AsRef<Path>,
        export: impl AsRef<Path>,
        pins: &Pins,
    ) -> Result<Self> {
        let (project, export) = (Project::find(directory.as_ref())?, export.as_ref());
        if pins.checkpoint.is_some() {
            Self::verify_file(export, pins)?.require_ok()?;
        }
        Self::create(&project, super::open_export(export)?, pins)
    }

    /// Recomputes every projection from the log alone.
    pub fn rebuild(&mut self) -> Result<()> {
        self.mend(false)
    }

    /// As [`Ledger::rebuild`], but a log that is damaged beyond repair is cut at its last good event.
    pub(crate) fn rebuild_accepting_loss(&mut self) -> Result<()> {
        self.mend(true)
    }

    /// Starts a new ledger in `project` with its genesis and one more group.
    pub(crate) fn found(
        project: &Project,
        signer: &Signer,
        genesis: Group,
        then: &Group,
    ) -> Result<Self> {
        Self::create(
            project,
            write::found(signer, genesis, then)?.into_iter().map(Ok),
            &Pins::default(),
        )
    }

    /// Fails where `verify` would on these events.
    pub(crate) fn require_pinned(
        records: impl Iterator<Item = Result<Verified, Flaw>>,
        pins: &Pins,
    ) -> Result<()> {
        audit::run(&mut super::Replay::default(), records, pins, |_, _| {})?.require_ok()
    }

    /// Makes `records` the log of `project`, and names that ledger in the project's configuration.
    pub(crate) fn create(
        project: &Project,
        records: impl Iterator<Item = Result<Verified, Flaw>>,
        pins: &Pins,
    ) -> Result<Self> {
        let mut records = records.peekable();
        let first = records.peek().unwrap_or(&Err(Flaw::Incomplete));
        let id = first.as_ref().map_err(|flaw| flaw_error(0, flaw))?.leaf();
        pins.check_ledger(id)?;
        project.require_free_for(id)?;
        let folder = project.store_of(id);
        project.make_store(id)?;
        let mut ledger = Self::unopened(project.root(), Some(folder.clone()));
        ledger.take_turn(&folder).map_err(|cause| Error::io("lock", &folder.0, cause))?;
        if project.has_store(id) {
            ledger.load()?;
        }
        ledger.extend_to(records)?;
        project.name_ledger(id)?;
        Ok(ledger)
    }

    /// Replaces the log under a new generation. A flaw in `records` leaves it as it was.
    pub(crate) fn replace(
        &mut self,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    ) -> Result<()> {
        let staged = self.stage(records)?;
        self.install(staged)
    }

    /// Rewrites the store without the text that erase events cover, if it still holds any.
    pub(super) fn finish_erasures(&mut self) -> Result<()> {
        let Some(folder) = self.folder.as_ref().filter(|_| self.store.is_some()) else {
            return Ok(());
        };
        if self.replay.state.get::<Unpurged>(&[]).is_none() {
            return Ok(());
        }
        // The mark goes last, with the old sled, so a crash before then starts this again.
        durable::remove_folder(&folder.aside())?;
        durable::remove_folder(&folder.derived())?;
        durable::sync_folder(&folder.0)?;
        let erased: HashSet<Vec<u8>> =
            self.read(|view| Ok(view.scan::<Erased>(&[]).map(|(id, _)| id).collect()))?;
        let records = self.verified_records("erasing")?.map(|record| {
            let mut record = record?;
            let is_erased = erased.contains(record.envelope().id.0.as_slice());
            record.detach(|_| is_erased);
            Ok(record)
        });
        self.replace(records)
    }

    /// Replaces the log with one that begins with it, keeping the text that only this copy has.
    fn extend_to(&mut self, records: impl Iterator<Item = Result<Verified, Flaw>>) -> Result<()> {
        let mut held = index::records(&self.replay.state, 0..self.size()).peekable();
        let mut first_lost = None;
        let staged = self.stage(records.map(|record| {
            let mut record = record?;
            match held.next() {
                Some((_, ours)) if ours.leaf() == record.leaf() => _ = record.attach_from(&ours),
                Some((position, _)) => _ = first_lost.get_or_insert(position),
                None => {}
            }
            Ok(record)
        }))?;
        if let Some(position) = first_lost.or(held.peek().map(|(position, _)| *position)) {
            return Err(Error::refused(
                "would-lose-events",
                format!(
                    "this store has events, from position {position} on, that the other copy lacks"
                ),
                "use a newer copy, or bring the two together with `credence merge`",
            ));
        }
        drop(held);
        self.check_reads()?;
        if let Some(folder) =
            self.folder.as_ref().filter(|folder| self.damage.is_some() && folder.journal().exists())
        {
            folder.set_journal_aside(self.size())?;
        }
        self.notices.clear();
        self.install(staged)
    }

    fn stage(&self, records: impl IntoIterator<Item = Result<Verified, Flaw>>) -> Result<Staged> {
        Staged::build(self.writable_folder()?, records)
    }

    fn install(&mut self, staged: Staged) -> Result<()> {
        self.close();
        staged.install(None)?;
        self.load()
    }

    fn mend(&mut self, accept_loss: bool) -> Result<()> {
        let folder = self.writable_folder()?.clone();
        self.close();
        self.notices.clear();
        let damage = recovery::mend(&folder, accept_loss, &mut self.notices);
        self.load()?;
        damage?.map_or(Ok(()), Err)
    }

    fn writable_folder(&self) -> Result<&crate::store::Folder> {
        self.folder.as_ref().filter(|_| self.lock.is_some()).ok_or_else(read_only)
    }
}

pub(super) fn read_only() -> Error {
    let hint = "make the store writable, or `credence restore` it somewhere that is";
    Error::unavailable("read-only", "this ledger can only be read", hint)
}
