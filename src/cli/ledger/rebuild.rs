//! `credence rebuild`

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
    session.print(&session.auditor()?.rebuild(arguments.accept_loss)?, |rebuilt| {
        format!("Replayed {} events: {}.", rebuilt.events, rebuilt.notices.join("; "))
    })
}
