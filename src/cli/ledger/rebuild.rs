//! `credence rebuild`

use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// If the log is damaged beyond repair, set the rest aside and go on from its last good event
    #[arg(long)]
    accept_loss: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    // A store that needs this may be unable to catch up with a database first.
    let mut ledger = session.local_ledger()?;
    if arguments.accept_loss { ledger.rebuild_accepting_loss() } else { ledger.rebuild() }?;
    let rebuilt =
        json!({"ledger_id": ledger.id(), "events": ledger.size(), "notices": ledger.notices()});
    session.print(&rebuilt, |_| {
        format!("Replayed {} events: {}.", ledger.size(), ledger.notices().join("; "))
    })
}
