//! `credence report`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_agent()?;
    let state = ledger.report(&signer, &arguments.id, &arguments.reason)?;
    session.print(&state, |state| {
        format!("Reported to the reviewers. {}", super::describe_state(state))
    })
}
