//! Commands that read history.

mod log;
mod show;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List events
    Log(log::Arguments),
    /// Show a belief and every event about it
    Show(show::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Log(arguments) => log::run(arguments, session),
        Command::Show(arguments) => show::run(arguments, session),
    }
}
