//! Quarantines on beliefs, files and sources, and their clearance.

use ledger_format::{Clear, Quarantine, Role, Security, Status, Target};

use super::{
    AuthoredEvent, Belief, Mandate, OpenQuarantine, Proposal, QuarantinedSource, Refusal, Rule,
    RuleResult, State, beliefs, moves, precedence, quorum, revocation::Vouched,
};

/// A plain transition neither enters nor leaves quarantine, except onward to `malicious`.
pub(super) fn check_one_way(from: Status, to: Status) -> RuleResult {
    let message = match (from, to) {
        (Status::Security(Security::Malicious), _) => "`malicious` is final",
        (Status::Security(Security::Quarantined), Status::Security(Security::Malicious)) => {
            return Ok(());
        }
        (Status::Security(Security::Quarantined), _) => "only a clearance lifts a quarantine",
        (_, Status::Security(Security::Quarantined)) => {
            "only a quarantine event opens a quarantine"
        }
        _ => return Ok(()),
    };
    Err(Refusal::barred(Rule::QuarantineOneWay, message))
}

pub(super) fn decide_open(
    state: &State,
    event: &AuthoredEvent,
    quarantine: &Quarantine,
) -> RuleResult {
    let Target::Belief(id) = quarantine.target else {
        event.require(moves::QUARANTINERS)?;
        return precedence::require_grant(state, event, None);
    };
    if event.is(Role::Agent) {
        let belief = state.named_belief(id)?;
        beliefs::require_own_unpromoted(event, &belief, &state.named_claim(belief.claim)?)?;
    } else {
        event.require(moves::QUARANTINERS)?;
    }
    // A belief that is not there, having lost a race, must not void the group's other quarantines.
    state.belief(id).map_or(Ok(()), |belief| precedence::check_lowering(state, event, &belief))
}

pub(super) fn open(state: &mut State, event: &AuthoredEvent, target: &Target) {
    let belief = match target {
        Target::Belief(id) => beliefs::lowered_or_born(state, event, *id).map(|belief| belief.id),
        _ => None,
    };
    let (id, position) = (event.envelope.id, event.position);
    let mandate = precedence::mandate(state, event, belief);
    let quarantine = OpenQuarantine { id, position, by_agent: event.is(Role::Agent), mandate };
    let target = belief.map_or_else(|| target.clone(), Target::Belief);
    add(state, &target, &[quarantine], position, mandate);
    if let Some(belief) = belief.filter(|_| event.is_person()) {
        state.update(&belief.0, |belief: &mut Belief| belief.accept_overruling(event));
    }
}

/// Puts `target` under these quarantines, as a demotion at `position`.
pub(super) fn add(
    state: &mut State,
    target: &Target,
    quarantines: &[OpenQuarantine],
    position: u64,
    mandate: Mandate,
) {
    if let Target::Belief(id) = target
        && mandate != Mandate::Ungranted
    {
        quorum::cancel_promotions(state, *id);
    }
    match target {
        Target::Belief(id) => state.update(&id.0, |belief: &mut Belief| {
            belief.quarantines.retain(|open| !quarantines.contains(open));
            belief.quarantines.extend_from_slice(quarantines);
            belief.note_demotion(position, mandate);
            if belief.security != Security::Malicious {
                belief.security = Security::Quarantined;
            }
        }),
        Target::File(version) => state.update_file(&version.path, |file| {
            file.quarantines.retain(|(_, open)| !quarantines.contains(open));
            file.quarantines.extend(quarantines.iter().map(|open| (version.digest, open.clone())));
            file.demotions.push((Some(version.digest), position));
        }),
        Target::Source(name) => update_source(state, name, |open| {
            open.retain(|open| !quarantines.contains(open));
            open.extend_from_slice(quarantines);
        }),
        _ => debug_assert!(false, "no rule quarantines {target}"),
    }
}

fn update_source(state: &mut State, name: &str, edit: impl FnOnce(&mut Vec<OpenQuarantine>)) {
    let mut source: QuarantinedSource = state.get(name.as_bytes()).unwrap_or_default();
    edit(&mut source.0);
    if source.0.is_empty() {
        state.remove::<QuarantinedSource>(name.as_bytes());
    } else {
        state.put(name.as_bytes(), &source);
    }
}

pub(super) fn decide_clear(state: &State, event: &AuthoredEvent, clear: &Clear) -> RuleResult {
    let target = &clear.target;
    if !event.is(Role::Reviewer) {
        let message =
            format!("{} is not a reviewer, so cannot clear {target}", event.key.principal);
        return Err(Refusal::barred(Rule::QuarantineOneWay, message));
    }
    if let Target::Belief(id) = target
        && state.named_belief(*id)?.security == Security::Malicious
    {
        return Err(Refusal::raced(
            Rule::QuarantineOneWay,
            format!("{target} is `malicious`, which is final"),
        ));
    }
    let open = state.open_quarantines(target);
    let lifts_something = !clear.lifts.is_empty() || !clear.signals.is_empty();
    if !lifts_something
        || !clear.lifts.iter().all(|id| open.iter().any(|quarantine| quarantine.id == *id))
    {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("{target} has no such open quarantine"),
        ));
    }
    quorum::decide(state, event, &proposal(clear))
}

pub(super) fn apply_clear(state: &mut State, event: &AuthoredEvent, clear: &Clear) {
    let Some(votes) = quorum::cast(state, event, proposal(clear)) else { return };
    let is_lifted = |quarantine: &OpenQuarantine| clear.lifts.contains(&quarantine.id);
    let lifted = state.open_quarantines(&clear.target).into_iter().filter(is_lifted).collect();
    match &clear.target {
        Target::Belief(id) => state.update(&id.0, |belief: &mut Belief| {
            belief.quarantines.retain(|quarantine| !is_lifted(quarantine));
            if belief.quarantines.is_empty() {
                belief.security = Security::Clean;
            }
        }),
        Target::File(version) => state.update_file(&version.path, |file| {
            file.quarantines.retain(|(_, quarantine)| !is_lifted(quarantine));
            file.cleared_signals
                .extend(clear.signals.iter().map(|signal| (version.digest, signal.clone())));
            file.cleared_signals.sort_unstable();
            file.cleared_signals.dedup();
        }),
        Target::Source(name) => update_source(state, name, |open| open.retain(|it| !is_lifted(it))),
        other => debug_assert!(false, "no rule clears {other}"),
    }
    quorum::credit(
        state,
        &votes,
        &Vouched::Clearance {
            target: clear.target.clone(),
            lifted,
            signals: clear.signals.clone(),
        },
    );
}

fn proposal(clear: &Clear) -> Proposal {
    Proposal::Clear {
        target: clear.target.clone(),
        lifts: clear.lifts.clone(),
        signals: clear.signals.clone(),
    }
}
