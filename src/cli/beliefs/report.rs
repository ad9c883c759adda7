//! `credence report`

use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The belief
    id: String,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_agent()?;
    let state = ledger.report(&signer, &arguments.id, &arguments.reason)?;
    session.print(&state, |state| {
        format!("Reported to the reviewers. {}", super::describe_state(state))
    })
}
