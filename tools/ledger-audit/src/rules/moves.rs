//! Moves along a belief's four axes, and the evidence gate.

use ledger_format::{
    EventId, Freshness, Relation, Retrieval, Role, Security, Status, Target, Truth,
};

use super::{Case, Ruling};
use crate::{
    event::{AUTHORITY, EVIDENCE_GATE, NO_SELF_PROMOTION, PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Belief, Demoted, Vouching},
};

const SUPPORTED: Status = Status::Truth(Truth::Supported);
const NORMAL: Status = Status::Retrieval(Retrieval::Normal);
const HIDDEN: Status = Status::Retrieval(Retrieval::Hidden);
const BLOCKED: Status = Status::Retrieval(Retrieval::Blocked);
const CLEAN: Status = Status::Security(Security::Clean);
const QUARANTINED: Status = Status::Security(Security::Quarantined);
const MALICIOUS: Status = Status::Security(Security::Malicious);
const FRESH: Status = Status::Freshness(Freshness::Fresh);

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: Status,
    pub to: Status,
}

impl Move {
    fn raises(self) -> bool {
        matches!(self.to, SUPPORTED | NORMAL | FRESH)
            || matches!(self.from, HIDDEN | BLOCKED) && self.to != BLOCKED
    }

    fn vouches(self) -> bool {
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
    pub(super) fn check_move(
        &self,
        id: EventId,
        belief: &Belief,
        step: Move,
        evidence: &[EventId],
    ) -> Ruling {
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
        PRECONDITION.race("the belief is in another state").unless(belief.is_in(step.from))?;
        PRECONDITION.race("the belief was demoted meanwhile").when(
            step.vouches() && self.has_missed_demotion(Demoted::Target(Target::Belief(id))),
        )?;
        if matches!(step.to, SUPPORTED | NORMAL) {
            self.check_gate(belief.claim, step.to, evidence)?;
        }
        Ok(())
    }

    pub(super) fn make_move(&mut self, id: EventId, claim: EventId, step: Move) {
        let raised_at = step.raises().then_some(self.event.position);
        self.state.beliefs.edit(id, |belief| {
            belief.enter(step.to);
            belief.promoted_at = belief.promoted_at.or(raised_at);
        });
        if step.vouches() {
            self.vouch(Vouching::Claim { claim, verdict: None });
        } else {
            self.demote(Demoted::Target(Target::Belief(id)));
        }
    }

    pub(super) fn check_own_belief(&self, belief: &Belief) -> Ruling {
        AUTHORITY
            .broken("an agent may only demote its own beliefs")
            .unless(self.is_author(belief.claim)?)?;
        belief.promoted_at.map_or(Ok(()), |raised_at| {
            let refusal = AUTHORITY.broken("an agent may not demote a promoted belief");
            Err(refusal.race_if(!(self.event.has_seen)(raised_at)))
        })
    }

    pub(super) fn check_evidence_is_on(&self, claim: EventId, named: &[EventId]) -> Ruling {
        let is_on_claim = |id| self.state.evidence.get(id).is_some_and(|(on, _)| *on == claim);
        EVIDENCE_GATE
            .race("it names something that is not evidence on this claim")
            .unless(named.iter().all(is_on_claim))
    }

    fn check_gate(&self, claim_id: EventId, to: Status, named: &[EventId]) -> Ruling {
        self.check_evidence_is_on(claim_id, named)?;
        let supports = |id| matches!(self.state.evidence.get(id), Some((_, Relation::Supports)));
        EVIDENCE_GATE
            .broken("it names no supporting evidence")
            .unless(named.iter().any(supports))?;
        if to == NORMAL || self.acts_as(Role::Reviewer) {
            return Ok(());
        }
        let net_support = self.net_support(claim_id, named);
        EVIDENCE_GATE.race("verifiers give the claim no net support").when(net_support < 1)?;
        let claim = self.claim_named(claim_id)?;
        let is_granted =
            self.state.policy.values().flat_map(|policy| &policy.grants).any(|grant| {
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
        let verdicts = self.state.verdicts.range((claim, String::new())..);
        verdicts
            .take_while(|((on, _), _)| *on == claim)
            .map(|(_, verdict)| match verdict.supports {
                true => i64::from(named.binary_search(&verdict.evidence).is_ok()),
                false => -1,
            })
            .sum()
    }
}
