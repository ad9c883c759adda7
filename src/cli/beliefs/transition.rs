//! `credence transition`

use crate::{
    Axis, Error, Result, Status,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The belief
    id: String,
    /// truth, retrieval, security or freshness
    axis: Axis,
    /// The new state on that axis
    state: String,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let to = Status::parse(arguments.axis, &arguments.state).map_err(|cause| {
        Error::input("usage", cause, format!("name a state of the axis {}", arguments.axis))
    })?;
    session.print(
        &session.reviewer()?.transition(&arguments.id, to, &arguments.reason)?,
        super::describe_state,
    )
}
