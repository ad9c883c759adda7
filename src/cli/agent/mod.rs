//! Commands of the daily loop between agents and reviewers.

mod mcp;
mod probe;
mod recall;
mod review;
mod sweep;

use super::{Outcome, Session};
use crate::{
    Error, Ledger, Result, Role, Signer,
    beliefs::{how_to_make_key, require_role},
    read_public_key,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read beliefs through the gate
    Recall(recall::Arguments),
    /// Go through the files, beliefs, reports and conflicts that wait for a reviewer
    Review(review::Arguments),
    /// Serve an agent over the Model Context Protocol, on standard input and output
    Mcp(mcp::Arguments),
    /// Mark beliefs stale or expired when their sources change or they age
    Sweep(sweep::Arguments),
    /// Run the checks that signed policy binds to beliefs, and log the results
    Probe(probe::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Recall(arguments) => recall::run(arguments, session),
        Command::Review(arguments) => review::run(&arguments, session),
        Command::Mcp(arguments) => mcp::run(arguments, session),
        Command::Sweep(arguments) => sweep::run(&arguments, session),
        Command::Probe(arguments) => probe::run(&arguments, session),
    }
}

/// The ledger, and `--key` or else the user's own key if it holds `role`.
fn with_role(session: &Session, role: Role) -> Result<(Ledger, Signer)> {
    let ledger = session.ledger()?;
    let own_key_will_do = || {
        let key = read_public_key(session.reviewer_key_path()?)?;
        ledger.read(|view| require_role(view, &key, role))
    };
    if session.key.is_none() && own_key_will_do().is_err() {
        let message = format!("this needs a key with the role `{role}`");
        return Err(Error::input("no-key", message, how_to_make_key(role)));
    }
    drop(ledger);
    session.as_reviewer()
}
