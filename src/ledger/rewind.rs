//! Going back over unpublished events without replaying the history before them.
//!
//! On a node with a remote, each write leaves a row that undoes it. These rows are dropped once the
//! write is published. Where one is missing, as after a rebuild, the whole log is replayed instead.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use ledger_format::Verified;

use super::{
    Ledger, flaw_error, index,
    projections::{self, Projected},
    replay::Replay,
    write,
};
use crate::{
    Result,
    rules::{self, State, Table},
};

/// A node that is further ahead of its remote stops paying for undo rows.
const MAX_UNDONE_EVENTS: u64 = 20_000;

/// A table's number and a key, with what that row held.
type OldRows = BTreeMap<(u8, Vec<u8>), Option<Vec<u8>>>;

/// Takes the state back to the log's size `to`. Its key is the size that it starts from.
#[derive(Encode, Decode)]
struct Undo {
    to: u64,
    rows: OldRows,
}

/// How many events the remote is known to have. Its key is empty.
#[derive(Encode, Decode)]
struct Published(u64);

rules::stored_in! { Undo => Undo, Published => Undo }

/// A state that was taken back, and then replayed up to a fork.
struct Rewound {
    undo: Undo,
    journal_bytes: u64,
    /// The lines of the events that were replayed.
    lines: Vec<u8>,
}

/// Adds the row that undoes the changes which took the log from the size `to` to `size`.
pub(super) fn record_undo(state: &mut State, to: u64, size: u64) {
    let ahead = state.get(&[]).and_then(|Published(published)| size.checked_sub(published));
    if to < size && ahead.is_some_and(|ahead| ahead <= MAX_UNDONE_EVENTS) {
        let rows = old_rows(state);
        state.put(&size.to_be_bytes(), &Undo { to, rows });
    }
}

impl Ledger {
    /// Notes that the first `size` events will never move, and keeps later ones cheap to move.
    pub(crate) fn mark_published(&mut self, size: u64) {
        let state = &mut self.replay.state;
        if self.store.is_none() || state.get(&[]).is_some_and(|Published(known)| known == size) {
            return;
        }
        let keys = state.pairs(Table::Undo, &[0]).map(|(key, _)| key);
        let spent: Vec<_> = keys.take_while(|key| key[..] <= size.to_be_bytes()[..]).collect();
        spent.iter().for_each(|key| state.remove::<Undo>(key));
        state.put(&[], &Published(size));
        state.settle();
    }

    /// Gives `work` a replay of the first `fork` events. Nothing that it does there lasts.
    pub(super) fn rehearse_from<T>(
        &mut self,
        fork: u64,
        work: impl FnOnce(&mut Replay) -> T,
    ) -> Result<T> {
        if !self.is_writable() {
            return Err(super::generation::read_only());
        }
        let outcome = match self.rewind(fork) {
            Ok(Some(_)) => Ok(work(&mut self.replay)),
            Ok(None) => self.read(|view| {
                let shared = view.records(0..fork).map(|(_, record)| record);
                Ok(work(&mut Replay::of_past(shared)?))
            }),
            Err(error) => Err(error),
        };
        let outcome = self.check_reads().and(outcome);
        self.replay.abandon();
        outcome
    }

    /// Keeps the first `kept` events and goes on with `rest`, at the cost of those alone. False,
    /// with nothing changed, if it takes a new generation of the store.
    pub(super) fn replace_tail(&mut self, kept: u64, rest: &[Verified]) -> Result<bool> {
        self.writable_folder()?;
        if kept + (rest.len() as u64) < self.size() {
            return Ok(false);
        }
        let rewound = self.rewind(kept).and_then(|rewound| {
            let Some(mut rewound) = rewound else { return Ok(None) };
            write::take_all(&mut self.replay, rest.iter().cloned().map(Ok), &mut rewound.lines)?;
            Ok(Some(rewound))
        });
        let rewound = self.check_reads().and(rewound).inspect_err(|_| self.replay.abandon())?;
        let Some(rewound) = rewound else { return Ok(false) };
        // The journal may hold either history after a failure, so only a new open can go on.
        self.commit_tail(rewound).inspect_err(|_| self.replay.state.mark_failed())?;
        self.finish_erasures().map(|()| true)
    }

    fn commit_tail(&mut self, Rewound { undo, journal_bytes, lines }: Rewound) -> Result<()> {
        let Some((projector, store)) = &mut self.store else {
            return Err(super::generation::read_only());
        };
        if self.replay.state.has_changed(Table::Erased) {
            store.folder().remove_spare_copies()?;
        }
        store.replace_tail(journal_bytes, &lines)?;
        // What the rows held before the rewind belongs to the history that is gone.
        let (mut rows, size) = (old_rows(&self.replay.state), self.replay.size());
        rows.extend(undo.rows);
        self.replay.settle(store.journal_bytes());
        self.replay.state.put(&size.to_be_bytes(), &Undo { to: undo.to, rows });
        self.replay.state.settle();
        projector.finish(&mut self.replay.state)?;
        store.trust_sled_at(self.replay.head())
    }

    /// Takes the replay back to `fork`, until it is abandoned or settled. None, with nothing
    /// changed, if an undo row is missing.
    fn rewind(&mut self, fork: u64) -> Result<Option<Rewound>> {
        let (mut undo, mut used) = (Undo { to: self.size(), rows: OldRows::new() }, Vec::new());
        while undo.to > fork {
            let key = undo.to.to_be_bytes();
            let earlier = self.replay.state.get::<Undo>(&key).filter(|it| it.to < undo.to);
            let Some(earlier) = earlier else { return Ok(None) };
            undo.to = earlier.to;
            undo.rows.extend(earlier.rows);
            used.push(key);
        }
        let shared = index::records(&self.replay.state, undo.to..fork).map(|(_, record)| record);
        let shared = Verified::check_all(shared.collect());
        let mut state = std::mem::take(&mut self.replay.state);
        used.iter().for_each(|key| state.remove::<Undo>(key));
        for ((table, key), row) in &undo.rows {
            match Table::ALL.get(usize::from(*table)) {
                Some(table) => state.put_encoded(*table, key, row.as_deref()),
                None => state.mark_failed(),
            }
        }
        state.keep();
        let journal_bytes;
        (self.replay, journal_bytes) = projections::resume_at_tip(state);
        let mut lines = Vec::new();
        for (position, event) in (undo.to..).zip(shared) {
            let event = event.and_then(|event| self.replay.take(&event).map(|()| event));
            lines.extend(event.map_err(|flaw| flaw_error(position, &flaw))?.to_line());
        }
        Ok(Some(Rewound { undo, journal_bytes, lines }))
    }
}

fn old_rows(state: &State) -> OldRows {
    let rows = state.rows_before_changes().into_iter().filter(|(table, ..)| *table != Table::Undo);
    rows.map(|(table, key, row)| ((table as u8, key), row)).collect()
}
