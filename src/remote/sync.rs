//! `sync`: which remote, and on what terms.

use super::{
    RemoteSettings, Synced, backend::Fetched, exchange::Exchange, link::Link, proposed_settings,
    resolve_url,
};
use crate::{Error, Ledger, Result, Signer, project::Project};

/// How to sync. The default is with the accepted remote, reading only what is new.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SyncOptions {
    /// Use this URL. Unless it is the accepted one, it is sent public text only.
    pub remote: Option<String>,
    /// Read and compare the whole remote.
    pub full: bool,
    /// Go on from a remote that was rolled back or rewritten, and publish again what it lost.
    pub accept_rewrite: bool,
    /// Move this node's unpublished events out of the log, to a file, instead of pushing them.
    /// The signer's own quarantines, demotions, revocations and erasures are signed again.
    pub discard_unpublished: bool,
    /// Cut lines that are no part of the ledger off the remote, with all that follows them.
    pub mend: bool,
}

/// A sync whose first read was made before the store was opened.
pub(crate) struct StartedSync {
    exchange: Exchange,
    fetched: Option<Fetched>,
}

impl Ledger {
    /// Pulls what the remote has, and pushes what it lacks. If both have new events, `signer` signs
    /// a merge; any enrolled key will do.
    ///
    /// Other processes have the store while this waits for the remote, except in write-through mode.
    pub fn sync(&mut self, signer: Option<&Signer>, options: &SyncOptions) -> Result<Synced> {
        self.without_write_through(|ledger| {
            exchange(&Project::find(ledger.root())?, options)?.run(ledger, signer, None)
        })
    }
}

impl StartedSync {
    pub fn new(project: &Project, options: &SyncOptions) -> Result<Self> {
        let mut exchange = exchange(project, options)?;
        Ok(Self { fetched: Some(exchange.read_ahead()?), exchange })
    }

    pub fn settings(&self) -> &RemoteSettings {
        &self.exchange.settings
    }

    /// Signs with `signer`. Gives none if it takes a person's key, and the caller `has_another_key`
    /// to call again with. `ledger` must not be writing through.
    pub fn finish(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        has_another_key: bool,
    ) -> Result<Option<Synced>> {
        self.exchange.has_another_key = has_another_key;
        match self.exchange.run(ledger, signer, self.fetched.take()) {
            Err(_) if has_another_key && self.exchange.needs_another_key => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

fn exchange(project: &Project, options: &SyncOptions) -> Result<Exchange> {
    let (id, folder) = project.existing_store()?;
    let url =
        options.remote.as_ref().map(|typed| resolve_url(typed, project.root())).transpose()?;
    let settings = match (url, Link::read(&folder)?.accepted) {
        (Some(url), accepted) => {
            accepted.filter(|it| it.url == url).unwrap_or_else(|| RemoteSettings::new(url))
        }
        (None, accepted) => accepted.ok_or_else(|| no_remote(project))?,
    };
    Exchange::new(id, project.root(), &folder, settings, options.clone())
}

fn no_remote(project: &Project) -> Error {
    let hint = match proposed_settings(project) {
        Some(proposed) => format!(
            "`.credence/config.toml` proposes `{}`; if that is your team's, accept it with `credence remote set URL`",
            proposed.url
        ),
        None => "choose one with `credence remote set URL`".to_owned(),
    };
    Error::input("no-remote", "no remote has been set on this machine", hint)
}
