//! Commands that read history, and those that clean up after what they find.

mod acknowledge;
mod diff;
mod erase;
mod labels;
mod log;
mod prove;
mod replay;
mod show;
mod timeline;
mod trace;
mod why;
mod wording;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List events
    Log(log::Arguments),
    /// Show a belief and every event about it
    Show(show::Arguments),
    /// Show where a belief or file came from, and why agents are or are not given it
    Why(why::Arguments),
    /// List the trust labels of context files, now or in the past
    Labels(labels::Arguments),
    /// Show what was believed at a position or time
    Replay(replay::Arguments),
    /// Show what changed between two positions or times
    Diff(diff::Arguments),
    /// Follow a file, URL, belief, key or session to all that it led to, and contain that
    Trace(trace::Arguments),
    /// Write the whole history as one HTML page
    Timeline(timeline::Arguments),
    /// Remove the text of a belief or an event for good (owner)
    Erase(erase::Arguments),
    /// Accept that a violation stays in history (owner)
    Acknowledge(acknowledge::Arguments),
    /// Make or check a Merkle proof against a checkpoint
    #[command(subcommand)]
    Prove(prove::Command),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Log(arguments) => log::run(arguments, session),
        Command::Show(arguments) => show::run(arguments, session),
        Command::Why(arguments) => why::run(arguments, session),
        Command::Labels(arguments) => labels::run(arguments, session),
        Command::Replay(arguments) => replay::run(arguments, session),
        Command::Diff(arguments) => diff::run(arguments, session),
        Command::Trace(arguments) => trace::run(arguments, session),
        Command::Timeline(arguments) => timeline::run(arguments, session),
        Command::Erase(arguments) => erase::run(arguments, session),
        Command::Acknowledge(arguments) => acknowledge::run(arguments, session),
        Command::Prove(command) => prove::run(command, session),
    }
}
