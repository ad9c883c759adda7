//! Keeps the ledger open between calls, but only while nobody else wants it.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

use crate::{ErrorKind, Ledger, Result, beliefs::RecallIndexes};

/// The longest that another command waits for an idle holder that is running.
const POLL: Duration = Duration::from_millis(5);

/// Others must copy sled to get past a holder that is suspended, so it is not kept for long.
const IDLE_LIMIT: Duration = Duration::from_secs(2);

/// So many waiting calls are a queue, and not a few that happened to meet.
const CROWD: usize = 4;

#[derive(Default)]
pub(super) struct Lease {
    /// How many of this process's calls wait for their turn.
    waiting: AtomicUsize,
    kept: Arc<Slot>,
    /// Closes the ledger when it is wanted. None if no thread could be started.
    watcher: OnceLock<Option<Thread>>,
    /// They take longer to read than the store takes to open, so they are kept when it is closed.
    indexes: Mutex<RecallIndexes>,
}

type Slot = Mutex<Option<Open>>;

/// The ledger, with what is valid only while it stays open.
pub(super) struct Open {
    pub indexes: RecallIndexes,
    pub ledger: Ledger,
    /// How many of the ledger's notices have been passed on.
    pub notices_told: usize,
    used_at: Instant,
}

impl Lease {
    /// Does `work` with the turn, one caller at a time. `open` is called unless the ledger is kept.
    pub fn with<T>(
        &self,
        open: impl FnOnce() -> Result<Ledger>,
        work: impl FnOnce(&mut Open) -> Result<T>,
    ) -> Result<T> {
        self.waiting.fetch_add(1, Relaxed);
        let mut slot = lock(&self.kept);
        self.waiting.fetch_sub(1, Relaxed);
        // Out of its slot meanwhile, so that a panic closes it.
        let mut open = match resume(slot.take())? {
            Some(kept) => kept,
            None => Open::new(open()?),
        };
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        open.indexes = std::mem::take(&mut *indexes).reopened(&open.ledger);
        let result = work(&mut open);
        *indexes = std::mem::take(&mut open.indexes);
        // Opening is what mends a store.
        let needs_mending = result.as_ref().is_err_and(|it| it.kind() == ErrorKind::Unavailable);
        if let Some(watcher) = self.watcher().filter(|_| !needs_mending && open.ledger.pause()) {
            *slot = Some(Open { used_at: Instant::now(), ..open });
            watcher.unpark();
        }
        result
    }

    pub fn is_crowded(&self) -> bool {
        self.waiting.load(Relaxed) >= CROWD
    }

    /// A mutex that is freed and taken again at once may never reach the calls that wait for it.
    pub fn give_way(&self) {
        if self.waiting.load(Relaxed) > 0 {
            thread::sleep(POLL);
        }
    }

    pub fn is_open(&self) -> bool {
        lock(&self.kept).is_some()
    }

    /// Waits for the call under way, and closes the ledger.
    pub fn close(&self) {
        lock(&self.kept).take();
    }

    fn watcher(&self) -> Option<&Thread> {
        let start = || {
            let watched = Arc::downgrade(&self.kept);
            Some(thread::Builder::new().spawn(move || watch(&watched)).ok()?.thread().clone())
        };
        self.watcher.get_or_init(start).as_ref()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // The watcher may hold the slot too, and would not outlive the process to close it.
        self.close();
        self.watcher.get().into_iter().flatten().for_each(Thread::unpark);
    }
}

impl Open {
    pub fn new(ledger: Ledger) -> Self {
        Self {
            indexes: RecallIndexes::of(&ledger),
            ledger,
            notices_told: 0,
            used_at: Instant::now(),
        }
    }
}

/// The kept ledger with the turn, unless others wait for it or have written to it.
fn resume(kept: Option<Open>) -> Result<Option<Open>> {
    let Some(mut open) = kept else { return Ok(None) };
    if !open.ledger.resume()? || open.ledger.is_wanted() {
        return Ok(None);
    }
    open.ledger.catch_up().map(|()| Some(open))
}

fn watch(slot: &Weak<Slot>) {
    let check = |slot: Arc<Slot>| {
        let mut kept = lock(&slot);
        kept.take_if(|open| open.ledger.is_wanted() || open.used_at.elapsed() > IDLE_LIMIT);
        kept.is_some()
    };
    while let Some(is_kept) = slot.upgrade().map(check) {
        if is_kept { thread::sleep(POLL) } else { thread::park() }
    }
}

/// A panic leaves the slot empty, which is a sound state.
fn lock(slot: &Slot) -> MutexGuard<'_, Option<Open>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}
