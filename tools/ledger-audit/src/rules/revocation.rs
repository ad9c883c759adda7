//! Revoking a key, and undoing what it vouched for.

use std::collections::BTreeSet;

use ledger_format::{EventId, PublicKey, Retrieval, Revoke, Role, Target, Truth};

use super::{Case, Ruling};
use crate::{
    event::{AUTHORITY, PRECONDITION},
    state::{Ballot, Demoted, Vouching},
};

impl Case<'_> {
    pub(super) fn revoke(&mut self, revoke: &Revoke) -> Ruling {
        self.needs(&[Role::Owner])?;
        let is_known = self.state.keys.contains_key(&revoke.key)
            || self.state.invited.contains_key(&revoke.key);
        PRECONDITION.race("the key named is neither enrolled nor invited").unless(is_known)?;
        self.state.barred.add(revoke.key);
        self.state.waiting_votes.remove(Ballot::Enrolment(revoke.key));

        let event = self.event;
        let start = revoke.since.map_or(event.fork, |since| since.min(event.fork));
        let mut withdrawn = self.vouchings_from(revoke.key, start);
        withdrawn.retain(|((_, at), _)| revoke.since.is_some() || !(event.has_seen)(*at));
        let mut revoked = BTreeSet::from([revoke.key]);
        while let Some((place, vouching)) = withdrawn.pop() {
            self.state.vouchings.remove(place);
            match vouching {
                Vouching::Claim { claim, verdict } => self.undo_claim(claim, verdict),
                Vouching::Clearance(clear) => self.undo_clearance(&clear),
                Vouching::Enrolment(key) => {
                    if key != event.envelope.signer && revoked.insert(key) {
                        withdrawn.extend(self.vouchings_from(key, 0));
                    }
                }
            }
        }
        for key in revoked {
            self.state.keys.edit(key, |key| {
                key.revoked_at.get_or_insert(event.position);
                key.is_distrusted |= revoke.since.is_some();
            });
        }
        AUTHORITY
            .race("no owner would be left")
            .unless(self.state.keys.values().any(|key| key.is_live_as(Role::Owner)))
    }

    fn vouchings_from(&self, key: PublicKey, start: u64) -> Vec<((PublicKey, u64), Vouching)> {
        let vouchings = self.state.vouchings.range((key, start)..=(key, u64::MAX));
        vouchings.map(|(&place, vouching)| (place, vouching.clone())).collect()
    }

    fn undo_claim(&mut self, claim: EventId, verdict: Option<(String, EventId)>) {
        if let Some((group, evidence)) = verdict {
            let place = (claim, group);
            if self.state.verdicts.get(&place).is_some_and(|standing| standing.evidence == evidence)
            {
                self.state.verdicts.remove(place);
            }
        }
        let Some(id) = self.state.claims.get(&claim).and_then(|claim| claim.belief) else { return };
        self.state.beliefs.edit(id, |belief| {
            if belief.truth == Truth::Supported {
                belief.truth = Truth::Unverified;
            }
            if matches!(belief.retrieval, Retrieval::Normal | Retrieval::PrivilegedOnly) {
                belief.retrieval = Retrieval::Restricted;
            }
            belief.promoted_at = None;
        });
        self.demote(Demoted::Target(Target::Belief(id)));
    }
}
