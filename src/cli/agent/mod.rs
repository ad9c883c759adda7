//! Commands of the daily loop between agents and reviewers.

mod recall;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read beliefs through the gate
    Recall(recall::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Recall(arguments) => recall::run(arguments, session),
    }
}
