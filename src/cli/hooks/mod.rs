//! The commands that connect an agent's client.

mod hook;
mod setup;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Answer one call of a client's hook, read from standard input
    Hook(hook::Arguments),
    /// Add the hooks and the MCP server to a client's settings for this project
    Setup(setup::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Hook(arguments) => hook::run(arguments, session),
        Command::Setup(arguments) => setup::run(arguments, session),
    }
}
