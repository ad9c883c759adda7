//! Auditing an export, or a store together with its projections.

use std::{collections::BTreeSet, fs::File, path::Path, time::Duration};

use ledger_core::file_replay;
use ledger_format::{EventId, FileRef, Flaw, Reader, Verified};

use super::{Audit, Ledger, Pins, audit::run, index::LogEntry, replay::Replay};
use crate::{
    Error, Result, progress,
    project::Project,
    rules::{State, Table, Violation},
    store::{Lock, Patience, Seal},
};

impl Ledger {
    /// Audits an export. It needs no store, key or write access.
    pub fn verify_file(path: impl AsRef<Path>, pins: &Pins) -> Result<Audit> {
        Ok(run(&mut Replay::default(), open_export(path.as_ref())?, pins.pinned(), |_, _| {})?)
    }

    /// The state that the signed events of a cleanly closed store give, without the cost of opening
    /// sled. None if anything is amiss: opening the ledger then mends it, or says what it is.
    pub(crate) fn read_closed<T>(
        project: &Project,
        pins: &Pins,
        read: impl FnOnce(&State) -> T,
    ) -> Option<T> {
        let (id, folder) = project.existing_store().ok()?;
        let _turn =
            Lock::take(&folder, Patience { limit: Duration::ZERO, borrow_after: None }).ok()?;
        let seal = Seal::read(&folder).filter(|seal| seal.is_unbroken(&folder))?;
        let (mut replay, records) = (Replay::default(), open_export(&folder.journal()).ok()?);
        let audit = run(&mut replay, records, pins.pinned(), |_, _| {}).ok()?;
        (audit.ok && replay.ledger_id() == id && seal.records(replay.head()))
            .then(|| read(&replay.state))
    }

    /// The keys, the policy and the history of `versions`, from the events that bear on them, each
    /// with its signature checked. None if anything is amiss: a full audit then says what.
    pub(crate) fn replay_versions(&self, versions: &BTreeSet<FileRef>) -> Result<Option<State>> {
        self.require_undamaged()?;
        self.read(|view| {
            let is_clean = view.rows::<Violation>().all(|violation| violation.acknowledged);
            Ok(file_replay::replay(view, view.ledger_id, versions).ok().filter(|_| is_clean))
        })
    }

    /// Audits the journal, and compares every projection with a fresh replay of it.
    pub fn verify(&self, pins: &Pins) -> Result<Audit> {
        let (mut fresh, live) = (Replay::indexed(), &self.replay.state);
        let mut logged = live.rows::<LogEntry>();
        let mut first_altered = None;
        let records =
            self.log_file.exists().then(|| self.verified_records("verifying")).transpose()?;
        let mut audit =
            run(&mut fresh, records.into_iter().flatten(), pins.pinned(), |fresh, record| {
                // Compared as it passes, so that the log is never in memory whole.
                fresh.state.discard(Table::Log);
                if logged.next().is_none_or(|LogEntry(bytes)| bytes != record.to_cached()) {
                    first_altered.get_or_insert(fresh.size() - 1);
                }
            })?;
        if let Some(damage) = self.damage.as_ref().filter(|_| audit.ok) {
            audit.fail(self.size(), "store-damaged", damage.to_string());
        } else if self.damage.is_none() && fresh.chain.is_whole() && audit.events >= self.size() {
            let altered = first_altered.map(|position| {
                (position, format!("sled's copy of event {position} differs from the journal's"))
            });
            let other_head = || {
                (fresh.head() != self.head())
                    .then(|| "sled's head differs from the journal's".to_owned())
            };
            let differing = || {
                first_difference(&fresh.state, live)
                    .or_else(other_head)
                    .map(|entry| (audit.events - 1, entry))
            };
            if let Some((position, message)) = altered.or_else(differing) {
                audit.fail(
                    position,
                    "projection",
                    format!("{message}; `credence rebuild` mends it"),
                );
            }
        } else if audit.ok {
            audit.fail(
                audit.events,
                "projection",
                "sled holds events that the journal lacks; `credence rebuild` mends it".to_owned(),
            );
        }
        self.check_reads().map(|()| audit)
    }
}

pub(crate) fn open_export(
    path: &Path,
) -> Result<impl Iterator<Item = Result<Verified, Flaw>> + use<>> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let mut records = Reader::new(progress::watch("verifying", file)).peekable();
    match records.peek() {
        None => Err(Error::input(
            "empty-file",
            format!("`{}` holds no events", path.display()),
            "make an export with `credence export FILE`",
        )),
        Some(Err(Flaw::Unreadable(cause))) => Err(Error::unreadable(path, cause)),
        Some(_) => Ok(records),
    }
}

/// Names the first entry of the projections that a fresh replay does not give.
fn first_difference(fresh: &State, live: &State) -> Option<String> {
    let _busy = progress::busy("comparing projections");
    let compared = Table::ALL
        .iter()
        .filter(|table| !matches!(table, Table::Log | Table::Tip | Table::Unpurged | Table::Undo));
    compared.into_iter().find_map(|&table| {
        let (mut fresh, mut live) = (fresh.pairs(table, &[]), live.pairs(table, &[]));
        let mut pairs = std::iter::from_fn(|| {
            Some((fresh.next(), live.next())).filter(|pair| *pair != (None, None))
        });
        let (fresh, live) = pairs.find(|(fresh, live)| fresh != live)?;
        let key = fresh.into_iter().chain(live).map(|(key, _)| key).min()?;
        let entry = match (table, <[u8; 16]>::try_from(key.as_slice())) {
            (Table::Files, _) => String::from_utf8_lossy(&key).into_owned(),
            (Table::Claims | Table::Evidence | Table::Beliefs, Ok(id)) => EventId(id).to_string(),
            _ => hex::encode(key),
        };
        Some(format!("entry `{entry}` of the projection {table:?} differs from a fresh replay"))
    })
}
