//! Opening a project's ledger.

use std::path::Path;

use crate::{Ledger, Result, project::Project};

impl Ledger {
    /// Opens the ledger of the project that holds `directory`, waiting its turn for the lock and
    /// mending what a crash left. See [`Ledger::notices`] for what was mended.
    ///
    /// In write-through mode it also catches up with the database, and fails if it cannot.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Self::open_local(&Project::find(directory.as_ref())?)?.connected()
    }

    pub(crate) fn connected(mut self) -> Result<Self> {
        self.connect().map(|()| self)
    }

    /// Notes how this copy stands with its remote and, in write-through mode, catches up.
    pub(crate) fn connect(&mut self) -> Result<()> {
        self.attach_remote()?;
        // A damaged log serves no agent, and must open so that it can be mended.
        if self.require_undamaged().is_ok() { self.catch_up() } else { Ok(()) }
    }
}
