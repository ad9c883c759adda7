//! Commands of the daily loop between agents and reviewers.

#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "search")]
mod model;
mod probe;
mod recall;
#[cfg(feature = "serve")]
pub(super) mod serve;
mod sweep;
#[cfg(feature = "serve")]
mod token;

use super::{Outcome, Session, review};
use crate::{Error, Result, Role, beliefs::how_to_make_key, read_public_key, service::Reviewer};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read beliefs through the gate
    Recall(recall::Arguments),
    /// Install the model that lets recall match by meaning, and index with it
    #[cfg(feature = "search")]
    #[command(subcommand)]
    Model(model::Command),
    /// Go through the files, beliefs, reports and conflicts that wait for a reviewer
    Review(review::Arguments),
    /// Serve an agent over the Model Context Protocol, on standard input and output
    #[cfg(feature = "mcp")]
    Mcp(mcp::Arguments),
    /// Serve the review app to browsers, and the API and MCP to agents, over HTTP
    #[cfg(feature = "serve")]
    Serve(serve::Arguments),
    /// Make, list and revoke the tokens with which agents use `serve`
    #[cfg(feature = "serve")]
    #[command(subcommand)]
    Token(token::Command),
    /// Mark beliefs stale or expired when their sources change or they age
    Sweep(sweep::Arguments),
    /// Run the checks that signed policy binds to beliefs, and log the results
    Probe(probe::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Recall(arguments) => recall::run(arguments, session),
        #[cfg(feature = "search")]
        Command::Model(command) => model::run(&command, session),
        Command::Review(arguments) => review::run(&arguments, session),
        #[cfg(feature = "mcp")]
        Command::Mcp(arguments) => mcp::run(arguments, session),
        #[cfg(feature = "serve")]
        Command::Serve(arguments) => serve::run(arguments, session),
        #[cfg(feature = "serve")]
        Command::Token(command) => token::run(command, session),
        Command::Sweep(arguments) => sweep::run(&arguments, session),
        Command::Probe(arguments) => probe::run(&arguments, session),
    }
}

/// The handle of `--key`, or else of the user's own key if it holds `role`.
fn with_role(session: &Session, role: Role) -> Result<Reviewer> {
    let service = session.service()?;
    service.ledger_id()?;
    let own_key_will_do =
        || service.require_role(&read_public_key(session.reviewer_key_path()?)?, role);
    if session.key.is_none() && own_key_will_do().is_err() {
        let message = format!("this needs a key with the role `{role}`");
        return Err(Error::input("no-key", message, how_to_make_key(role)));
    }
    session.reviewer()
}
