//! `credence retract`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let state = session.agent()?.retract(&arguments.id, &arguments.reason)?;
    session.print(&state, super::describe_state)
}
