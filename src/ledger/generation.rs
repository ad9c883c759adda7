//! Replacing the log with a new generation: to extend it, to rewrite it, and to finish erasures.

use std::{collections::HashSet, path::PathBuf};

use ledger_format::{Body, Flaw, Record, Verified};

use super::{
    Ledger,
    index::{self, Unpurged},
    projections::{Staged, erased_events},
    recovery,
    salvage::Traces,
};
use crate::{
    Error, Result,
    store::{Folder, durable},
    text::search::vectors,
};

impl Ledger {
    /// Replaces the log with one that begins with it, keeping the text that only this copy has.
    pub(super) fn extend_to(
        &mut self,
        records: impl Iterator<Item = Result<Verified, Flaw>>,
    ) -> Result<()> {
        let folder = self.writable_folder()?;
        let mut traces = self.damage.as_ref().map(|_| Traces::of(folder)).transpose()?;
        let mut held = index::records(&self.replay.state, 0..self.size()).peekable();
        let mut first_lost = None;
        let records = records.map(|record| {
            let mut record = record?;
            traces.iter_mut().for_each(|traces| traces.pass(&record));
            match held.next() {
                Some((_, ours)) if ours.leaf() == record.leaf() => _ = record.attach_from(&ours),
                Some((position, _)) => _ = first_lost.get_or_insert(position),
                None => {}
            }
            Ok(record)
        });
        let staged = Staged::build(folder, records)?;
        let first_lost = first_lost.or(held.peek().map(|(position, _)| *position));
        require_nothing_lost(first_lost, traces, folder)?;
        drop(held);
        self.check_reads()?;
        if self.damage.is_some() && folder.journal().exists() {
            folder.set_journal_aside(self.size())?;
        }
        self.notices.clear();
        self.install(staged)
    }

    /// Keeps the journal's first `kept` events and goes on with `rest`, passing each through `edit`.
    /// A flaw in `rest` leaves the log as it was.
    pub(super) fn rewrite_with(
        &mut self,
        label: &'static str,
        kept: u64,
        rest: &[Verified],
        edit: impl Fn(&mut Verified),
    ) -> Result<()> {
        let stage = |ledger: &Self, has_rotted: &mut bool| {
            let own = ledger.verified_records(label)?.take(kept as usize);
            let own = own.inspect(|event| *has_rotted |= event.is_err());
            let events = own.chain(rest.iter().cloned().map(Ok)).map(|mut event| {
                event.iter_mut().for_each(&edit);
                event
            });
            Staged::build(ledger.writable_folder()?, events)
        };
        let mut has_rotted = false;
        let mut staged = stage(self, &mut has_rotted);
        // Opening does not read the journal, so this may be the first to meet a bit that rotted there.
        if has_rotted {
            self.close();
            self.open_store(recovery::open_mended)?;
            self.require_undamaged()?;
            staged = stage(self, &mut has_rotted);
        }
        self.install(staged?)
    }

    /// Rewrites the store without the text that erase events cover, if it still holds any.
    pub(super) fn finish_erasures(&mut self) -> Result<()> {
        if self.store.is_none() {
            return Ok(());
        } else if !self.owes_purge()? {
            return self.folder.as_ref().map_or(Ok(()), Folder::tidy);
        }
        durable::remove_folder(&self.writable_folder()?.derived())?;
        let erased = self.read(|view| Ok(erased_events(view)))?;
        self.rewrite_with("erasing", self.size(), &[], |event| {
            let is_erased = erased.contains(event.envelope().id.0.as_slice());
            event.detach(|_| is_erased);
        })
    }

    /// Deletes what the store can do without, and what may hold text that its log does not.
    pub(crate) fn delete_spare_copies(&self) -> Result<()> {
        self.writable_folder()?.remove_spare_copies().map(drop)
    }

    /// Keeps events that leave the log in a file, less the text that the log or `incoming` erases.
    /// The file is at the path given once the log has been changed.
    pub(crate) fn set_aside(&self, events: &[Record], incoming: &[Verified]) -> Result<PathBuf> {
        let named = incoming.iter().flat_map(|event| match event.body() {
            Some(Body::Erase(erase)) => &erase.events[..],
            _ => &[],
        });
        let named: HashSet<_> = named.collect();
        let lines: Vec<u8> = self.read(|view| {
            let line = |mut event: Record| {
                let id = event.envelope().id;
                let is_erased = view.is_erased(id) || named.contains(&id);
                event.detach(|_| is_erased);
                event.to_line()
            };
            Ok(events.iter().cloned().flat_map(line).collect())
        })?;
        self.writable_folder()?.hold_discarded(&lines)
    }

    pub(super) fn writable_folder(&self) -> Result<&Folder> {
        self.require_own_sled()?;
        self.folder.as_ref().filter(|_| self.lock.is_some()).ok_or_else(read_only)
    }

    fn owes_purge(&self) -> Result<bool> {
        self.read(|view| Ok(view.get::<Unpurged>(&[]).is_some()))
    }

    fn install(&mut self, staged: Staged) -> Result<()> {
        let erases_more = self.read(|view| Ok(!staged.erased.is_subset(&erased_events(view))))?;
        let (purges, folder) = (erases_more || self.owes_purge()?, self.writable_folder()?);
        // A damaged store's sled may be the only copy of a second history.
        let old_sled = (self.damage.is_some() && !purges).then(|| folder.aside().join("sled"));
        // The mark of a purge goes last, with the old sled, so a crash before then starts it again.
        if purges {
            forget_vectors(folder, &staged.erased)?;
        }
        if purges && folder.remove_spare_copies()? {
            self.add_notice(
                "what was set aside before is deleted, as it may hold erased text".to_owned(),
            );
        }
        self.close();
        staged.install(old_sled)?;
        self.load()
    }
}

/// A vector can give its text away, so those of erased claims go, whichever model made them.
fn forget_vectors(folder: &Folder, erased: &HashSet<Vec<u8>>) -> Result<()> {
    std::fs::read_dir(folder.vectors()).into_iter().flatten().flatten().try_for_each(|file| {
        let kept = vectors::without(&file.path(), |key| erased.contains(key.as_slice()));
        durable::write_file(&file.path(), &kept)
    })
}

pub(super) fn read_only() -> Error {
    let hint = "make the store writable, or `credence restore` it somewhere that is";
    Error::unavailable("read-only", "this ledger can only be read", hint)
}

/// `traces` are those of a damaged store, after the new log has passed them.
fn require_nothing_lost(
    first_lost: Option<u64>,
    traces: Option<Traces>,
    folder: &Folder,
) -> Result<()> {
    let message = match (first_lost, &traces) {
        (Some(position), _) => {
            format!("this store has events, from position {position} on, that the other copy lacks")
        }
        (_, Some(traces)) if traces.remain() => {
            "this store is damaged, and had events that the other copy lacks".to_owned()
        }
        (_, Some(traces)) if traces.has_unknown_end => {
            "this store's end is damaged, and may have held events that the other copy lacks"
                .to_owned()
        }
        _ => return Ok(()),
    };
    let hint = match traces {
        None => "use a newer copy, or bring the two together with `credence merge`".to_owned(),
        Some(_) => format!(
            "if there is no newer copy, keep what can be saved with `credence rebuild --accept-loss`, and then restore or merge this one; if nothing can be saved, move `{}` away",
            folder.0.display()
        ),
    };
    Err(Error::loss_of_events(message, hint))
}
