//! Keeps the replayed state in sled, and builds it anew from a log.

use std::{
    collections::HashSet,
    io,
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
};

use bincode::{Decode, Encode};
use ledger_format::{Chain, Flaw, Hash, Head, Verified, merkle::Frontier};

use super::{replay::Replay, rewind::record_undo};
use crate::{
    Result,
    rules::{self, Backing, Erased, Layer, Pairs, State, Table},
    store::{Cache, Folder, Staging},
};

/// Fewer rows than this wait in memory for more.
const PENDING_ROWS: usize = 512;
/// From this many rows on, a transaction would hold up the replay's reads for too long.
const BULK_ROWS: usize = 2_048;
/// Bulk work waits for this many, so that rows with scattered keys share the rewriting of a block.
const PENDING_BULK_ROWS: usize = 65_536;
/// A long replay settles after about this many events, which bounds its memory.
const STEP_EVENTS: u64 = 4_096;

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
    pub erased: HashSet<Vec<u8>>,
}

/// Writes a replay's settled rows to sled while the replay goes on. The journal has their events
/// already, so the cost of a crash is a catch-up, and nobody need wait for sled.
pub(super) struct Projector {
    cache: Arc<Cache>,
    writing: Option<JoinHandle<Result<()>>>,
}

/// A replay whose state is kept in sled.
pub(super) trait Projected: Sized {
    /// Continues from what sled holds. Also gives how many bytes of the journal that is.
    fn from_cache(cache: Arc<Cache>) -> Option<(Self, u64)>;

    /// Makes what has changed final. The log must be whole, and `journal_bytes` long.
    fn settle(&mut self, journal_bytes: u64);

    /// Goes back to what was last settled.
    fn abandon(&mut self);

    /// Takes in any number of events, handing each to `also`. The caller then settles.
    fn take_into(
        &mut self,
        projector: &mut Projector,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
        also: impl FnMut(&Verified) -> Result<()>,
    ) -> Result<()>;
}

impl Projected for Replay {
    fn from_cache(cache: Arc<Cache>) -> Option<(Self, u64)> {
        let state = State::over(cache);
        let Tip { ledger, frontier, journal_bytes } = state.get(TIP_KEY)?;
        Some((Self::resume(state, Chain::resume(ledger, frontier)), journal_bytes))
    }

    fn settle(&mut self, journal_bytes: u64) {
        let (ledger, frontier) = (self.ledger_id(), self.chain.frontier().clone());
        let before = self.state.get(TIP_KEY).map(|tip: Tip| tip.frontier.size());
        self.state.put(TIP_KEY, &Tip { ledger, frontier: frontier.clone(), journal_bytes });
        before.inspect(|before| record_undo(&mut self.state, *before, frontier.size()));
        self.state.settle();
        // The state now answers for these leaves and ids, so the chain can forget them.
        self.chain = Chain::resume(ledger, frontier);
    }

    fn abandon(&mut self) {
        let mut state = std::mem::take(&mut self.state);
        state.abandon();
        *self = resume_at_tip(state).0;
    }

    fn take_into(
        &mut self,
        projector: &mut Projector,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
        mut also: impl FnMut(&Verified) -> Result<()>,
    ) -> Result<()> {
        let mut settled = self.size();
        self.take_each(records, |replay, record| {
            if record.envelope().following == 0 && replay.size() >= settled + STEP_EVENTS {
                settled = replay.size();
                replay.state.remove::<Tip>(TIP_KEY);
                replay.state.settle();
                projector.keep_up(&mut replay.state)?;
            }
            also(record)
        })
    }
}

impl Projector {
    pub fn new(cache: Arc<Cache>) -> Self {
        Self { cache, writing: None }
    }

    /// Starts on the settled rows, if there are enough of them to be worth a thread.
    pub fn keep_up(&mut self, state: &mut State) -> Result<()> {
        if matches!(state.settled_rows(), ..PENDING_ROWS | BULK_ROWS..PENDING_BULK_ROWS) {
            return Ok(());
        }
        self.wait().and_then(|()| self.require_sound(state))?;
        let (cache, rows) = (self.cache.clone(), state.hand_over(self.cache.clone()));
        let started = thread::Builder::new().spawn(move || write(&cache, &rows));
        self.writing = Some(started.map_err(|cause| self.cache.failure(cause))?);
        Ok(())
    }

    /// Returns once sled has every settled row.
    pub fn finish(&mut self, state: &mut State) -> Result<()> {
        self.wait().and_then(|()| self.require_sound(state))?;
        write(&self.cache, &state.hand_over(self.cache.clone()))
    }

    /// Returns once sled's files hold every row that it has been given.
    pub fn rest(&mut self) -> Result<()> {
        match self.writing {
            Some(_) => self.wait().and_then(|()| self.cache.flush()),
            None => Ok(()),
        }
    }

    /// A new tip would vouch for rows that never arrived, or that rest on a failed read.
    fn require_sound(&self, state: &State) -> Result<()> {
        match state.has_failed() {
            true => Err(self.cache.failure(io::Error::other("an earlier use of it failed"))),
            false => Ok(()),
        }
    }

    fn wait(&mut self) -> Result<()> {
        let died = |_| Err(self.cache.failure(io::Error::other("its writer stopped")));
        self.writing.take().map_or(Ok(()), |writing| writing.join().unwrap_or_else(died))
    }
}

impl Drop for Projector {
    /// sled's files may be moved or sealed next. A failure has already marked the cache.
    fn drop(&mut self) {
        _ = self.wait();
    }
}

/// Continues from the tip in `state`. Also gives how many bytes of the journal that is.
pub(super) fn resume_at_tip(state: State) -> (Replay, u64) {
    let Some(Tip { ledger, frontier, journal_bytes }) = state.get(TIP_KEY) else {
        state.mark_failed();
        return (Replay::resume(state, Chain::default()), 0);
    };
    (Replay::resume(state, Chain::resume(ledger, frontier)), journal_bytes)
}

/// The ids of the events whose text is erased.
pub(super) fn erased_events(state: &State) -> HashSet<Vec<u8>> {
    state.scan::<Erased>(&[]).map(|(id, _)| id).collect()
}

/// A crash in here leaves sled as it was, or with all of `rows`, or with no tip.
fn write(cache: &Cache, rows: &Layer) -> Result<()> {
    let numbered = |table: Table| rows.of(table).map(move |(key, row)| (table as usize, key, row));
    if rows.len() < BULK_ROWS {
        return cache.commit(Table::ALL.iter().copied().flat_map(numbered));
    }
    cache.commit([(Table::Tip as usize, TIP_KEY, None)])?;
    let others = Table::ALL.iter().copied().filter(|table| *table != Table::Tip);
    cache.write_loosely(others.flat_map(numbered))?;
    cache.commit(numbered(Table::Tip))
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
        let mut projector = Projector::new(cache.clone());
        replay.take_into(&mut projector, records, |record| staging.write(&record.to_line()))?;
        replay.settle(staging.journal_bytes());
        projector.finish(&mut replay.state)?;
        let erased = erased_events(&replay.state);
        projector.require_sound(&replay.state)?;
        cache.flush()?;
        Ok(Self { staging, head: replay.head(), erased })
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
