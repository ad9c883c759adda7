//! `credence retract`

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
    session
        .print(&ledger.retract(&signer, &arguments.id, &arguments.reason)?, super::describe_state)
}
