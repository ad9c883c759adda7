//! Whole logs in and out: founding, export, restore and rebuild.

use std::{
    io::{BufWriter, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use ledger_format::{Flaw, Hash, Sensitivity, Verified, merkle::Frontier};
use serde::Serialize;

use super::{Group, Ledger, Pins, audit, recovery, replay::flaw_error, write};
use crate::{Error, Result, Signer, platform, project::Project};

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
        // The export takes the name over, so a pipe, device or link there would be destroyed.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) || path.as_os_str() == "-" {
            let message = format!("`{}` is not a regular file", path.display());
            return Err(Error::input("bad-path", message, "name a file to write"));
        }
        let beside_journal = |parent: &Path| {
            platform::real_path(parent).ok().as_deref()
                == self.folder.as_ref().map(|it| it.0.as_path())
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
        self.require_root(&tree)?;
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

    /// Fails unless `tree`, made from the stored events, is the ledger's. They may then leave the store.
    pub(crate) fn require_root(&self, tree: &Frontier) -> Result<()> {
        (tree.head() == self.head()).then_some(()).ok_or_else(|| {
            Error::unavailable(
                "store-damaged",
                "the stored events do not give the ledger's root, so none was passed on",
                "run `credence rebuild`, then try again",
            )
        })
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
        Ok(audit::run(&mut super::Replay::default(), records, pins.pinned(), |_, _| {})?
            .require_ok()?)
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
        ledger.repository = super::Repository::of(Some(&folder))?;
        ledger.take_turn(&folder).map_err(|cause| cause.into_error(&folder.0))?;
        if project.has_store(id) {
            ledger.load()?;
        }
        ledger.extend_to(records)?;
        project.name_ledger(id)?;
        Ok(ledger)
    }

    fn mend(&mut self, accept_loss: bool) -> Result<()> {
        let folder = self.writable_folder()?.clone();
        self.close();
        self.notices.clear();
        let damage = recovery::mend(&folder, accept_loss, &mut self.notices);
        self.load()?;
        damage?.map_or(Ok(()), Err)
    }
}
