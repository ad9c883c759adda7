//! Opening a project's ledger.

use std::path::Path;

use crate::{Ledger, Result, project::Project};

impl Ledger {
    /// Opens the ledger of the project that holds `directory`, waiting its turn for the lock and
    /// mending what a crash left. See [`Ledger::notices`] for what was mended.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Self::open_local(&Project::find(directory.as_ref())?)
    }
}
