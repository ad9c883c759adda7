//! Keeps the ledger open between calls, but only while nobody else wants it.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, Weak},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use ledger_format::Hash;

use crate::{Error, ErrorKind, Ledger, Pins, Result, beliefs::RecallIndexes};

/// The longest that another command waits for an idle server.
const POLL: Duration = Duration::from_millis(5);

/// Short, because a client that is suspended with Ctrl-Z takes its server along, lock and all.
const IDLE_LIMIT: Duration = Duration::from_secs(2);

pub(super) struct Keeper {
    root: PathBuf,
    ledger_id: Hash,
    held: Arc<Slot>,
    watcher: Thread,
}

type Slot = Mutex<Option<Held>>;

struct Held {
    // Closed first: whoever takes the ledger next may delete the indexes.
    indexes: RecallIndexes,
    ledger: Ledger,
    used_at: Instant,
}

impl Keeper {
    pub fn new(root: PathBuf, ledger_id: Hash) -> Result<Self> {
        let held = Arc::default();
        let watched = Arc::downgrade(&held);
        let watcher = thread::Builder::new().spawn(move || watch(&watched));
        let watcher = watcher.map_err(|cause| Error::io("watch", &root, cause))?.thread().clone();
        Ok(Self { root, ledger_id, held, watcher })
    }

    /// Does `work` on the open ledger, one caller at a time.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Ledger, &mut RecallIndexes) -> Result<T>,
    ) -> Result<T> {
        let mut slot = lock(&self.held);
        // Out of its slot meanwhile, so that a panic closes it.
        let kept = slot.take().filter(|held| !held.ledger.is_wanted());
        let mut held = match kept {
            Some(mut held) => held.ledger.catch_up().map(|()| held)?,
            None => self.open()?,
        };
        let result = work(&mut held.ledger, &mut held.indexes);
        // Opening is what mends a store.
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unavailable) {
            *slot = Some(Held { used_at: Instant::now(), ..held });
            self.watcher.unpark();
        }
        result
    }

    /// Waits for the call under way, and closes the ledger.
    pub fn let_go(&self) {
        lock(&self.held).take();
    }

    fn open(&self) -> Result<Held> {
        let ledger = Ledger::open(&self.root)?;
        // The project's settings name the ledger, and an agent can edit those.
        Pins { ledger_id: Some(self.ledger_id), ..Pins::default() }.check_ledger(ledger.id())?;
        ledger.notices().iter().for_each(|notice| tracing::warn!("{notice}"));
        ledger.require_undamaged()?;
        Ok(Held { indexes: RecallIndexes::of(&ledger), ledger, used_at: Instant::now() })
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.watcher.unpark();
    }
}

fn watch(slot: &Weak<Slot>) {
    let check = |slot: Arc<Slot>| {
        let mut held = lock(&slot);
        held.take_if(|held| held.ledger.is_wanted() || held.used_at.elapsed() > IDLE_LIMIT);
        held.is_some()
    };
    while let Some(is_held) = slot.upgrade().map(check) {
        if is_held { thread::sleep(POLL) } else { thread::park() }
    }
}

/// A panic leaves the slot empty, which is a sound state.
fn lock(slot: &Slot) -> MutexGuard<'_, Option<Held>> {
    slot.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
