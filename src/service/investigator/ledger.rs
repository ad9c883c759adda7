//! The ledger as a whole: its audit, its keys and policy, and copies of it.

use std::path::Path;

use ledger_format::Sensitivity;

use super::Investigator;
use crate::remote::WriteThrough;
use crate::service::IDLE_GRACE;
use crate::{
    Audit, DetachedSignature, Exported, KeyInfo, LedgerStatus, RemoteStatus, Result, Sweep,
    Upgraded,
    admin::{PolicyFile, ProposedPolicy},
};

/// What a rebuild did.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Rebuilt {
    pub ledger_id: ledger_format::Hash,
    pub events: u64,
    pub notices: Vec<String>,
}

impl Investigator {
    /// Audits the journal against the service's pins, and compares every projection with a fresh replay.
    pub fn verify(&self) -> Result<Audit> {
        self.service.with(|ledger| ledger.verify(self.service.pins()))
    }

    /// Writes the log to a file, without the text that is more sensitive than `up_to`.
    pub fn export(&self, path: impl AsRef<Path>, up_to: Sensitivity) -> Result<Exported> {
        self.past_the_gate("an export", |ledger| ledger.export(path, up_to))
    }

    /// Counts what the ledger holds, and says how it stands with its remote. A database that
    /// cannot be reached gives a notice, and what was last known.
    pub fn status(&self) -> Result<(LedgerStatus, RemoteStatus)> {
        self.service.close();
        let started = WriteThrough::start(self.service.project());
        let mut ledger = self.service.open_local(IDLE_GRACE)?;
        if let Err(error) = started.and_then(|started| ledger.connect(started)) {
            self.service.tell(&format!("{error}; this is what was last known"));
        }
        ledger.set_upstream(None);
        ledger.notices().iter().for_each(|notice| self.service.tell(notice));
        Ok((ledger.status()?, ledger.remote_status()?))
    }

    /// Every key that has been enrolled.
    pub fn keys(&self) -> Result<Vec<KeyInfo>> {
        self.service.with(|ledger| ledger.keys())
    }

    pub(crate) fn waiting_for_votes(&self) -> Result<Vec<crate::Tally>> {
        self.service.with(|ledger| ledger.read(|view| Ok(crate::Tally::all_waiting(view))))
    }

    /// An event's signature, as `ssh-keygen -Y verify` takes it.
    pub fn signature(&self, position: u64) -> Result<DetachedSignature> {
        self.past_the_gate("an event's signed form", |ledger| ledger.signature(position))
    }

    /// What a sweep would mark stale or expired.
    pub fn plan_sweep(&self) -> Result<Sweep> {
        let unswept =
            self.past_the_gate("a sweep", |ledger| ledger.read(crate::beliefs::Unswept::read))?;
        Ok(unswept.compare_with(self.service.root()))
    }

    /// What an upgrade would change.
    pub fn plan_upgrade(&self) -> Result<Upgraded> {
        self.service.with(|ledger| ledger.plan_upgrade())
    }

    /// The policy in force, or the one with this id that waits for votes.
    pub(crate) fn policy(&self, proposal: Option<&str>) -> Result<PolicyFile> {
        self.service
            .with(|it| proposal.map_or_else(|| it.policy_file(), |id| it.proposed_policy(id)))
    }

    pub(crate) fn proposed_policies(&self) -> Result<Vec<ProposedPolicy>> {
        self.service.with(|ledger| ledger.proposed_policies())
    }

    /// Recomputes every projection from the log, giving up a damaged end only if told to.
    pub(crate) fn rebuild(&self, accept_loss: bool) -> Result<Rebuilt> {
        self.service.with_local(|ledger| {
            if accept_loss { ledger.rebuild_accepting_loss() } else { ledger.rebuild() }?;
            let notices = ledger.take_notices();
            Ok(Rebuilt { ledger_id: ledger.id(), events: ledger.size(), notices })
        })
    }
}
