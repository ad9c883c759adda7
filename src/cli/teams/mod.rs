//! Commands that share a ledger between machines.

mod clone;
mod merge;
mod remote;
mod report;
mod sync;

pub(super) use report::describe_status;

use super::{Outcome, Session, passphrase};
use crate::{Result, Signer, Synced, project};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Choose the git repository or PostgreSQL database that orders the team's history
    #[command(subcommand)]
    Remote(remote::Command),
    /// Set a ledger up here from its remote
    Clone(clone::Arguments),
    /// Pull from the remote, merge if need be, and push
    Sync(sync::Arguments),
    /// Carry in the export of someone who works offline
    Merge(merge::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Remote(command) => remote::run(command, session),
        Command::Clone(arguments) => clone::run(arguments, session),
        Command::Sync(arguments) => sync::run(arguments, session),
        Command::Merge(arguments) => merge::run(arguments, session),
    }
}

/// Runs `work` with a key for the merge that it may need: the one asked for, or else the agent's
/// and then the reviewer's. So a passphrase is asked for only when nothing else will do.
fn with_merge_key(
    session: &Session,
    mut work: impl FnMut(Option<&Signer>) -> Result<Synced>,
) -> Result<Synced> {
    let (id, folder) = session.project()?.existing_store()?;
    let is_chosen = session.key.is_some() || session.reviewer;
    let first = if is_chosen { session.reviewer_key_path()? } else { folder.agent_key() };
    let signer = match Signer::open(&first) {
        Err(error) if is_chosen && error.code() != "passphrase-needed" => return Err(error),
        opened => opened.ok(),
    };
    let second = if is_chosen {
        signer.is_none().then_some(first)
    } else {
        project::recorded_reviewer_key(id)
    };
    match (work(signer.as_ref()), second) {
        (Err(error), Some(key)) if error.code() == "authority" => {
            work(Some(&passphrase::open_key(&key)?))
        }
        (outcome, _) => outcome,
    }
}
