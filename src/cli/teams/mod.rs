//! Commands that share a ledger between machines.

mod clone;
mod join;
mod merge;
pub(super) mod people;
mod remote;
pub(super) mod repo;
mod report;
mod sync;

use std::{
    io::{self, IsTerminal},
    sync::atomic::Ordering::Relaxed,
};

pub(super) use report::describe_status;

use super::{Outcome, Session, passphrase};
use crate::{Error, Result, Signer, Synced, project, read_public_key};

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
    /// Name this checkout, where several repositories share the ledger
    #[command(subcommand)]
    Repo(repo::Command),
}

/// The flag of the commands whose work can be shared.
#[derive(clap::Args)]
pub(super) struct AllRepos {
    /// Make it hold in every repository of the ledger, and not in this one alone
    #[arg(long)]
    all_repos: bool,
}

impl AllRepos {
    /// Call it before the session's service is used.
    pub fn apply_to(&self, session: &Session) {
        session.all_repos.store(self.all_repos, Relaxed);
    }
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Remote(command) => remote::run(command, session),
        Command::Clone(arguments) => clone::run(arguments, session),
        Command::Sync(arguments) => sync::run(arguments, session),
        Command::Repo(command) => repo::run(command, session),
        Command::Merge(arguments) => merge::run(arguments, session),
    }
}

/// Runs `work` with a key for the merge that it may need: the one asked for, or else the agent's
/// and then the reviewer's. So a passphrase is asked for only when nothing else will do.
///
/// `work` is told whether there is another key, and gives none to be called again with it.
fn with_merge_key(
    session: &Session,
    mut work: impl FnMut(Option<&Signer>, bool) -> Result<Option<Synced>>,
) -> Result<Synced> {
    let (id, folder) = session.project()?.existing_store()?;
    let is_chosen = session.key.is_some() || session.reviewer;
    let first = if is_chosen { session.reviewer_key_path()? } else { folder.agent_key() };
    let signer = Signer::open(&first).ok();
    let second = match is_chosen {
        true if signer.is_some() => None,
        true => Some(read_public_key(&first).map(|_| first)?),
        false => project::recorded_reviewer_key(id),
    };
    let synced = match (work(signer.as_ref(), second.is_some())?, second) {
        (None, Some(key)) => work(Some(&passphrase::open_key(&key)?), false)?,
        (synced, _) => synced,
    };
    debug_assert!(synced.is_some(), "the last key gives a report or an error");
    Ok(synced.unwrap_or_default())
}

fn can_ask(session: &Session) -> bool {
    !session.json && io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn unanswered(cause: dialoguer::Error) -> Error {
    Error::input("usage", format!("no answer was read: {cause}"), "give the answer as a flag")
}
