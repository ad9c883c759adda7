//! Choosing a remote, and saying how this node stands with it.

use ledger_format::{Sensitivity, Truth};
use serde::Serialize;

use super::{
    RemoteSettings, SyncOptions,
    address::Address,
    automatic,
    exchange::Exchange,
    link::{self, Link},
    resolve_url,
    write_through::WriteThrough,
};
use crate::{
    Error, Ledger, Result, Timestamp,
    project::Project,
    rules::{Belief, Claim},
    store::Folder,
    time,
};

/// How this node stands with its remote, as far as it knows without asking.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RemoteStatus {
    /// What the user has accepted on this machine.
    pub remote: Option<RemoteSettings>,
    /// What `config.toml` names, if that differs. It has no effect.
    pub proposed_remote: Option<RemoteSettings>,
    /// Why the remote in `config.toml` cannot be used, if it cannot.
    pub proposal_error: Option<String>,
    /// The events that the remote is not known to have.
    pub unpublished: u64,
    /// The remote's events that the last sync saw and could not take in.
    pub unpulled: u64,
    /// The pieces of text of published events that stay on this machine for their sensitivity.
    pub withheld: u64,
    /// When the remote's head was last noted, in RFC 3339.
    pub last_sync: Option<String>,
    /// Why the last automatic sync failed, unless a sync has got through since.
    pub sync_failure: Option<String>,
}

impl Ledger {
    /// Accepts a remote for this machine, and proposes it to the team in `config.toml`.
    ///
    /// It makes no connection, unless write-through is asked for: that begins only after a sync.
    pub fn set_remote(&mut self, settings: &RemoteSettings) -> Result<()> {
        let (project, settings) = (Project::find(self.root())?, checked(settings, self.root())?);
        self.without_write_through(|ledger| {
            let folder = ledger.store_folder()?;
            if settings.write_through {
                let mut exchange = Exchange::new(
                    ledger.id(),
                    ledger.root(),
                    &folder,
                    settings.clone(),
                    SyncOptions::default(),
                )?;
                exchange.run(ledger, ledger.agent_signer().as_ref(), None)?;
            }
            link::propose(&project, Some(&settings))?;
            let mut link = Link::read(&folder)?;
            if link.seen.as_ref().is_some_and(|seen| seen.shared_up_to != Some(settings.up_to)) {
                link.doubt_shared_text();
            }
            // It counted the events of another remote.
            if link.accepted.as_ref().is_none_or(|earlier| earlier.url != settings.url) {
                link.unpulled = 0;
            }
            Link { accepted: Some(settings), ..link }.write(&folder)
        })
    }

    /// Stops using the remote, and takes it out of `config.toml`. The published head is remembered.
    pub fn unset_remote(&mut self) -> Result<()> {
        self.without_write_through(|ledger| {
            let folder = ledger.store_folder()?;
            link::propose(&Project::find(ledger.root())?, None)?;
            Link { accepted: None, unpulled: 0, ..Link::read(&folder)? }.write(&folder)
        })
    }

    /// Says what is unpublished, and when this node last synced. It makes no connection.
    pub fn remote_status(&self) -> Result<RemoteStatus> {
        let link = Link::read(&self.store_folder()?)?;
        let seen = link
            .accepted
            .as_ref()
            .map_or(link.seen.as_ref(), |accepted| link.seen_at(&accepted.url));
        let proposal = link::proposal(&Project::find(self.root())?).transpose();
        let (proposal_error, proposed) = (proposal.clone().err(), proposal.ok().flatten());
        Ok(RemoteStatus {
            proposed_remote: proposed.filter(|proposed| Some(proposed) != link.accepted.as_ref()),
            proposal_error,
            unpublished: self.size().saturating_sub(seen.map_or(0, |seen| seen.mark.events)),
            unpulled: link.unpulled,
            withheld: seen
                .filter(|seen| seen.shared_up_to.is_some())
                .map_or(0, |seen| seen.withheld),
            last_sync: seen.map(|seen| time::format(Timestamp(seen.time))),
            sync_failure: automatic::last_failure(&self.store_folder()?)
                .filter(|_| link.accepted.is_some()),
            remote: link.accepted,
        })
    }

    /// For a ledger that is being opened: turns write-through on, or says if it is known to be behind.
    pub(crate) fn attach_remote(&mut self, started: Option<WriteThrough>) -> Result<()> {
        let link = Link::read(&self.store_folder()?)?;
        if link.unpulled > 0 && !link.writes_through() {
            self.add_notice(behind_notice(link.unpulled));
        }
        let Some(started) = started.filter(|started| started.goes_by(&link)) else {
            return self.attach_write_through();
        };
        self.set_upstream(Some(Box::new(started)));
        Ok(())
    }

    /// Says so, if some supported belief reached this copy without its text, so that no query finds it.
    pub(crate) fn missing_text_notice(&self) -> Result<Option<String>> {
        let link = self.folder().map(Link::read).transpose()?;
        if link.is_none_or(|link| link.seen.is_none()) {
            return Ok(None);
        }
        let level = self.read(|view| {
            let supported = view.rows::<Belief>().filter(|it| it.truth == Truth::Supported);
            let claims = supported.filter(|it| !view.is_erased(it.claim));
            let mut claims = claims.filter_map(|belief| view.claim(belief.claim));
            let is_ordinary = |claim: &Claim| claim.sensitivity <= Sensitivity::Internal;
            Ok(claims.find(|claim| is_ordinary(claim) && view.statement(claim).is_none()))
        })?;
        Ok(level.map(|Claim { sensitivity, .. }| {
            format!(
                "the text of some beliefs stayed on their authors' machines, so it cannot be found here; they share it with `credence remote set URL --up-to {sensitivity}` and `credence sync`"
            )
        }))
    }

    /// As [`RemoteStatus::unpulled`].
    pub(crate) fn unpulled(&self) -> Result<u64> {
        self.folder().map_or(Ok(0), |folder| Ok(Link::read(folder)?.unpulled))
    }

    pub(super) fn store_folder(&self) -> Result<Folder> {
        self.folder().cloned().ok_or_else(|| {
            Error::input(
                "no-store",
                "an export has no remote",
                "set the ledger up with `credence restore FILE`",
            )
        })
    }

    /// The project's agent key, which can sign a merge if it is enrolled.
    pub(crate) fn agent_signer(&self) -> Option<crate::Signer> {
        crate::Signer::open(self.agent_key_path()?).ok()
    }
}

/// Whether a read must open the ledger, to ask a database or to warn that it is behind. In doubt, it must.
pub(crate) fn may_be_behind(project: &Project) -> bool {
    let link = project.existing_store().and_then(|(_, folder)| Link::read(&folder));
    link.map_or(true, |link| link.writes_through() || link.unpulled > 0)
}

pub(crate) fn behind_notice(unpulled: u64) -> String {
    format!(
        "this copy is not current: the last sync could not take in {unpulled} of the remote's events, which may hold a quarantine; run `credence sync` again"
    )
}

/// The settings with their URL resolved, if they can be used.
pub(super) fn checked(
    settings: &RemoteSettings,
    project: &std::path::Path,
) -> Result<RemoteSettings> {
    let url = resolve_url(&settings.url, project)?;
    if settings.write_through && matches!(Address::parse(&url)?, Address::Git(_)) {
        let message = "write-through needs a PostgreSQL remote";
        return Err(Error::input(
            "bad-remote",
            message,
            "with git, run `credence sync` after writing",
        ));
    }
    Ok(RemoteSettings { url, ..settings.clone() })
}
