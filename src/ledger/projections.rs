//! Keeps the replayed state in sled, and builds it anew from a log.

use std::{path::PathBuf, sync::Arc};

use bincode::{Decode, Encode};
use ledger_format::{Chain, Flaw, Hash, Head, Verified, merkle::Frontier};

use super::replay::Replay;
use crate::{
    Result,
    rules::{self, Backing, Pairs, State, Table},
    store::{Cache, Folder, Staging},
};

/// From this many rows on, speed is worth more than a transaction.
const BULK_ROWS: usize = 2_048;
/// A long replay goes to sled in steps of about this many events, which bounds its memory.
const COMMIT_INTERVAL: u64 = 4_096;

/// How much of the journal sled holds. It is absent in the middle of a long replay.
#[derive(Encode, Decode)]
pub(super) struct Tip {
    ledger: Hash,
    frontier: Frontier,
    pub journal_bytes: u64,
}

rules::stored_in! { Tip => Tip }

/// A store with another layout has no tip under this key, and so is rebuilt.
const TIP_KEY: &[u8] = &Table::LAYOUT.to_be_bytes();

/// A log that has been verified and projected, ready to replace the store's.
pub(super) struct Staged {
    staging: Staging,
    head: Head,
}

impl Replay {
    /// Continues from what sled holds. Also gives how many bytes of the journal that is.
    pub fn from_cache(cache: Arc<Cache>) -> Option<(Self, u64)> {
        let state = State::over(cache);
        let Tip { ledger, frontier, journal_bytes } = state.get(TIP_KEY)?;
        Some((Self::resume(state, Chain::resume(ledger, frontier)), journal_bytes))
    }

    /// Writes what has changed, and then the tip that vouches for it. The log must be whole, and `journal_bytes` long.
    pub fn commit(&mut self, cache: &Cache, journal_bytes: u64) -> Result<()> {
        let (ledger, frontier) = (self.ledger_id(), self.chain.frontier().clone());
        if self.state.changed_rows() >= BULK_ROWS {
            self.write_in_bulk(cache)?;
        }
        self.state.put(TIP_KEY, &Tip { ledger, frontier: frontier.clone(), journal_bytes });
        self.write_whole(cache)?;
        // sled now answers for these leaves and ids, so the chain can forget them.
        self.chain = Chain::resume(ledger, frontier);
        Ok(())
    }

    /// Goes back to what was last committed.
    pub fn abandon(&mut self) {
        let mut state = std::mem::take(&mut self.state);
        state.take_changes();
        let chain = state.get(TIP_KEY).map(|tip: Tip| Chain::resume(tip.ledger, tip.frontier));
        if chain.is_none() {
            state.mark_failed();
        }
        *self = Self::resume(state, chain.unwrap_or_default());
    }

    /// Takes in any number of events, handing each to `also`. The caller then commits.
    pub fn take_into(
        &mut self,
        cache: &Cache,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
        mut also: impl FnMut(&Verified) -> Result<()>,
    ) -> Result<()> {
        let mut committed = self.size();
        self.take_all(records, |replay, record| {
            if record.envelope().following == 0 && replay.size() >= committed + COMMIT_INTERVAL {
                committed = replay.size();
                replay.write_in_bulk(cache)?;
            }
            also(record)
        })
    }

    fn write_whole(&mut self, cache: &Cache) -> Result<()> {
        let changes = self.state.take_changes();
        let tables = changes.iter().enumerate();
        cache.commit(tables.flat_map(|(table, rows)| {
            rows.iter().map(move |(key, value)| (table, key.as_slice(), value.as_deref()))
        }))
    }

    /// The tip goes first, so a crash part-way leaves a sled that the next open rebuilds.
    fn write_in_bulk(&mut self, cache: &Cache) -> Result<()> {
        cache.commit([(Table::Tip as usize, TIP_KEY, None)].into_iter())?;
        let changes = self.state.take_changes();
        cache.write_loosely(
            changes
                .iter()
                .map(|rows| rows.iter().map(|(key, value)| (key.as_slice(), value.as_deref())))
                .collect(),
        )
    }
}

impl Staged {
    /// Builds a new journal and sled from `records`. A flaw in them leaves the store as it was.
    pub fn build(
        folder: &Folder,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    ) -> Result<Self> {
        let (mut staging, cache) = Staging::begin(folder, Table::NAMES)?;
        let cache = Arc::new(cache);
        let mut replay = Replay::resume(State::over(cache.clone()), Chain::default());
        replay.take_into(&cache, records, |record| staging.write(&record.to_line()))?;
        replay.commit(&cache, staging.journal_bytes())?;
        cache.flush()?;
        Ok(Self { staging, head: replay.head() })
    }

    /// The old sled must be closed. It goes to `old_sled`, if given.
    pub fn install(self, old_sled: Option<PathBuf>) -> Result<()> {
        self.staging.install(self.head, old_sled)
    }
}

impl Backing for Cache {
    fn get(&self, table: Table, key: &[u8]) -> Option<Vec<u8>> {
        Cache::get(self, table as usize, key)
    }

    fn scan(&self, table: Table, start: &[u8]) -> Pairs<'_> {
        Box::new(Cache::scan(self, table as usize, start))
    }

    fn has_failed(&self) -> bool {
        Cache::has_failed(self)
    }
}
