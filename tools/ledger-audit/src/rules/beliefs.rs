//! Claims, evidence, adoptions and transitions.

use ledger_format::{
    Adopt, EventId, Evidence, Freshness, Origin, Quality, Relation, Retrieval, Role, Security,
    Source, Status, Target, Transition, Truth,
};

use super::{Case, Ruling, moves::Move};
use crate::{
    event::{MALFORMED, PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Belief, Claim, Verdict, Vouching},
};

impl Case<'_> {
    pub(super) fn claim(&mut self, claim: &ledger_format::Claim) -> Ruling {
        match claim.origin {
            Origin::UserAsserted => self.needs(&[Role::Reviewer])?,
            Origin::PolicyAsserted => self.needs(&[Role::Policy])?,
            _ => self.needs_author()?,
        }
        let statement = self.event.envelope.content.get(claim.statement.slot as usize);
        let sensitivity = statement.ok_or(MALFORMED.broken("it has no statement"))?.sensitivity;
        let (author, scope) = (self.principal.clone(), claim.scope.clone());
        let row = Claim { author, scope, sensitivity, belief: None };
        self.state.claims.set(self.event.envelope.id, row);
        Ok(())
    }

    pub(super) fn evidence(&mut self, evidence: &Evidence) -> Ruling {
        let (id, claim) = (self.event.envelope.id, evidence.claim);
        self.needs_author()?;
        let is_author = self.is_author(claim)?;
        if let Source::Belief(source) = evidence.source {
            self.belief(source)?;
        }
        self.state.evidence.set(id, (claim, evidence.relation));

        let is_verifier = match evidence.quality {
            Quality::DirectObservation | Quality::ToolResult => {
                matches!(self.role, Some(Role::Probe | Role::Observer)) && !is_author
            }
            Quality::HumanAssertion => self.acts_as(Role::Reviewer),
            _ => false,
        };
        let supports = evidence.relation == Relation::Supports;
        if is_verifier && (supports || evidence.relation == Relation::Contradicts) {
            let group = evidence.group.as_ref().unwrap_or(&self.principal).clone();
            self.state.verdicts.set((claim, group.clone()), Verdict { evidence: id, supports });
            if supports {
                self.vouch(Vouching::Claim { claim, verdict: Some((group, id)) });
            }
        }
        Ok(())
    }

    pub(super) fn adopt(&mut self, adopt: &Adopt) -> Ruling {
        let id = self.event.envelope.id;
        let is_adopted = self.claim_named(adopt.claim)?.belief.is_some();
        let newborn = Belief {
            claim: adopt.claim,
            truth: Truth::Unverified,
            retrieval: Retrieval::Restricted,
            security: Security::Clean,
            freshness: Freshness::Fresh,
            promoted_at: None,
        };
        let moves = [
            Move { from: Status::Truth(newborn.truth), to: Status::Truth(adopt.truth) },
            Move {
                from: Status::Retrieval(newborn.retrieval),
                to: Status::Retrieval(adopt.retrieval),
            },
        ];
        let moves = moves.into_iter().filter(|step| step.from != step.to);
        for step in moves.clone() {
            self.check_move(id, &newborn, step, &adopt.evidence)?;
        }
        QUARANTINE_ONE_WAY.race("the claim already has a belief").when(is_adopted)?;
        self.needs_author()?;
        self.check_evidence_is_on(adopt.claim, &adopt.evidence)?;

        self.state.beliefs.set(id, newborn);
        self.state.claims.edit(adopt.claim, |claim| claim.belief = Some(id));
        moves.for_each(|step| self.make_move(id, adopt.claim, step));
        if !adopt.signals.is_empty() {
            self.open_quarantines(&Target::Belief(id), &[id]);
        }
        Ok(())
    }

    pub(super) fn transition(&mut self, transition: &Transition) -> Ruling {
        let belief = self.belief(transition.belief)?;
        let step = Move { from: transition.from, to: transition.to };
        self.check_move(transition.belief, &belief, step, &transition.evidence)?;
        if let Some(successor) = transition.successor {
            self.belief(successor)?;
        }
        self.make_move(transition.belief, belief.claim, step);
        Ok(())
    }

    pub(super) fn belief(&self, id: EventId) -> Ruling<Belief> {
        self.state.beliefs.get(&id).copied().ok_or(PRECONDITION.race("there is no such belief"))
    }

    pub(super) fn claim_named(&self, id: EventId) -> Ruling<&Claim> {
        self.state.claims.get(&id).ok_or(PRECONDITION.race("there is no such claim"))
    }

    pub(super) fn is_author(&self, claim: EventId) -> Ruling<bool> {
        Ok(self.claim_named(claim)?.author == self.principal)
    }
}
