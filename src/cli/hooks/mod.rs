//! The commands that connect an agent's client.

mod setup;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add the hooks and the MCP server to a client's settings for this project
    Setup(setup::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Setup(arguments) => setup::run(arguments, session),
    }
}
