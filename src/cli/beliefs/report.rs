//! `credence report`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let state = session.agent()?.report(&arguments.id, &arguments.reason)?;
    session.print(&state, |state| {
        format!("Reported to the reviewers. {}", super::describe_state(state))
    })
}
