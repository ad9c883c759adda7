//! Moves along a belief's four axes, and the evidence gate.

use std::collections::BTreeSet;

use ledger_format::{
    Adopt, EventId, Freshness, Relation, Retrieval, Role, Security, Status, Target, Transition,
    Truth,
};

use super::{Case, Judged};
use crate::{
    belief::{
        BLOCKED, Belief, CLEAN, EXPIRED, FRESH, HIDDEN, MALICIOUS, NORMAL, QUARANTINED, STALE,
        SUPPORTED,
    },
    event::{AUTHORITY, EVIDENCE_GATE, NO_SELF_PROMOTION, PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Check, Demoted},
};

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: Status,
    pub to: Status,
}

impl Move {
    pub fn of_transition(transition: &Transition) -> Self {
        Self { from: transition.from, to: transition.to }
    }

    pub fn of_adoption(adopt: &Adopt) -> impl Iterator<Item = Self> {
        let truth = [Truth::Unverified, adopt.truth].map(Status::Truth);
        let retrieval = [Retrieval::Restricted, adopt.retrieval].map(Status::Retrieval);
        [truth, retrieval]
            .into_iter()
            .filter(|[from, to]| from != to)
            .map(|[from, to]| Self { from, to })
    }

    pub fn promotes(self) -> bool {
        matches!(self.to, SUPPORTED | NORMAL)
    }

    pub fn raises(self) -> bool {
        matches!(self.to, SUPPORTED | NORMAL | FRESH)
            || matches!(self.from, HIDDEN | BLOCKED) && self.to != BLOCKED
    }

    pub fn vouches(self) -> bool {
        self.raises() || self.to == CLEAN
    }

    /// The table of moves, without the rows that only `quarantine` and `clear` events use.
    fn roles(self) -> &'static [Role] {
        use Freshness::{Expired, Fresh, Stale};
        use Retrieval::{Blocked, Hidden, Normal, PrivilegedOnly, Restricted};
        use Role::{Agent, Observer, Policy, Probe, Reflection, Reviewer, Sentinel, System};
        use Security::{Clean, Malicious, Quarantined, Suspicious};
        use Truth::{Contradicted, Superseded, Supported, Unverified};
        match (self.from, self.to) {
            (Status::Truth(from), Status::Truth(to)) => match (from, to) {
                (Unverified, Supported) => &[Reviewer, Probe, Reflection, Observer],
                (Unverified | Supported, Contradicted) => &[Reviewer, Probe, Sentinel, Reflection],
                (Unverified, Superseded) => &[Reviewer],
                (Supported | Contradicted, Superseded) => &[Reviewer, Reflection],
                (Contradicted, Supported) => &[Reviewer, Probe],
                _ => &[],
            },
            (Status::Retrieval(from), Status::Retrieval(to)) => match (from, to) {
                (Hidden, Restricted) => &[Reviewer, Reflection],
                (Restricted, Hidden) => &[Reviewer, Policy, Sentinel, Agent],
                (Restricted, Normal) => &[Reviewer, Probe],
                (Hidden | Restricted | Normal | PrivilegedOnly, Blocked)
                | (Normal, Hidden | Restricted) => &[Reviewer, Policy, Sentinel],
                (Normal, PrivilegedOnly) | (PrivilegedOnly, Restricted) => &[Reviewer, Policy],
                (Blocked, Hidden) => &[Reviewer],
                _ => &[],
            },
            (Status::Security(from), Status::Security(to)) => match (from, to) {
                (Clean, Suspicious) => &[Reviewer, Probe, Sentinel],
                (Suspicious, Clean) => &[Reviewer],
                (Quarantined, Malicious) => &[Reviewer, Sentinel],
                _ => &[],
            },
            (Status::Freshness(from), Status::Freshness(to)) => match (from, to) {
                (Fresh, Stale) | (Stale, Expired) => &[System],
                (Stale | Expired, Fresh) => &[Reviewer, Probe, Observer],
                _ => &[],
            },
            _ => &[],
        }
    }
}

impl Case<'_> {
    /// Every check but that of a vote, which is made as the vote is cast.
    pub(super) fn check_move(
        &self,
        id: EventId,
        belief: &Belief,
        step: Move,
        evidence: &[EventId],
    ) -> Judged {
        NO_SELF_PROMOTION.broken("only a reviewer may raise its own claim").when(
            step.raises() && self.is_author(belief.claim)? && !self.acts_as(Role::Reviewer),
        )?;
        QUARANTINE_ONE_WAY.broken("`malicious` is final").when(step.from == MALICIOUS)?;
        QUARANTINE_ONE_WAY
            .broken("a move neither opens nor lifts a quarantine")
            .when(step.to == QUARANTINED || step.from == QUARANTINED && step.to != MALICIOUS)?;
        AUTHORITY.broken("no role may make this move").when(step.roles().is_empty())?;
        self.needs(step.roles())?;
        if self.acts_as(Role::Agent) {
            self.check_own_belief(belief)?;
        }
        let outlasts_races = self.outlasts_races();
        let is_spared =
            outlasts_races && (!step.vouches() || belief.differs_from_ruling(step.to.axis()));
        PRECONDITION
            .race("the belief is in another state")
            .unless(belief.is_in(step.from) || is_spared)?;
        let mut missed = self.missed_demotions(Demoted::Target(Target::Belief(id)));
        PRECONDITION
            .race("the belief was demoted meanwhile")
            .when(step.vouches() && missed.any(|it| !(outlasts_races && it.is_ungranted)))?;
        if step.promotes() {
            self.check_gate(belief.claim, step.to, evidence)?;
        }
        if self.is_persons() || !self.state.has_rules_2() {
            Ok(())
        } else if step.vouches() {
            self.check_programs_vouching(id, belief)
        } else {
            self.check_programs_demotion(id, belief, step.to)
        }
    }

    fn check_programs_vouching(&self, id: EventId, belief: &Belief) -> Judged {
        let is_disputed = belief.truth_ruling != Some(Truth::Supported)
            && self.state.checks_on(belief.claim).iter().any(|it| it.is_persons && !it.supports);
        AUTHORITY
            .race("only a person may raise what a person lowered or contradicted")
            .when(belief.is_held_back() || is_disputed)?;
        EVIDENCE_GATE
            .race("the policy binds no probe to this belief")
            .when(self.acts_as(Role::Probe) && !self.state.is_bound(id))
    }

    fn check_programs_demotion(&self, id: EventId, belief: &Belief, to: Status) -> Judged {
        let time = self.event.envelope.time;
        let is_due = self.claim_named(belief.claim)?.has_expired(time)
            || belief.has_aged(time, self.state.policy().terms.expire_after_seconds);
        let is_free = match to {
            STALE => true,
            EXPIRED if is_due => true,
            MALICIOUS => false,
            _ => !belief.is_endorsed(),
        };
        if is_free { Ok(()) } else { self.needs_grant(Some(id)) }
    }

    pub(super) fn check_own_belief(&self, belief: &Belief) -> Judged {
        AUTHORITY
            .broken("an agent may only demote its own beliefs")
            .unless(self.is_author(belief.claim)?)?;
        belief.first_raise.map_or(Ok(()), |raised_at| {
            let refusal = AUTHORITY.broken("an agent may not demote a promoted belief");
            Err(refusal.race_if(!(self.event.has_seen)(raised_at)))
        })
    }

    pub(super) fn check_evidence_is_on(&self, claim: EventId, named: &[EventId]) -> Judged {
        let is_on_claim = |id| self.state.evidence.get(id).is_some_and(|it| it.claim == claim);
        EVIDENCE_GATE
            .race("it names something that is not evidence on this claim")
            .unless(named.iter().all(is_on_claim))
    }

    fn check_gate(&self, claim_id: EventId, to: Status, named: &[EventId]) -> Judged {
        self.check_evidence_is_on(claim_id, named)?;
        let supports =
            |id| self.state.evidence.get(id).is_some_and(|it| it.relation == Relation::Supports);
        EVIDENCE_GATE
            .broken("it names no supporting evidence")
            .unless(named.iter().any(supports))?;
        if to == NORMAL || self.acts_as(Role::Reviewer) {
            return Ok(());
        }
        let net_support = self.net_support(claim_id, named);
        EVIDENCE_GATE.race("verifiers give the claim no net support").when(net_support < 1)?;
        let claim = self.claim_named(claim_id)?;
        let is_granted = self.state.policy().terms.auto_promotion.iter().any(|grant| {
            self.acts_as(grant.role)
                && grant.scope == claim.scope
                && grant.max_sensitivity >= claim.sensitivity
                && i64::from(grant.min_net_support) <= net_support
        });
        EVIDENCE_GATE
            .race("the policy grants no such promotion")
            .unless(self.acts_as(Role::Probe) || is_granted)
    }

    /// `named` is sorted, as every set is.
    fn net_support(&self, claim: EventId, named: &[EventId]) -> i64 {
        let groups_with = |counts: &dyn Fn(&&Check) -> bool| {
            let checks = self.state.checks_on(claim).iter().filter(counts);
            BTreeSet::from_iter(checks.map(|check| &check.group)).len() as i64
        };
        groups_with(&|check| check.supports && named.binary_search(&check.evidence).is_ok())
            - groups_with(&|check| !check.supports)
    }
}
