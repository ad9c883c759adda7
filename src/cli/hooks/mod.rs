//! The commands that connect an agent's client.

mod accept;
mod auto_memory;
mod hook;
mod run;
mod setup;

use clap::builder::PossibleValue;

use super::{Outcome, Session};
use crate::{Result, clients::Client};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Answer one call of a client's hook, read from standard input
    Hook(hook::Arguments),
    /// Add the hooks and the MCP server to a client's settings for this project
    Setup(setup::Arguments),
    /// Start a client, but only if the project passes a strict scan
    Run(run::Arguments),
    /// List your user-level files that are new, changed or flagged, and accept them for yourself
    Accept(accept::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Hook(arguments) => hook::run(arguments, session),
        Command::Setup(arguments) => setup::run(arguments, session),
        Command::Run(arguments) => run::run(arguments, session),
        Command::Accept(arguments) => accept::run(arguments, session),
    }
}

impl clap::ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.name());
        Some(match self {
            Self::Claude => value.help("Claude Code").alias("claude-code"),
            Self::Codex => value.help("Codex"),
            Self::Cursor => value.help("Cursor"),
            Self::Gemini => value.help("Gemini CLI").alias("gemini-cli"),
            Self::Copilot => value.help("GitHub Copilot CLI").alias("copilot-cli"),
        })
    }
}
