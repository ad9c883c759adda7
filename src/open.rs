//! Opening a project's ledger.

use std::path::Path;

use crate::{Ledger, Result, project::Project, remote::WriteThrough};

impl Ledger {
    /// Opens the ledger of the project that holds `directory`, waiting its turn for the lock and
    /// mending what a crash left. See [`Ledger::notices`] for what was mended.
    ///
    /// In write-through mode it also catches up with the database, and fails if it cannot.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        let project = Project::find(directory.as_ref())?;
        Self::open_connected(&project, || Self::open_local(&project))
    }

    /// As `open` and then [`Ledger::connect`], but a database is read before the store is taken.
    pub(crate) fn open_connected(
        project: &Project,
        open: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let (started, mut ledger) = (WriteThrough::start(project)?, open()?);
        ledger.connect(started).map(|()| ledger)
    }

    /// Notes how this copy stands with its remote and, in write-through mode, catches up.
    pub(crate) fn connect(&mut self, started: Option<WriteThrough>) -> Result<()> {
        self.attach_remote(started)?;
        // A damaged log serves no agent, and must open so that it can be mended.
        if self.require_undamaged().is_ok() { self.catch_up() } else { Ok(()) }
    }
}
