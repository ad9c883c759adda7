//! Claims, adoption and reports.

use ledger_format::{
    self as format, Adopt, Dismiss, EventId, Freshness, Origin, Report, Retrieval, Role, Security,
    Sensitivity, Status, Target, Timestamp, Truth,
};

use super::{
    AuthoredEvent, Belief, Claim, LostAdoption, OpenReport, Refusal, Rule, RuleResult, Ruling,
    State, evidence, moves, precedence, quarantine, touch,
    transitions::{self, Move},
};

pub(super) fn decide_claim(event: &AuthoredEvent, claim: &format::Claim) -> RuleResult {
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
        repo: event.extras.repo.clone(),
        replaces: event.extras.replaces,
        sensitivity: statement.map_or(Sensitivity::Secret, |statement| statement.sensitivity),
        confidence: claim.confidence,
        origin: claim.origin,
        is_asserted: claim.origin == Origin::UserAsserted && touch::counts(state, event),
        expires: claim.expires,
        belief: None,
        checks: Vec::new(),
    };
    state.put(&event.envelope.id.0, &row);
}

pub(super) fn decide_adopt(state: &State, event: &AuthoredEvent, adopt: &Adopt) -> RuleResult {
    let claim = state.named_claim(adopt.claim)?;
    let newborn = adopted(event, adopt, &claim);
    for (from, to) in moves_of(adopt) {
        let step = Move { from, to, evidence: &adopt.evidence };
        transitions::decide_move(state, event, &newborn, &claim, step)?;
    }
    if let Some(belief) = claim.belief {
        // A second belief would be a way round the first one's quarantine.
        return Err(Refusal::raced(
            Rule::QuarantineOneWay,
            format!("that claim is already belief {}", belief.short()),
        ));
    }
    event.require_author()?;
    evidence::named(state, &claim, &adopt.evidence)?;
    if adopt.signals.is_empty() || !event.is_under_rules_2() || claim.author == event.key.principal
    {
        return Ok(());
    }
    event.require(moves::QUARANTINERS).map_err(|_| {
        let message = format!("the role {} cannot quarantine another's claim", event.role());
        Refusal::raced(Rule::Authority, message)
    })?;
    precedence::check_lowering(state, event, &newborn)
}

pub(super) fn apply_adopt(state: &mut State, event: &AuthoredEvent, adopt: &Adopt) {
    let Some(claim) = super::decided(state.claim(adopt.claim)) else { return };
    let mut belief = adopted(event, adopt, &claim);
    for (from, to) in moves_of(adopt) {
        let step = Move { from, to, evidence: &adopt.evidence };
        transitions::apply_move(state, event, &mut belief, step);
    }
    state.put(&adopt.claim.0, &Claim { belief: Some(belief.id), ..claim });
    state.put(&belief.id.0, &belief);
    if !adopt.signals.is_empty() {
        quarantine::open(state, event, &Target::Belief(belief.id));
    }
}

/// The belief that an event lowers when it names `id`. If that adoption had no effect, a reviewer's
/// decision still holds on the claim: otherwise an agent could undo it by voiding its own adoption.
pub(super) fn lowered(state: &State, event: &AuthoredEvent, id: EventId) -> Option<Belief> {
    state.belief(id).or_else(|| {
        let lost =
            state.lost_adoption(id).filter(|_| event.is_under_rules_2() && event.is_person());
        let LostAdoption { claim: claim_id, position, time } = lost?;
        let claim = state.claim(claim_id)?;
        let unborn = || Some(newborn(id, position, time, claim_id, &claim));
        claim.belief.map_or_else(unborn, |belief| state.belief(belief))
    })
}

/// As [`lowered`], and gives the claim that belief if it has none.
pub(super) fn lowered_or_born(
    state: &mut State,
    event: &AuthoredEvent,
    id: EventId,
) -> Option<Belief> {
    let belief = lowered(state, event, id)?;
    if state.belief(belief.id).is_none() {
        state.update(&belief.claim.0, |claim: &mut Claim| claim.belief = Some(id));
        state.put(&id.0, &belief);
    }
    Some(belief)
}

pub(super) fn apply_report(state: &mut State, event: &AuthoredEvent, report: &Report) {
    let open =
        OpenReport { id: event.envelope.id, position: event.position, belief: report.belief };
    state.put(&[report.belief.0, open.id.0].concat(), &open);
}

pub(super) fn apply_dismiss(state: &mut State, event: &AuthoredEvent, dismiss: &Dismiss) {
    for report in &dismiss.reports {
        state.remove::<OpenReport>(&[dismiss.belief.0, report.0].concat());
    }
    state.update(&dismiss.belief.0, |belief: &mut Belief| belief.accept_overruling(event));
}

/// An agent may hide or quarantine only its own belief, and only until someone vouches for it.
pub(super) fn require_own_unpromoted(
    event: &AuthoredEvent,
    belief: &Belief,
    claim: &Claim,
) -> RuleResult {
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

/// An adoption above the floor is judged as the moves that would lead there.
pub(super) fn moves_of(adopt: &Adopt) -> impl Iterator<Item = (Status, Status)> {
    let truth = (Status::Truth(Truth::Unverified), Status::Truth(adopt.truth));
    let retrieval = (Status::Retrieval(Retrieval::Restricted), Status::Retrieval(adopt.retrieval));
    [truth, retrieval].into_iter().filter(|(from, to)| from != to)
}

fn adopted(event: &AuthoredEvent, adopt: &Adopt, claim: &Claim) -> Belief {
    let born = newborn(event.envelope.id, event.position, event.envelope.time, adopt.claim, claim);
    Belief { basis: adopt.evidence.clone(), ..born }
}

pub(crate) fn newborn(
    id: EventId,
    position: u64,
    time: Timestamp,
    claim_id: EventId,
    claim: &Claim,
) -> Belief {
    Belief {
        id,
        position,
        claim: claim_id,
        truth: Truth::Unverified,
        retrieval: Retrieval::Restricted,
        security: Security::Clean,
        freshness: Freshness::Fresh,
        verified_at: time,
        confirmed: claim.is_asserted,
        promoted_at: None,
        vouched_by: None,
        successor: None,
        basis: Vec::new(),
        set_aside: Vec::new(),
        quarantines: Vec::new(),
        unseen_quarantines: Vec::new(),
        demotions: Vec::new(),
        ungranted_demotions: Vec::new(),
        ruling: Ruling::default(),
        overruled_at: None,
        expires_only_by_claim: false,
    }
}
