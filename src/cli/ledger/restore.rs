//! `credence restore`

use std::path::PathBuf;

use serde_json::json;

use crate::{
    Ledger, Result,
    cli::{Outcome, Session, session::warn_of_notices},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The export
    file: PathBuf,
    /// Refuse an export that does not hold this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let ledger = Ledger::restore(
        ".",
        arguments.file,
        &session.pins(arguments.checkpoint.as_deref(), None)?,
    )?;
    warn_of_notices(&ledger);
    let status = ledger.status()?;
    if status.violations > 0 {
        crate::cli::output::warn(
            "this ledger holds events that broke a rule; they have no effect, and `credence verify` lists them",
        );
    }
    let restored = json!({"ledger_id": status.ledger_id, "events": status.events, "violations": status.violations, "paths": status.paths});
    session.print(&restored, |_| {
        format!("Restored {} events of ledger {}", status.events, status.ledger_id)
    })
}
