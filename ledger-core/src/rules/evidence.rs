//! Evidence, and the gate that a promotion must pass.

use std::collections::BTreeSet;

use ledger_format::{self as format, EventId, Quality, Relation, Role, Source, Status, Truth};

use super::{
    AuthoredEvent, Belief, Claim, Dependency, Evidence, Refusal, Rule, RuleResult, State,
    VerifierCheck,
    revocation::{self, Vouched},
    touch, transitions,
};

pub(super) fn decide(
    state: &State,
    event: &AuthoredEvent,
    evidence: &format::Evidence,
) -> RuleResult {
    event.require_author()?;
    state.named_claim(evidence.claim)?;
    match evidence.source {
        Source::Belief(belief) => state.named_belief(belief).map(drop),
        _ => Ok(()),
    }
}

pub(super) fn apply(state: &mut State, event: &AuthoredEvent, evidence: &format::Evidence) {
    let Some(mut claim) = super::decided(state.claim(evidence.claim)) else { return };
    let (id, position) = (event.envelope.id, event.position);
    let rests_on = match &evidence.source {
        Source::Belief(belief) => Some(Dependency::Belief(*belief)),
        Source::File(path) => {
            Some(Dependency::File { path: path.clone(), digest: evidence.source_digest })
        }
        _ => Some(Dependency::Named { position }),
    };
    let (signer, by_person) = (event.key.principal.clone(), event.is_person());
    let supports = evidence.relation == Relation::Supports;
    let is_verifier_grade = evidence.relation != Relation::Contextualizes
        && is_verifier_grade(event, &claim, evidence.quality)
        && (!supports || !by_person || touch::counts(state, event));
    let (relation, by_author) = (evidence.relation, signer == claim.author);
    let claim_position = claim.position;
    state
        .put(&id.0, &Evidence { claim_position, relation, rests_on, by_author, is_verifier_grade });
    if !is_verifier_grade {
        return;
    }
    let group = evidence.group.clone().unwrap_or_else(|| event.key.principal.clone());
    // Under rules 2 a group belongs to its signer, so that nobody replaces another's check.
    let is_own = |check: &VerifierCheck| check.signer == signer && check.by_person == by_person;
    claim.checks.retain(|check| check.group != group || event.is_under_rules_2() && !is_own(check));
    claim.checks.push(VerifierCheck { group, signer, by_person, evidence: id, position, supports });
    state.put(&evidence.claim.0, &claim);
    if supports {
        revocation::note(
            state,
            event.key.enrolled_at,
            position,
            &Vouched::Claim { id: evidence.claim, by_person },
        );
        if let Some(belief) = claim.belief {
            state
                .update(&belief.0, |belief: &mut Belief| transitions::mark_verified(event, belief));
        }
    }
}

/// The evidence with these ids, all of which must be on `claim`.
pub(super) fn named(
    state: &State,
    claim: &Claim,
    ids: &[EventId],
) -> Result<Vec<Evidence>, Refusal> {
    let on_claim = |id: &EventId| {
        let evidence = state
            .get::<Evidence>(&id.0)
            .filter(|evidence| evidence.claim_position == claim.position);
        evidence.ok_or_else(|| {
            Refusal::raced(Rule::EvidenceGate, format!("{id} is not evidence on this claim"))
        })
    };
    ids.iter().map(on_claim).collect()
}

pub(super) fn check_gate(
    state: &State,
    event: &AuthoredEvent,
    claim: &Claim,
    to: Status,
    ids: &[EventId],
) -> RuleResult {
    if !named(state, claim, ids)?.iter().any(|evidence| evidence.relation == Relation::Supports) {
        return Err(Refusal::barred(
            Rule::EvidenceGate,
            "the promotion names no evidence that supports the claim",
        ));
    }
    if to != Status::Truth(Truth::Supported) || event.is(Role::Reviewer) {
        return Ok(());
    }
    // Contradictions count whether named or not, so that a promoter cannot leave them out.
    let groups = |picks: &dyn Fn(&VerifierCheck) -> bool| {
        let picked = claim.checks.iter().filter(|check| picks(check));
        picked.map(|check| &check.group).collect::<BTreeSet<_>>().len()
    };
    let against = groups(&|check| !check.supports);
    let behind = groups(&|check| check.supports && ids.contains(&check.evidence));
    let net_support = behind.saturating_sub(against);
    if net_support == 0 {
        let message = format!("independent checks stand at {behind} for and {against} against");
        return Err(Refusal::raced(Rule::EvidenceGate, message));
    }
    let is_granted = || {
        state.policy().terms.auto_promotion.iter().any(|grant| {
            grant.role == event.role()
                && grant.scope == claim.scope
                && claim.sensitivity <= grant.max_sensitivity
                && net_support >= grant.min_net_support as usize
        })
    };
    if event.is(Role::Probe) || is_granted() {
        return Ok(());
    }
    Err(Refusal::raced(
        Rule::EvidenceGate,
        format!("no auto-promotion policy lets the role {} promote this", event.role()),
    ))
}

/// A grading is only as good as its signer, so an agent's never counts.
fn is_verifier_grade(event: &AuthoredEvent, claim: &Claim, quality: Quality) -> bool {
    match quality {
        Quality::DirectObservation | Quality::ToolResult => {
            (event.is(Role::Probe) || event.is(Role::Observer))
                && claim.author != event.key.principal
        }
        Quality::HumanAssertion => event.is(Role::Reviewer),
        _ => false,
    }
}
