//! Claims, evidence, adoptions and transitions.

use ledger_format::{Adopt, EventId, Origin, Quality, Relation, Role, Source, Target, Transition};

use super::{Case, Judged, moves::Move};
use crate::{
    belief::Belief,
    event::{AUTHORITY, MALFORMED, PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Check, Claim, Evidence, Vouching},
};

impl Case<'_> {
    pub(super) fn claim(&mut self, claim: &ledger_format::Claim) -> Judged {
        match claim.origin {
            Origin::UserAsserted => self.needs(&[Role::Reviewer])?,
            Origin::PolicyAsserted => self.needs(&[Role::Policy])?,
            _ => self.needs_author()?,
        }
        let statement = self.event.envelope.content.get(claim.statement.slot as usize);
        let row = Claim {
            author: self.principal.clone(),
            scope: claim.scope.clone(),
            repo: self.event.extras.repo.clone(),
            sensitivity: statement.ok_or(MALFORMED.broken("it has no statement"))?.sensitivity,
            confidence: claim.confidence,
            origin: claim.origin,
            expires: claim.expires,
            is_asserted: claim.origin == Origin::UserAsserted && !self.lacks_touch(),
            belief: None,
        };
        self.state.claims.set(self.event.envelope.id, row);
        Ok(())
    }

    pub(super) fn evidence(&mut self, evidence: &ledger_format::Evidence) -> Judged {
        let (id, claim) = (self.event.envelope.id, evidence.claim);
        self.needs_author()?;
        let is_by_author = self.is_author(claim)?;
        if let Source::Belief(source) = evidence.source {
            self.belief(source)?;
        }
        let (relation, supports) = (evidence.relation, evidence.relation == Relation::Supports);
        let is_verifier = match evidence.quality {
            Quality::DirectObservation | Quality::ToolResult => {
                matches!(self.role, Some(Role::Probe | Role::Observer)) && !is_by_author
            }
            Quality::HumanAssertion => {
                self.acts_as(Role::Reviewer) && !(supports && self.lacks_touch())
            }
            _ => false,
        };
        let is_verifier_grade = is_verifier && (supports || relation == Relation::Contradicts);
        let (source, source_digest) = (evidence.source.clone(), evidence.source_digest);
        let row =
            Evidence { claim, relation, source, source_digest, is_by_author, is_verifier_grade };
        self.state.evidence.set(id, row);
        if !is_verifier_grade {
            return Ok(());
        }

        let (principal, is_persons) = (self.principal.clone(), self.is_persons());
        let group = evidence.group.as_ref().unwrap_or(&principal).clone();
        self.add_check(claim, Check { evidence: id, group, principal, is_persons, supports });
        if supports {
            self.vouch(Vouching::Claim { claim, check: Some(id), is_persons });
            if let Some(belief) = self.claim_named(claim)?.belief {
                let time = self.event.envelope.time;
                self.state.beliefs.edit(belief, |belief| belief.verify(time, is_persons));
            }
        }
        Ok(())
    }

    fn add_check(&mut self, claim: EventId, check: Check) {
        let mut checks = self.state.checks_on(claim).to_vec();
        checks.retain(|earlier| {
            let is_own =
                earlier.principal == check.principal && earlier.is_persons == check.is_persons;
            earlier.group != check.group || self.state.has_rules_2() && !is_own
        });
        checks.push(check);
        self.state.checks.set(claim, checks);
    }

    pub(super) fn adopt(&mut self, adopt: &Adopt) -> Judged {
        let (id, time) = (self.event.envelope.id, self.event.envelope.time);
        let &Claim { belief: earlier, is_asserted, .. } = self.claim_named(adopt.claim)?;
        let mut belief = Belief::new(adopt.claim, time, is_asserted);
        for step in Move::of_adoption(adopt) {
            self.check_move(id, &belief, step, &adopt.evidence)?;
        }
        QUARANTINE_ONE_WAY.race("the claim already has a belief").when(earlier.is_some())?;
        self.needs_author()?;
        self.check_evidence_is_on(adopt.claim, &adopt.evidence)?;
        let has_signals = !adopt.signals.is_empty();
        if self.state.has_rules_2() && has_signals && !self.is_author(adopt.claim)? {
            AUTHORITY
                .race("this role may not put signals on another's claim")
                .unless(matches!(self.role, Some(Role::Reviewer | Role::Probe | Role::Sentinel)))?;
            if is_asserted {
                self.needs_grant(Some(id))?;
            }
        }

        belief.basis.extend(&adopt.evidence);
        self.add_belief(id, belief);
        Move::of_adoption(adopt).try_for_each(|step| self.make_move(id, step, &adopt.evidence))?;
        if has_signals {
            self.open_own_quarantine(&Target::Belief(id));
        }
        Ok(())
    }

    pub(super) fn transition(&mut self, transition: &Transition) -> Judged {
        let (step, named) = (Move::of_transition(transition), transition.belief);
        let id = if step.vouches() { named } else { self.belief_to_lower(named) };
        self.check_move(id, self.belief(id)?, step, &transition.evidence)?;
        if let Some(successor) = transition.successor.filter(|_| !self.outlasts_races()) {
            self.belief(successor)?;
        }
        self.make_move(id, step, &transition.evidence)
    }

    /// The belief that a demotion or quarantine of `named` is about. A person's holds on the claim
    /// of a lost adoption, and gives that claim a belief if it has none.
    pub(super) fn belief_to_lower(&mut self, named: EventId) -> EventId {
        let lost = self.state.lost_adoptions.get(&named).copied();
        let Some((claim, time)) = lost.filter(|_| self.is_persons() && self.state.has_rules_2())
        else {
            return named;
        };
        match self.state.claims.get(&claim) {
            Some(&Claim { belief: Some(belief), .. }) => return belief,
            Some(row) => self.add_belief(named, Belief::new(claim, time, row.is_asserted)),
            None => {}
        }
        named
    }

    fn add_belief(&mut self, id: EventId, belief: Belief) {
        self.state.claims.edit(belief.claim, |claim| claim.belief = Some(id));
        self.state.beliefs.set(id, belief);
    }

    pub(super) fn belief(&self, id: EventId) -> Judged<&Belief> {
        self.state.beliefs.get(&id).ok_or(PRECONDITION.race("there is no such belief"))
    }

    pub(super) fn claim_named(&self, id: EventId) -> Judged<&Claim> {
        self.state.claims.get(&id).ok_or(PRECONDITION.race("there is no such claim"))
    }

    pub(super) fn is_author(&self, claim: EventId) -> Judged<bool> {
        Ok(self.claim_named(claim)?.author == self.principal)
    }
}
