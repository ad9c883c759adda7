//! `credence supersede`

use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The belief
    id: String,
    /// The belief that replaces it
    #[arg(long, value_name = "ID")]
    by: String,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    session.print(
        &session.reviewer()?.supersede(&arguments.id, &arguments.by, &arguments.reason)?,
        super::describe_state,
    )
}
