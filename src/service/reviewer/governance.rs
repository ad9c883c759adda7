//! An owner's decisions: keys, policy, erasure, and what stays in history.

use ledger_format::{Head, Role, Scope};

use super::Reviewer;
use crate::{Erasure, OfferedKey, Result, Revoked, Tally, Upgraded, forensics::Erased};

impl Reviewer {
    /// Enrols a key, or votes to. See [`crate::Ledger::enrol`].
    pub fn enrol(&self, key: impl Into<OfferedKey>, name: &str, roles: &[Role]) -> Result<Tally> {
        self.add_key(&crate::Enrolment::new(key, name, roles))
    }

    /// Revokes keys. See [`crate::Ledger::revoke`].
    pub fn revoke(&self, name_or_key: &str, since: Option<u64>, reason: &str) -> Result<Revoked> {
        self.write(|ledger, signer| ledger.revoke(signer, name_or_key, since, reason))
    }

    /// Votes for the policy in this TOML text. A notice names what it resets by leaving it out.
    pub fn set_policy(&self, toml: &str) -> Result<Tally> {
        self.write(|ledger, signer| {
            let resets = ledger.policy_resets(toml)?.join(", ");
            let tally = ledger.set_policy(signer, toml)?;
            if !resets.is_empty() {
                self.service.tell(&format!(
                    "the file leaves these out, so they go back to the default: {resets}"
                ));
            }
            Ok(tally)
        })
    }

    /// Votes for the newest format and rules. See [`crate::Ledger::upgrade`].
    pub fn upgrade(&self) -> Result<Upgraded> {
        self.write(|ledger, signer| ledger.upgrade(signer))
    }

    /// Removes the text of a belief or an event for good.
    pub fn erase(&self, target: &str, reason: &str) -> Result<Erasure> {
        self.erase_all(Erased::Named(target), reason)
    }

    /// Removes the text of every claim in a scope for good, such as all of one user's.
    pub fn erase_scope(&self, scope: &Scope, reason: &str) -> Result<Erasure> {
        self.erase_all(Erased::Scope(scope), reason)
    }

    fn erase_all(&self, erased: Erased, reason: &str) -> Result<Erasure> {
        let started = crate::remote::WriteThrough::start(self.service.project())?;
        self.service
            .with_local(|ledger| {
                ledger.connect(started)?;
                ledger.erase_all(self.signer()?, erased, reason)
            })
            .inspect(|_| self.publish())
    }

    /// Accepts that the violation at `position` stays in history. Gives the positions of those still open.
    pub fn acknowledge(&self, position: u64, reason: &str) -> Result<Vec<u64>> {
        self.write(|ledger, signer| ledger.acknowledge(signer, position, reason))
    }

    /// Signs the present head, as a note that others can pin.
    pub fn checkpoint(&self) -> Result<(Head, String)> {
        let checkpoint = self.write(|ledger, signer| {
            let checkpoint = ledger.checkpoint_for(signer)?;
            if ledger.remote_status().is_ok_and(|status| {
                status.remote.is_some_and(|it| !it.write_through) && status.unpublished > 0
            }) {
                self.service.tell("this head holds unpublished events, and a merge would move them; run `credence sync` before making a checkpoint to pin");
            }
            Ok(checkpoint)
        })?;
        Ok((checkpoint.head, self.signer()?.sign_checkpoint(&checkpoint)?))
    }
}
