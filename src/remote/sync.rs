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
    pub discard_unpublished: bool,
}

/// A sync whose first read was made without the store's lock, so that a slow remote holds up no agent.
pub(crate) struct Prefetched {
    exchange: Exchange,
    /// The link that the read went by.
    link: Link,
    fetched: Fetched,
    project: Project,
    options: SyncOptions,
}

impl Ledger {
    /// Pulls what the remote has, and pushes what it lacks. If both have new events, `signer` signs
    /// a merge; any enrolled key will do.
    pub fn sync(&mut self, signer: Option<&Signer>, options: &SyncOptions) -> Result<Synced> {
        self.without_write_through(|ledger| {
            exchange(&Project::find(ledger.root())?, options)?.run(ledger, signer, None)
        })
    }
}

impl Prefetched {
    pub fn new(project: Project, options: SyncOptions) -> Result<Self> {
        let mut exchange = exchange(&project, &options)?;
        let since = exchange.resumable().map(|seen| seen.mark.clone()).unwrap_or_default();
        let fetched = exchange.remote.read(&since)?;
        Ok(Self { link: exchange.link.clone(), exchange, fetched, project, options })
    }

    pub fn settings(&self) -> &RemoteSettings {
        &self.exchange.settings
    }

    /// `ledger` must not be writing through.
    pub fn finish(mut self, ledger: &mut Ledger, signer: Option<&Signer>) -> Result<Synced> {
        // If another process has synced meanwhile, our read would look like a rollback.
        if link_for(&self.project, &self.options)? != self.link {
            return ledger.sync(signer, &self.options);
        }
        self.exchange.run(ledger, signer, Some(self.fetched))
    }
}

fn exchange(project: &Project, options: &SyncOptions) -> Result<Exchange> {
    let ((id, folder), link) = (project.existing_store()?, link_for(project, options)?);
    let url =
        options.remote.as_ref().map(|typed| resolve_url(typed, project.root())).transpose()?;
    let settings = match (url, link.accepted.clone()) {
        (Some(url), accepted) => {
            accepted.filter(|it| it.url == url).unwrap_or_else(|| RemoteSettings::new(url))
        }
        (None, accepted) => accepted.ok_or_else(|| no_remote(project))?,
    };
    let is_aside = link.accepted.as_ref().is_some_and(|accepted| accepted.url != settings.url);
    let mut exchange = Exchange {
        link,
        discards: options.discard_unpublished,
        ..Exchange::new(id, project.root(), &folder, settings)?
    };
    exchange.folder.take_if(|_| is_aside);
    Ok(exchange)
}

fn link_for(project: &Project, options: &SyncOptions) -> Result<Link> {
    let mut link = Link::read(&project.existing_store()?.1)?;
    link.seen.take_if(|_| options.accept_rewrite);
    if options.full {
        link.doubt_shared_text();
    }
    Ok(link)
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
