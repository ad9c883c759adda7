//! The commands of the context gate.

mod baseline;
mod doctor;
pub(super) mod render;
pub(super) mod scan;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List what agents load from this project, what it costs, and whether a reviewer signed it
    Scan(scan::Arguments),
    /// Approve, retire or revoke versions of context files
    #[command(subcommand)]
    Baseline(baseline::Command),
    /// Check the context, the store, your key, the owners and the hooks
    Doctor(doctor::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Scan(arguments) => scan::run(arguments, session),
        Command::Baseline(command) => baseline::run(command, session),
        Command::Doctor(arguments) => doctor::run(arguments, session),
    }
}

/// A budget as people type it, with or without separators.
fn parse_budget(typed: &str) -> Result<u64, &'static str> {
    let tokens = typed.replace([',', '_'], "").parse().ok().filter(|&tokens| tokens > 0);
    tokens.ok_or("give a whole number of tokens, such as 200000")
}
