//! Keeping a ledger open between calls, without keeping anyone else out.
//!
//! A paused ledger has sled open but not the turn. If its process is suspended then, others borrow
//! the turn: they read a copy of sled and append to the journal, which the ledger sees when it resumes.

use super::Ledger;
use crate::{Result, store::Lock};

impl Ledger {
    /// Gives up the turn. Nothing may be read or written until [`Ledger::resume`]. False if it
    /// cannot pause, and the caller must then close it.
    pub(crate) fn pause(&mut self) -> bool {
        // A borrower copies sled's files, so they must hold every write that has begun.
        let is_at_rest = self.store.as_mut().is_some_and(|(projector, _)| projector.rest().is_ok());
        // What the caller keeps beside the ledger is out of date if others have had the store.
        is_at_rest && !self.was_released && self.lock.as_mut().is_some_and(Lock::pause)
    }

    /// Takes the turn back. False if others wrote meanwhile: the caller must then open the ledger anew.
    pub(crate) fn resume(&mut self) -> Result<bool> {
        let Some((lock, (_, store))) = self.lock.as_mut().zip(self.store.as_mut()) else {
            return Ok(true);
        };
        if !lock.is_paused() {
            return Ok(true);
        }
        let resumed = lock.resume(self.patience);
        let is_current = resumed.is_ok() && store.is_current();
        if !is_current {
            store.forget_head();
        }
        resumed.map(|()| is_current).map_err(|cause| cause.into_error(&store.folder().0))
    }

    /// Fails if sled belongs to another process, since its files cannot then be replaced.
    pub(super) fn require_own_sled(&self) -> Result<()> {
        self.lock.as_ref().filter(|it| it.is_borrowed()).map_or(Ok(()), |it| Err(it.needs_sled()))
    }
}
