//! Founding a ledger, enrolling keys, setting policy, upgrading, and acknowledging violations.

use ledger_format::{
    Acknowledge, Enrol, Genesis, Policy, Role, Settings, Upgrade, signature::proves_possession,
};

use super::{
    AuthoredEvent, Invited, Key, PlacedEvent, Proposal, Refusal, Rule, RuleResult, SETTINGS_KEY,
    SignedPolicy, State, VERSIONS_KEY, Versions, Violation, quorum,
    revocation::{self, Vouched},
};

pub(super) fn founding_key(placed: &PlacedEvent, genesis: &Genesis) -> Key {
    let (key, principal) = (placed.envelope.signer, genesis.principal.clone());
    enrolled(placed, &Enrol { key, principal, roles: vec![Role::Owner, Role::Reviewer] })
}

pub(super) fn found(state: &mut State, event: &AuthoredEvent, genesis: &Genesis) {
    state.put(VERSIONS_KEY, &Versions { format: genesis.format, rules: genesis.rules });
    state.put(event.key.key.as_bytes(), &event.key);
}

pub(super) fn decide_enrol(state: &State, event: &AuthoredEvent, enrol: &Enrol) -> RuleResult {
    let for_agent = enrol.roles.contains(&Role::Agent);
    event.require(if for_agent { &[Role::Owner, Role::Reviewer] } else { &[Role::Owner] })?;
    if enrol.key.is_weak() {
        return Err(Refusal::barred(Rule::Authority, "the key is weak: anyone could sign for it"));
    }
    if for_agent && enrol.roles.len() > 1 {
        return Err(Refusal::barred(Rule::Authority, "the role agent is never held with another"));
    }
    if event.extras.proof.as_ref().is_some_and(|proof| {
        !proves_possession(&enrol.key, event.envelope.ledger, &enrol.principal, proof)
    }) {
        let message = "the proof was not made by this key, for this name in this ledger";
        return Err(Refusal::barred(Rule::Authority, message));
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
    if let Some(person) = &event.extras.person {
        check_person(state, event, enrol, person)?;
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
        return state.invite(&enrol.key, &[]);
    }
    state.put(enrol.key.as_bytes(), &enrolled(event, enrol));
}

fn enrolled(placed: &PlacedEvent, enrol: &Enrol) -> Key {
    let Enrol { key, principal, roles } = enrol.clone();
    let (person, enrolled_at) = (placed.extras.person.clone(), placed.position);
    Key { key, principal, roles, person, enrolled_at, revoked_at: None, distrusted: false }
}

/// An agent's key belongs to someone who is still here, and one agent to one person.
fn check_person(state: &State, event: &AuthoredEvent, enrol: &Enrol, person: &str) -> RuleResult {
    if !event.is(Role::Owner) && person != event.key.principal {
        let message = format!("only an owner enrols an agent's key for another, such as {person}");
        return Err(Refusal::barred(Rule::Authority, message));
    }
    let live: Vec<Key> = state.rows::<Key>().filter(|key| key.revoked_at.is_none()).collect();
    if !live.iter().any(|key| key.principal == person && !key.is_agent()) {
        let message = format!("{person} has no key of their own in this ledger");
        return Err(Refusal::raced(Rule::Precondition, message));
    }
    let same_agent = live.iter().filter(|key| key.principal == enrol.principal);
    same_agent.filter_map(|key| key.person.as_ref()).find(|other| *other != person).map_or(
        Ok(()),
        |other| {
            Err(Refusal::raced(Rule::Authority, format!("{} belongs to {other}", enrol.principal)))
        },
    )
}

pub(super) fn decide_policy(state: &State, event: &AuthoredEvent, policy: &Policy) -> RuleResult {
    event.require(&[Role::Owner])?;
    if policy.replaces != state.policy().set_by.map(|(id, _)| id) {
        return Err(Refusal::raced(Rule::Precondition, "the policy was changed meanwhile"));
    }
    quorum::decide(state, event, &policy_proposal(event, policy))
}

pub(super) fn apply_policy(state: &mut State, event: &AuthoredEvent, policy: &Policy) {
    if quorum::cast(state, event, policy_proposal(event, policy)).is_some() {
        let set_by = Some((event.envelope.id, event.position));
        state.put(&[], &SignedPolicy { set_by, terms: policy.terms.clone() });
        state.put(SETTINGS_KEY, &Settings::of(event.extras));
    }
}

fn policy_proposal(event: &AuthoredEvent, policy: &Policy) -> Proposal {
    Proposal::Policy(Box::new(policy.clone()), Settings::of(event.extras))
}

pub(super) fn decide_upgrade(
    state: &State,
    event: &AuthoredEvent,
    upgrade: &Upgrade,
) -> RuleResult {
    event.require(&[Role::Owner])?;
    let Versions { format, rules } = state.versions();
    let keeps_both = upgrade.format >= format && upgrade.rules >= rules;
    if !keeps_both || (upgrade.format, upgrade.rules) == (format, rules) {
        let message = "the upgrade does not lead to a newer version";
        return Err(Refusal::raced(Rule::Precondition, message));
    }
    quorum::decide(state, event, &Proposal::Upgrade(*upgrade))
}

pub(super) fn apply_upgrade(state: &mut State, event: &AuthoredEvent, upgrade: &Upgrade) {
    if quorum::cast(state, event, Proposal::Upgrade(*upgrade)).is_some() {
        state.put(VERSIONS_KEY, &Versions { format: upgrade.format, rules: upgrade.rules });
    }
}

pub(super) fn decide_acknowledge(
    state: &State,
    event: &AuthoredEvent,
    acknowledge: &Acknowledge,
) -> RuleResult {
    event.require(&[Role::Owner])?;
    match state.get::<Violation>(&acknowledge.event.0) {
        Some(violation) if !violation.acknowledged => Ok(()),
        _ => Err(Refusal::raced(Rule::Precondition, "that event is not an open violation")),
    }
}

pub(super) fn apply_acknowledge(state: &mut State, acknowledge: &Acknowledge) {
    state.update(&acknowledge.event.0, |violation: &mut Violation| violation.acknowledged = true);
}
