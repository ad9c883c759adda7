//! Revoking a key, and undoing what it vouched for.

use std::collections::BTreeSet;

use ledger_format::{EventId, PublicKey, Revoke, Role, Target};

use super::{Case, Judged};
use crate::{
    belief::Belief,
    event::{AUTHORITY, PRECONDITION},
    state::{Ballot, Demotion, Vouching},
};

impl Case<'_> {
    pub(super) fn revoke(&mut self, revoke: &Revoke) -> Judged {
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
                Vouching::Claim { claim, check, is_persons } => {
                    self.undo_claim(claim, check, is_persons)
                }
                Vouching::Clearance(clear) => self.undo_clearance(&clear),
                Vouching::Enrolment(key) => {
                    if *key != event.envelope.signer && revoked.insert(*key) {
                        withdrawn.extend(self.vouchings_from(*key, 0));
                    }
                }
            }
        }
        revoked.into_iter().for_each(|key| self.mark_revoked(key, revoke));
        self.agents_without_a_person().into_iter().for_each(|key| self.mark_revoked(key, revoke));
        AUTHORITY
            .race("no owner would be left")
            .when(self.state.electors(Role::Owner).next().is_none())
    }

    fn mark_revoked(&mut self, key: PublicKey, revoke: &Revoke) {
        self.state.keys.edit(key, |key| {
            key.revoked_at.get_or_insert(self.event.position);
            key.is_distrusted |= revoke.since.is_some();
        });
    }

    fn agents_without_a_person(&self) -> Vec<PublicKey> {
        let left = BTreeSet::from_iter(self.state.unrevoked_keys().map(|(_, key)| &key.principal));
        self.state
            .unrevoked_keys()
            .filter(|(_, key)| key.person.as_ref().is_some_and(|person| !left.contains(person)))
            .map(|(&public, _)| public)
            .collect()
    }

    fn vouchings_from(&self, key: PublicKey, start: u64) -> Vec<((PublicKey, u64), Vouching)> {
        let vouchings = self.state.vouchings.range((key, start)..=(key, u64::MAX));
        vouchings.map(|(&place, vouching)| (place, vouching.clone())).collect()
    }

    fn undo_claim(&mut self, claim: EventId, check: Option<EventId>, is_persons: bool) {
        self.state.checks.edit(claim, |checks| checks.retain(|it| Some(it.evidence) != check));
        let Some(id) = self.state.claims.get(&claim).and_then(|claim| claim.belief) else { return };
        let stands_alone = self.belief(id).is_ok_and(Belief::is_fully_person_promoted);
        if self.state.has_rules_2() && !is_persons && stands_alone {
            return;
        }
        self.state.beliefs.edit(id, Belief::send_back_for_review);
        self.demote_target(Target::Belief(id), Demotion::default());
    }
}
