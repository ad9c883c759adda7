//! Moves of a belief along its axes.

use ledger_format::{EventId, Freshness, Retrieval, Role, Status, Transition, Truth};

use super::{
    AuthoredEvent, Belief, Claim, Evidence, Mandate, Proposal, Refusal, Rule, RuleResult, State,
    beliefs, evidence, moves, precedence, quarantine, quorum,
    revocation::{self, Vouched},
};
use crate::gate;

#[derive(Clone, Copy)]
pub(super) struct Move<'a> {
    pub from: Status,
    pub to: Status,
    pub evidence: &'a [EventId],
}

impl<'a> Move<'a> {
    fn of(transition: &'a Transition) -> Self {
        Self { from: transition.from, to: transition.to, evidence: &transition.evidence }
    }

    fn vouches(self) -> bool {
        moves::vouches(self.from, self.to)
    }
}

pub(super) fn decide(state: &State, event: &AuthoredEvent, transition: &Transition) -> RuleResult {
    let step = Move::of(transition);
    let lowered = (!step.vouches()).then(|| beliefs::lowered(state, event, transition.belief));
    let belief = lowered.flatten().map_or_else(|| state.named_belief(transition.belief), Ok)?;
    decide_move(state, event, &belief, &state.named_claim(belief.claim)?, step)?;
    match transition.successor {
        Some(successor) if !outlasts_races(event) => state.named_belief(successor).map(drop),
        _ => Ok(()),
    }
}

pub(super) fn apply(state: &mut State, event: &AuthoredEvent, transition: &Transition) {
    let step = Move::of(transition);
    let found = match step.vouches() {
        true => state.belief(transition.belief),
        false => beliefs::lowered_or_born(state, event, transition.belief),
    };
    let Some(mut belief) = super::decided(found) else { return };
    apply_move(state, event, &mut belief, step);
    let successor =
        transition.successor.filter(|id| *id != belief.id && state.belief(*id).is_some());
    belief.successor = successor.or(belief.successor).filter(|_| belief.truth == Truth::Superseded);
    state.put(&belief.id.0, &belief);
}

pub(super) fn decide_move(
    state: &State,
    event: &AuthoredEvent,
    belief: &Belief,
    claim: &Claim,
    step: Move,
) -> RuleResult {
    let Move { from, to, .. } = step;
    if moves::raises(from, to) && claim.author == event.key.principal && !event.is(Role::Reviewer) {
        return Err(Refusal::barred(
            Rule::NoSelfPromotion,
            format!("{} cannot raise its own claim to `{to}`", claim.author),
        ));
    }
    quarantine::check_one_way(from, to)?;
    require_mover(event, belief, claim, step)?;
    check_start(event, belief, step)?;
    check_demotions_seen(event, belief, step)?;
    if moves::is_promotion(to) {
        evidence::check_gate(state, event, claim, to, step.evidence)?;
    }
    precedence::check_move(state, event, (belief, claim), (from, to))?;
    promotion_vote(event, belief, to).map_or(Ok(()), |vote| quorum::decide(state, event, &vote))
}

fn require_mover(event: &AuthoredEvent, belief: &Belief, claim: &Claim, step: Move) -> RuleResult {
    let Move { from, to, .. } = step;
    let hiding = (Status::Retrieval(Retrieval::Restricted), Status::Retrieval(Retrieval::Hidden));
    if event.is(Role::Agent) && (from, to) == hiding {
        return beliefs::require_own_unpromoted(event, belief, claim);
    }
    match moves::roles(from, to) {
        [] => Err(Refusal::barred(
            Rule::Authority,
            format!("no role may move {} from `{from}` to `{to}`", to.axis()),
        )),
        roles => event.require(roles),
    }
}

/// Whether it is a reviewer's carried event, which a program must not void by getting in first.
fn outlasts_races(event: &AuthoredEvent) -> bool {
    event.is_under_rules_2() && event.is_person() && event.is_carried()
}

fn check_start(event: &AuthoredEvent, belief: &Belief, step: Move) -> RuleResult {
    let now = belief.status(step.from.axis());
    let was_moved_by_program =
        matches!(now, Status::Truth(_) | Status::Retrieval(_)) && !belief.ruling.includes(now);
    if now == step.from || outlasts_races(event) && (!step.vouches() || was_moved_by_program) {
        return Ok(());
    }
    let message = format!("belief {} is `{now}`, not `{}`", belief.id.short(), step.from);
    Err(Refusal::raced(Rule::Precondition, message))
}

fn check_demotions_seen(event: &AuthoredEvent, belief: &Belief, step: Move) -> RuleResult {
    let is_excused = |at: &u64| outlasts_races(event) && belief.ungranted_demotions.contains(at);
    if !step.vouches() || belief.demotions.iter().all(|at| (event.has_seen)(*at) || is_excused(at))
    {
        return Ok(());
    }
    let message = format!("belief {} was demoted meanwhile", belief.id.short());
    Err(Refusal::raced(Rule::Precondition, message))
}

fn promotion_vote(event: &AuthoredEvent, belief: &Belief, to: Status) -> Option<Proposal> {
    (event.is_under_rules_2() && event.is_person() && moves::is_promotion(to))
        .then_some(Proposal::Promote { belief: belief.id, to })
}

pub(super) fn apply_move(
    state: &mut State,
    event: &AuthoredEvent,
    belief: &mut Belief,
    step: Move,
) {
    if !step.vouches() {
        return demote(state, event, belief, step.to);
    }
    let vouched = Vouched::Claim { id: belief.claim, by_person: event.is_person() };
    if let Some(proposal) = promotion_vote(event, belief, step.to) {
        let Some(votes) = quorum::cast_on(state, event, proposal, step.evidence) else { return };
        quorum::credit(state, &votes, &vouched);
        let named_by_all = |id: &EventId| votes.iter().all(|vote| vote.evidence.contains(id));
        replace_basis(state, belief, step.evidence.iter().copied().filter(named_by_all).collect());
    } else {
        revocation::note(state, event.key.enrolled_at, event.position, &vouched);
        if moves::is_promotion(step.to) {
            extend_basis(state, event, belief, step.evidence);
        }
    }
    raise(state, event, belief, step);
}

fn demote(state: &mut State, event: &AuthoredEvent, belief: &mut Belief, to: Status) {
    let mandate = precedence::mandate(state, event, Some(belief.id));
    set(event, belief, moves::lower_of(belief.status(to.axis()), to));
    belief.note_demotion(event.position, mandate);
    if mandate == Mandate::Person {
        belief.accept_overruling(event);
    }
    if mandate != Mandate::Ungranted {
        quorum::cancel_promotions(state, belief.id);
    }
    if to == Status::Freshness(Freshness::Expired) {
        belief.expires_only_by_claim =
            event.is_under_rules_2() && belief.confirmed && mandate == Mandate::Ungranted;
    }
}

fn raise(state: &State, event: &AuthoredEvent, belief: &mut Belief, step: Move) {
    set(event, belief, step.to);
    if moves::raises(step.from, step.to) {
        belief.promoted_at.get_or_insert(event.position);
    }
    if event.is_person() && event.is_carried() && moves::is_promotion(step.to) {
        belief.note_unseen_demotions(event);
        let unseen = gate::ungranted_quarantines_behind(state, belief);
        let unseen = unseen.iter().filter(|open| !(event.has_seen)(open.position));
        belief.unseen_quarantines.extend(unseen.map(|open| open.id));
    }
    if step.to == Status::Truth(Truth::Supported) {
        belief.vouched_by = Some(event.key.principal.clone());
        // The time so far may be the author's own word.
        belief.verified_at = event.envelope.time;
    }
    if matches!(step.to, Status::Truth(Truth::Supported) | Status::Freshness(Freshness::Fresh)) {
        mark_verified(event, belief);
    }
}

fn set(event: &AuthoredEvent, belief: &mut Belief, to: Status) {
    match to {
        Status::Truth(truth) => belief.truth = truth,
        Status::Retrieval(retrieval) => belief.retrieval = retrieval,
        Status::Security(security) => belief.security = security,
        Status::Freshness(freshness) => belief.freshness = freshness,
        _ => debug_assert!(false, "the table has no move to {to}"),
    }
    if !event.is_person() {
        return;
    }
    match to {
        Status::Truth(truth) => belief.ruling.truth = Some(truth),
        Status::Retrieval(retrieval) => belief.ruling.retrieval = Some(retrieval),
        _ => {}
    }
}

/// A backdated verification ages nothing.
pub(super) fn mark_verified(event: &AuthoredEvent, belief: &mut Belief) {
    belief.verified_at = belief.verified_at.max(event.envelope.time);
    belief.confirmed |= event.is(Role::Reviewer);
}

/// Only what the reviewers named is served. What the author rested it on can still taint it.
fn replace_basis(state: &State, belief: &mut Belief, named: Vec<EventId>) {
    let is_authors = |id: &EventId| state.get::<Evidence>(&id.0).is_some_and(|it| it.by_author);
    let dropped = std::mem::replace(&mut belief.basis, named);
    let dropped = dropped.into_iter().filter(|id| !belief.basis.contains(id) && is_authors(id));
    belief.set_aside.extend(dropped);
}

/// Under rules 2 a program adds only verifiers' evidence, and none to what a reviewer promoted.
fn extend_basis(state: &State, event: &AuthoredEvent, belief: &mut Belief, named: &[EventId]) {
    if !event.is_under_rules_2() {
        belief.basis.extend(named);
    } else if !belief.ruling.promotes() {
        let is_verifiers =
            |id: &&EventId| state.get::<Evidence>(&id.0).is_some_and(|it| it.is_verifier_grade);
        belief.basis.extend(named.iter().filter(is_verifiers));
    }
    belief.basis.sort_unstable();
    belief.basis.dedup();
}
