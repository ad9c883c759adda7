//! `credence adopt`

use crate::{
    Result, Retrieval, Truth,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The claim
    id: String,
    /// Anything but the default is judged as a transition
    #[arg(long, default_value = "unverified")]
    truth: Truth,
    /// Anything but the default is judged as a transition
    #[arg(long, default_value = "restricted")]
    retrieval: Retrieval,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    session.print(
        &session.agent()?.adopt(&arguments.id, arguments.truth, arguments.retrieval)?,
        super::remember::describe,
    )
}
