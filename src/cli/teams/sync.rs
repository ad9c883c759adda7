//! `credence sync`

use super::{clone, report, with_merge_key};
use crate::{
    Result, SyncOptions,
    cli::{Outcome, Session, output::warn},
    platform,
    remote::proposed_settings,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Use this remote instead of the accepted one; with no store here, clone it
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// Read and compare the whole remote, not only what is new
    #[arg(long)]
    full: bool,
    /// Go on from a remote that was rolled back or rewritten, and publish again what it lost
    #[arg(long)]
    accept_rewrite: bool,
    /// Move this node's unpublished events out of the log, to a file, instead of pushing them
    #[arg(long, conflicts_with = "remote")]
    discard_unpublished: bool,
    /// Cut bad lines off the remote, so that everyone can sync again
    #[arg(long)]
    mend: bool,
    /// Run as the background sync of --auto-sync
    #[arg(long, hide = true)]
    automatic: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (project, Arguments { remote, full, accept_rewrite, discard_unpublished, mend, automatic }) =
        (session.project()?, arguments);
    if automatic {
        // Away from the terminal, so that ssh asks nothing there, and the session's end does not cut it short.
        platform::leave_terminal();
        return session.service()?.sync_unattended().map(|_| Outcome::Done);
    }
    let has_store = project.ledger_id()?.is_some_and(|id| project.has_store(id));
    if let Some(url) = remote.clone().filter(|_| !has_store) {
        return clone::run(clone::Arguments::of(url), session);
    }
    let options = SyncOptions { remote, full, accept_rewrite, discard_unpublished, mend };
    let mut sync = session.service()?.start_sync(&options)?;
    let settings = sync.settings().clone();
    if let Some(proposed) =
        proposed_settings(&project).filter(|it| it.url != settings.url && options.remote.is_none())
    {
        warn(&format!(
            "`.credence/config.toml` now names the remote `{}`, which is not used until you accept it with `credence remote set`",
            proposed.url
        ));
    }
    let synced = with_merge_key(session, |signer, has_another_key| {
        session.service()?.finish_sync(&mut sync, signer, has_another_key)
    })?;
    report::warn_of_violations(&synced);
    session.print(&synced, |synced| report::describe_sync(synced, &settings))
}
