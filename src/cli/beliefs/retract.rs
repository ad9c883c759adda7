//! `credence retract`

use super::BeliefAndReason;
use crate::{
    Result,
    cli::{Outcome, Session},
};

pub(super) fn run(arguments: BeliefAndReason, session: &Session) -> Result<Outcome> {
    let state = session.agent()?.retract(&arguments.id, &arguments.reason).map_err(|error| {
        if error.code() != "authority" || session.key.is_some() || session.reviewer {
            return error;
        }
        let hint = "an agent can `credence report` the belief; a reviewer adds --reviewer";
        error.reworded(str::to_owned, hint)
    })?;
    session.print(&state, super::describe_state)
}
