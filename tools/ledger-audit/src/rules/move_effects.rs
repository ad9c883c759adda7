//! What a move does once it has passed (SPEC.md section 6, "The effect of a move").

use std::collections::BTreeSet;

use ledger_format::{EventId, Role, Source, Target};

use super::{Case, Judged, moves::Move};
use crate::{
    belief::{EXPIRED, FRESH, SUPPORTED},
    state::{Ballot, Demotion, Proposal, Vote, Vouching},
};

impl Case<'_> {
    /// Only the check of a vote can still refuse it.
    pub(super) fn make_move(&mut self, id: EventId, step: Move, named: &[EventId]) -> Judged {
        if !step.vouches() {
            self.make_demotion(id, step);
            return Ok(());
        }
        let (claim, is_persons) = (self.belief(id)?.claim, self.is_persons());
        let vouching = Vouching::Claim { claim, check: None, is_persons };
        if step.promotes() && is_persons && self.state.has_rules_2() {
            let vote = Vote { evidence: named.to_vec(), ..self.own_vote(Proposal::Promotion) };
            let Some(votes) = self.cast(Ballot::Promotion(id, step.to.axis()), vote)? else {
                return Ok(());
            };
            self.vouch_for_result(&votes, &vouching);
            self.replace_basis(id, named, &votes)?;
        } else {
            self.vouch(vouching);
            if step.promotes() {
                self.add_to_basis(id, named)?;
            }
        }
        let is_persons_carried_promotion =
            step.promotes() && is_persons && self.event.carried_by.is_some();
        let unseen = is_persons_carried_promotion.then(|| self.unseen_quarantines_under(id));
        let (position, time) = (self.event.position, self.event.envelope.time);
        let is_reviewer = self.acts_as(Role::Reviewer);
        self.state.beliefs.edit(id, |belief| {
            belief.enter(step.to);
            belief.first_raise = belief.first_raise.or(step.raises().then_some(position));
            belief.unseen_quarantines.extend(unseen.into_iter().flatten());
            if is_persons {
                belief.rule_on(step.to.axis());
            }
            if step.to == SUPPORTED {
                belief.verified_at = time;
            }
            if matches!(step.to, SUPPORTED | FRESH) {
                belief.verify(time, is_reviewer);
            }
        });
        Ok(())
    }

    fn make_demotion(&mut self, id: EventId, step: Move) {
        let (is_persons, is_ungranted) = (self.is_persons(), self.is_ungranted(Some(id)));
        self.state.beliefs.edit(id, |belief| {
            belief.lower_to(step.to);
            if is_persons {
                belief.rule_on(step.to.axis());
            }
            if step.to == EXPIRED {
                belief.is_expired_on_trust = is_ungranted && belief.is_confirmed;
            }
        });
        self.demote_target(Target::Belief(id), Demotion { is_ungranted, repo: None });
    }

    fn replace_basis(&mut self, id: EventId, named: &[EventId], votes: &[Vote]) -> Judged {
        let is_agreed = |id: &EventId| votes.iter().all(|it| it.evidence.binary_search(id).is_ok());
        let basis = BTreeSet::from_iter(named.iter().copied().filter(is_agreed));
        let is_by_author =
            |id: &EventId| self.state.evidence.get(id).is_some_and(|it| it.is_by_author);
        let dropped = self.belief(id)?.basis.difference(&basis).copied();
        let set_aside = Vec::from_iter(dropped.filter(is_by_author));
        self.state.beliefs.edit(id, |belief| {
            belief.basis = basis;
            belief.set_aside.extend(set_aside);
        });
        Ok(())
    }

    fn add_to_basis(&mut self, id: EventId, named: &[EventId]) -> Judged {
        let mut added = named.to_vec();
        if self.state.has_rules_2() {
            if self.belief(id)?.is_person_promoted() {
                return Ok(());
            }
            added.retain(|id| self.state.evidence.get(id).is_some_and(|it| it.is_verifier_grade));
        }
        self.state.beliefs.edit(id, |belief| belief.basis.extend(added));
        Ok(())
    }

    /// The quarantines that this event has not seen, on the beliefs that belief `id` rests on.
    fn unseen_quarantines_under(&self, id: EventId) -> Vec<EventId> {
        let cited = self.state.rested_on(id).into_iter().filter_map(|(_, it)| match it.source {
            Source::Belief(cited) => Some(Target::Belief(cited)),
            _ => None,
        });
        let open = cited.flat_map(|target| self.state.open_on(target));
        open.filter(|(_, it)| !(self.event.has_seen)(it.position)).map(|(id, _)| id).collect()
    }
}
