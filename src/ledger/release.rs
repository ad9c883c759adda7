//! Letting go of the store for a while, and taking it again.

use super::Ledger;
use crate::Result;

impl Ledger {
    /// Lets other processes have the store during `work`, and then opens it again. The log may
    /// have changed in any way by then.
    pub(crate) fn while_released<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        if self.lock.is_none() {
            return Ok(work());
        }
        self.close();
        (self.lock, self.was_released) = (None, true);
        let outcome = work();
        self.load()?;
        self.require_undamaged().map(|()| outcome)
    }

    /// As [`Ledger::while_released`], for a ledger that may be in write-through mode.
    pub(super) fn without_store<T>(&mut self, wait: impl FnOnce() -> T) -> Result<T> {
        // Write-through keeps a copy of what the store knows of the remote, which others may change.
        let reattach = self.upstream.take().map(|upstream| upstream.reattach());
        let outcome = self.while_released(wait)?;
        reattach.map_or(Ok(()), |reattach| reattach(self)).map(|()| outcome)
    }
}
