//! Claims, adoption, moves along the axes, and reports.

use ledger_format::{
    self as format, Adopt, Dismiss, EventId, Freshness, Origin, Report, Retrieval, Role, Security,
    Sensitivity, Status, Target, Transition, Truth,
};

use super::{
    AuthoredEvent, Belief, Claim, Decision, OpenReport, Refusal, Rule, State, evidence, moves,
    quarantine,
    revocation::{self, Vouched},
};

pub(super) fn decide_claim(event: &AuthoredEvent, claim: &format::Claim) -> Decision {
    match claim.origin {
        Origin::UserAsserted => event.require(&[Role::Reviewer]),
        Origin::PolicyAsserted => event.require(&[Role::Policy]),
        _ => event.require_author(),
    }
}

pub(super) fn apply_claim(state: &mut State, event: &AuthoredEvent, claim: &format::Claim) {
    let statement = event.envelope.content.get(claim.statement.slot as usize);
    let row = Claim {
        position: event.position,
        author: event.key.principal.clone(),
        scope: claim.scope.clone(),
        sensitivity: statement.map_or(Sensitivity::Secret, |statement| statement.sensitivity),
        confidence: claim.confidence,
        origin: claim.origin,
        expires: claim.expires,
        belief: None,
        checks: Vec::new(),
    };
    state.put(&event.envelope.id.0, &row);
}

pub(super) fn decide_adopt(state: &State, event: &AuthoredEvent, adopt: &Adopt) -> Decision {
    let claim = state.named_claim(adopt.claim)?;
    let newborn = newborn(event, adopt, &claim);
    for (from, to) in moves_of(adopt) {
        decide_move(
            state,
            event,
            &Move { belief: &newborn, claim: &claim, from, to, evidence: &adopt.evidence },
        )?;
    }
    if let Some(belief) = claim.belief {
        // A second belief would be a way round the first one's quarantine.
        return Err(Refusal::raced(
            Rule::QuarantineOneWay,
            format!("that claim is already belief {}", belief.short()),
        ));
    }
    event.require_author()?;
    evidence::named(state, &claim, &adopt.evidence).map(drop)
}

pub(super) fn apply_adopt(state: &mut State, event: &AuthoredEvent, adopt: &Adopt) {
    let Some(mut claim) = state.claim(adopt.claim) else { return };
    let mut belief = newborn(event, adopt, &claim);
    for (from, to) in moves_of(adopt) {
        make_move(state, event, &mut belief, from, to);
    }
    claim.belief = Some(belief.id);
    state.put(&adopt.claim.0, &claim);
    state.put(&belief.id.0, &belief);
    if !adopt.signals.is_empty() {
        quarantine::open(state, event, &Target::Belief(belief.id));
    }
}

pub(super) fn decide_transition(
    state: &State,
    event: &AuthoredEvent,
    transition: &Transition,
) -> Decision {
    let belief = state.named_belief(transition.belief)?;
    let claim = state.named_claim(belief.claim)?;
    let Transition { from, to, evidence, .. } = transition;
    decide_move(
        state,
        event,
        &Move { belief: &belief, claim: &claim, from: *from, to: *to, evidence },
    )?;
    transition.successor.map_or(Ok(()), |successor| state.named_belief(successor).map(drop))
}

pub(super) fn apply_transition(state: &mut State, event: &AuthoredEvent, transition: &Transition) {
    let Some(mut belief) = state.belief(transition.belief) else { return };
    make_move(state, event, &mut belief, transition.from, transition.to);
    belief.successor = transition.successor.or(belief.successor);
    if moves::is_promotion(transition.to) {
        belief.basis.extend(&transition.evidence);
        belief.basis.sort_unstable();
        belief.basis.dedup();
    }
    state.put(&belief.id.0, &belief);
}

pub(super) fn apply_report(state: &mut State, event: &AuthoredEvent, report: &Report) {
    let open =
        OpenReport { id: event.envelope.id, position: event.position, belief: report.belief };
    state.put(&[report.belief.0, open.id.0].concat(), &open);
}

pub(super) fn apply_dismiss(state: &mut State, dismiss: &Dismiss) {
    for report in &dismiss.reports {
        state.remove::<OpenReport>(&[dismiss.belief.0, report.0].concat());
    }
}

/// An agent may hide or quarantine only its own belief, and only until someone vouches for it.
pub(super) fn require_own_unpromoted(
    event: &AuthoredEvent,
    belief: &Belief,
    claim: &Claim,
) -> Decision {
    if claim.author != event.key.principal {
        return Err(Refusal::barred(
            Rule::Authority,
            "an agent cannot take away a belief that another wrote",
        ));
    }
    belief.promoted_at.map_or(Ok(()), |position| {
        let message = format!(
            "belief {} has been promoted, so an agent cannot take it away",
            belief.id.short()
        );
        Err(Refusal::barred(Rule::Authority, message).raced_if(!(event.has_seen)(position)))
    })
}

struct Move<'a> {
    belief: &'a Belief,
    claim: &'a Claim,
    from: Status,
    to: Status,
    evidence: &'a [EventId],
}

fn decide_move(state: &State, event: &AuthoredEvent, step: &Move) -> Decision {
    let Move { belief, claim, from, to, .. } = *step;
    if moves::raises(from, to) && claim.author == event.key.principal && !event.is(Role::Reviewer) {
        return Err(Refusal::barred(
            Rule::NoSelfPromotion,
            format!("{} cannot raise its own claim to `{to}`", claim.author),
        ));
    }
    quarantine::check_one_way(from, to)?;
    require_mover(event, step)?;
    let (now, name) = (belief.status(from.axis()), belief.id.short());
    if now != from {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("belief {name} is `{now}`, not `{from}`"),
        ));
    }
    if moves::vouches(from, to)
        && belief.demotions.iter().any(|&position| !(event.has_seen)(position))
    {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("belief {name} was demoted meanwhile"),
        ));
    }
    if moves::is_promotion(to) {
        evidence::check_gate(state, event, claim, to, step.evidence)
    } else {
        Ok(())
    }
}

fn require_mover(event: &AuthoredEvent, step: &Move) -> Decision {
    let Move { from, to, .. } = *step;
    if event.is(Role::Agent)
        && (from, to)
            == (Status::Retrieval(Retrieval::Restricted), Status::Retrieval(Retrieval::Hidden))
    {
        return require_own_unpromoted(event, step.belief, step.claim);
    }
    match moves::roles(from, to) {
        [] => Err(Refusal::barred(
            Rule::Authority,
            format!("no role may move {} from `{from}` to `{to}`", to.axis()),
        )),
        roles => event.require(roles),
    }
}

fn make_move(
    state: &mut State,
    event: &AuthoredEvent,
    belief: &mut Belief,
    from: Status,
    to: Status,
) {
    match to {
        Status::Truth(truth) => belief.truth = truth,
        Status::Retrieval(retrieval) => belief.retrieval = retrieval,
        Status::Security(security) => belief.security = security,
        Status::Freshness(freshness) => belief.freshness = freshness,
        _ => return,
    }
    if !moves::vouches(from, to) {
        return belief.demotions.push(event.position);
    }
    revocation::note(state, event.key.enrolled_at, event.position, &Vouched::Claim(belief.claim));
    if moves::raises(from, to) {
        belief.promoted_at.get_or_insert(event.position);
    }
    if to == Status::Truth(Truth::Supported) {
        belief.vouched_by = Some(event.key.principal.clone());
    }
    if matches!(to, Status::Truth(Truth::Supported) | Status::Freshness(Freshness::Fresh)) {
        mark_verified(event, belief);
    }
}

pub(super) fn mark_verified(event: &AuthoredEvent, belief: &mut Belief) {
    belief.verified_at = event.envelope.time;
    belief.confirmed |= event.is(Role::Reviewer);
}

/// An adoption above the floor is judged as the moves that would lead there.
fn moves_of(adopt: &Adopt) -> impl Iterator<Item = (Status, Status)> {
    let truth = (Status::Truth(Truth::Unverified), Status::Truth(adopt.truth));
    let retrieval = (Status::Retrieval(Retrieval::Restricted), Status::Retrieval(adopt.retrieval));
    [truth, retrieval].into_iter().filter(|(from, to)| from != to)
}

fn newborn(event: &AuthoredEvent, adopt: &Adopt, claim: &Claim) -> Belief {
    Belief {
        id: event.envelope.id,
        position: event.position,
        claim: adopt.claim,
        truth: Truth::Unverified,
        retrieval: Retrieval::Restricted,
        security: Security::Clean,
        freshness: Freshness::Fresh,
        verified_at: event.envelope.time,
        confirmed: claim.origin == Origin::UserAsserted,
        promoted_at: None,
        vouched_by: None,
        successor: None,
        basis: adopt.evidence.clone(),
        quarantines: Vec::new(),
        demotions: Vec::new(),
    }
}
