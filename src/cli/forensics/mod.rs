//! Commands that read history, and those that clean up after what they find.

mod log;
mod show;
mod why;
mod wording;

use super::{Outcome, Session};
use crate::{Ledger, Result, forensics::Lens, project::relative_path, read_public_key};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List events
    Log(log::Arguments),
    /// Show a belief and every event about it
    Show(show::Arguments),
    /// Show where a belief or file came from, and why agents are or are not given it
    Why(why::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Log(arguments) => log::run(arguments, session),
        Command::Show(arguments) => show::run(arguments, session),
        Command::Why(arguments) => why::run(arguments, session),
    }
}

/// Reads through the lens that `--key` calls for. The lock is gone before a pager can hold the output.
fn inspect<T>(session: &Session, read: impl FnOnce(&Ledger, &Lens) -> Result<T>) -> Result<T> {
    let ledger = session.ledger()?;
    let agent = if session.is_agent(&ledger)? { session.key.as_ref() } else { None };
    ledger.inspect(agent.map(read_public_key).transpose()?, |lens| read(&ledger, lens))
}

/// What was typed, respelled from the project's root if it names a file from the working folder.
fn from_root(ledger: &Ledger, typed: &str) -> String {
    let is_belief = || ledger.read(|view| view.find_belief(typed)).is_ok();
    let path = relative_path(ledger.root(), typed.as_ref()).filter(|_| !is_belief());
    path.unwrap_or_else(|| typed.to_owned())
}
