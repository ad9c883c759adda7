//! Founding a ledger, enrolling keys, setting policy, upgrading, and acknowledging violations.

use ledger_format::{
    Acknowledge, Enrol, FORMAT_VERSION, Genesis, Policy, RULES_VERSION, Role, Upgrade,
};

use super::{
    AuthoredEvent, Decision, Invited, Key, PlacedEvent, Proposal, Refusal, Rule, SignedPolicy,
    State, Violation, quorum,
    revocation::{self, Vouched},
};

pub(super) fn found(state: &mut State, placed: &PlacedEvent, genesis: &Genesis) {
    let roles = vec![Role::Owner, Role::Reviewer];
    admit(
        state,
        &Enrol { key: placed.envelope.signer, principal: genesis.principal.clone(), roles },
        0,
    );
}

pub(super) fn decide_enrol(state: &State, event: &AuthoredEvent, enrol: &Enrol) -> Decision {
    let for_agent = enrol.roles.contains(&Role::Agent);
    event.require(if for_agent { &[Role::Owner, Role::Reviewer] } else { &[Role::Owner] })?;
    if enrol.key.is_weak() {
        return Err(Refusal::barred(Rule::Authority, "the key is weak: anyone could sign for it"));
    }
    if for_agent && enrol.roles.len() > 1 {
        return Err(Refusal::barred(Rule::Authority, "the role agent is never held with another"));
    }
    if let Some(known) = state.key(&enrol.key) {
        let message = format!(
            "that key was enrolled for {} at position {}, and a key is enrolled once",
            known.principal, known.enrolled_at
        );
        return Err(Refusal::raced(Rule::Precondition, message));
    }
    if state.get::<Invited>(enrol.key.as_bytes()).is_some_and(|invited| invited.is_revoked) {
        return Err(Refusal::raced(
            Rule::Precondition,
            "that key was revoked before its enrolment took effect",
        ));
    }
    if state
        .rows::<Key>()
        .any(|key| key.principal == enrol.principal && key.is_agent() != for_agent)
    {
        let message = format!(
            "{} cannot be an agent and hold another role, even with another key",
            enrol.principal
        );
        return Err(Refusal::raced(Rule::Authority, message));
    }
    if for_agent { Ok(()) } else { quorum::decide(state, event, &Proposal::Enrol(enrol.clone())) }
}

pub(super) fn apply_enrol(state: &mut State, event: &AuthoredEvent, enrol: &Enrol) {
    let vouched = Vouched::Enrolment(enrol.key);
    if enrol.roles.contains(&Role::Agent) {
        quorum::cancel_enrolments(state, &enrol.key);
        revocation::note(state, event.key.enrolled_at, event.position, &vouched);
    } else if let Some(votes) = quorum::cast(state, event, Proposal::Enrol(enrol.clone())) {
        quorum::credit(state, &votes, &vouched);
    } else {
        return state.invite(&enrol.key);
    }
    admit(state, enrol, event.position);
}

fn admit(state: &mut State, enrol: &Enrol, enrolled_at: u64) {
    let Enrol { key, principal, roles } = enrol.clone();
    state.put(
        key.as_bytes(),
        &Key { key, principal, roles, enrolled_at, revoked_at: None, distrusted: false },
    );
}

pub(super) fn decide_policy(state: &State, event: &AuthoredEvent, policy: &Policy) -> Decision {
    event.require(&[Role::Owner])?;
    if policy.replaces != state.policy().set_by.map(|(id, _)| id) {
        return Err(Refusal::raced(Rule::Precondition, "the policy was changed meanwhile"));
    }
    quorum::decide(state, event, &Proposal::Policy(Box::new(policy.clone())))
}

pub(super) fn apply_policy(state: &mut State, event: &AuthoredEvent, policy: &Policy) {
    if quorum::cast(state, event, Proposal::Policy(Box::new(policy.clone()))).is_some() {
        let set_by = Some((event.envelope.id, event.position));
        state.put(&[], &SignedPolicy { set_by, terms: policy.terms.clone() });
    }
}

/// An upgrade that passes leads past this release, so replay stops at it.
pub(super) fn decide_upgrade(event: &AuthoredEvent, upgrade: &Upgrade) -> Decision {
    event.require(&[Role::Owner])?;
    let keeps_both = upgrade.format >= FORMAT_VERSION && upgrade.rules >= RULES_VERSION;
    if keeps_both && (upgrade.format, upgrade.rules) != (FORMAT_VERSION, RULES_VERSION) {
        return Ok(());
    }
    Err(Refusal::raced(Rule::Precondition, "the upgrade does not lead to a newer version"))
}

pub(super) fn decide_acknowledge(
    state: &State,
    event: &AuthoredEvent,
    acknowledge: &Acknowledge,
) -> Decision {
    event.require(&[Role::Owner])?;
    match state.get::<Violation>(&acknowledge.event.0) {
        Some(violation) if !violation.acknowledged => Ok(()),
        _ => Err(Refusal::raced(Rule::Precondition, "that event is not an open violation")),
    }
}

pub(super) fn apply_acknowledge(state: &mut State, acknowledge: &Acknowledge) {
    state.update(&acknowledge.event.0, |violation: &mut Violation| violation.acknowledged = true);
}
