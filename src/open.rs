//! Opening a project's ledger.

use std::path::Path;

use crate::{Ledger, Result, project::Project};

impl Ledger {
    /// Opens the ledger of the project that holds `directory`, waiting its turn for the lock and
    /// mending what a crash left. See [`Ledger::notices`] for what was mended.
    ///
    /// In write-through mode it also catches up with the database, and fails if it cannot.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        let mut ledger = Self::open_local(&Project::find(directory.as_ref())?)?;
        ledger.attach_remote()?;
        // A damaged log serves no agent, and must open so that it can be mended.
        if ledger.require_undamaged().is_ok() {
            ledger.catch_up()?;
        }
        Ok(ledger)
    }
}
