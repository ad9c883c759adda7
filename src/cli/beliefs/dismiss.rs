//! `credence dismiss`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let state = session.reviewer()?.dismiss_reports(&arguments.id, &arguments.reason)?;
    session.print(&state, |state| format!("No report is open. {}", super::describe_state(state)))
}
