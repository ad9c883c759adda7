//! `credence dismiss`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_reviewer()?;
    let state = ledger.dismiss_reports(&signer, &arguments.id, &arguments.reason)?;
    session.print(&state, |state| format!("No report is open. {}", super::describe_state(state)))
}
