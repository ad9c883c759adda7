//! The global flags, and the project, ledger and keys that they select.

use std::path::PathBuf;

use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Session {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
}

impl Session {
    /// Applies `-C`, so that every relative path means what it would mean there.
    pub fn enter(&self) -> Result<()> {
        self.directory.as_ref().map_or(Ok(()), |directory| {
            std::env::set_current_dir(directory)
                .map_err(|cause| Error::unreadable(directory, cause))
        })
    }

    /// The project's root folder, with links resolved. Needs no ledger.
    pub fn root(&self) -> Result<PathBuf> {
        std::fs::canonicalize(".").map_err(|cause| Error::io("find", ".".as_ref(), cause))
    }
}
