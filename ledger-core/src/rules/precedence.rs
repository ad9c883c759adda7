//! A person's word comes first: no program raises what a reviewer lowered, or lowers what a reviewer
//! vouched for, beyond what the signed policy grants it.
//!
//! Who did what is recorded under every version of the rules, so that an upgrade protects earlier
//! decisions too. Only rules 2 refuse anything for it, and always as a race: a carried event may
//! have been signed before the upgrade, or before the reviewer decided.

use bincode::{Decode, Encode};
use ledger_format::{EventId, Freshness, Retrieval, Role, Security, Status, Truth};

use super::{AuthoredEvent, Belief, Claim, Refusal, Rule, RuleResult, State, moves};
use crate::gate;

/// By what right an event takes trust away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub enum Mandate {
    Person,
    /// A program that the policy allows to lower what a reviewer vouched for.
    Granted,
    Ungranted,
}

/// Where a reviewer last left each of the two axes that programs can raise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Encode, Decode)]
pub struct Ruling {
    pub truth: Option<Truth>,
    pub retrieval: Option<Retrieval>,
}

impl Ruling {
    /// Whether a reviewer left either axis below the top.
    pub fn holds_back(self) -> bool {
        self.truth.is_some_and(|truth| truth != Truth::Supported)
            || self.retrieval.is_some_and(|retrieval| retrieval != Retrieval::Normal)
    }

    /// Whether a reviewer left either axis at the top.
    pub fn promotes(self) -> bool {
        self.truth == Some(Truth::Supported) || self.retrieval == Some(Retrieval::Normal)
    }

    pub(super) fn promotes_fully(self) -> bool {
        self.truth == Some(Truth::Supported) && self.retrieval == Some(Retrieval::Normal)
    }

    pub(super) fn includes(self, status: Status) -> bool {
        [self.truth.map(Status::Truth), self.retrieval.map(Status::Retrieval)]
            .contains(&Some(status))
    }
}

impl Belief {
    /// Whether a reviewer asserted, confirmed or promoted it.
    pub fn is_endorsed(&self) -> bool {
        self.confirmed || self.ruling.promotes()
    }

    /// Notes a demotion, and whether it overrules a reviewer.
    pub(super) fn note_demotion(&mut self, position: u64, mandate: Mandate) {
        self.demotions.push(position);
        if mandate == Mandate::Ungranted {
            self.ungranted_demotions.push(position);
        }
        if mandate != Mandate::Person && self.is_endorsed() {
            self.overruled_at = Some(position);
        }
    }

    /// A reviewer who lowers a belief, or dismisses it, accepts what they had seen programs do to it.
    pub(super) fn accept_overruling(&mut self, event: &AuthoredEvent) {
        self.overruled_at.take_if(|position| (event.has_seen)(*position));
    }

    /// A demotion that got in ahead of a reviewer's promotion overrules it too.
    pub(super) fn note_unseen_demotions(&mut self, event: &AuthoredEvent) {
        let unseen = self.ungranted_demotions.iter().rfind(|at| !(event.has_seen)(**at));
        self.overruled_at = self.overruled_at.or(unseen.copied());
    }
}

impl State {
    /// The position of a program's event that lowered or tainted what a reviewer vouched for, if that
    /// still stands and no reviewer has dealt with it. The inbox lists these.
    pub fn overruling(&self, belief: &Belief) -> Option<u64> {
        if !belief.is_endorsed() || belief.ruling.holds_back() {
            return None;
        }
        let is_lowered = belief.truth != Truth::Supported
            || belief.retrieval != Retrieval::Normal
            || belief.security != Security::Clean
            || belief.freshness != Freshness::Fresh;
        belief.overruled_at.filter(|_| is_lowered).or_else(|| {
            let open = gate::quarantines_of(self, &gate::taint(self, belief)?);
            let newest = open.iter().map(|it| it.position).max();
            newest.filter(|_| open.iter().all(|it| it.mandate != Mandate::Person))
        })
    }
}

/// `belief` is what the event lowers, unless that is a file or a source.
pub(super) fn mandate(state: &State, event: &AuthoredEvent, belief: Option<EventId>) -> Mandate {
    let is_granted = || {
        if !event.is_under_rules_2() {
            return !event.is(Role::Agent);
        }
        event.key.revoked_at.is_none()
            && (state.settings().may_lower.contains(&event.role())
                || belief.is_some_and(|belief| is_bound_probe(state, event, belief)))
    };
    match event.is_person() {
        true => Mandate::Person,
        false if is_granted() => Mandate::Granted,
        false => Mandate::Ungranted,
    }
}

pub(super) fn check_move(
    state: &State,
    event: &AuthoredEvent,
    (belief, claim): (&Belief, &Claim),
    (from, to): (Status, Status),
) -> RuleResult {
    if !event.is_under_rules_2() || event.is_person() {
        Ok(())
    } else if moves::vouches(from, to) {
        check_raise(state, event, belief, claim)
    } else {
        check_demotion(state, event, belief, claim, to)
    }
}

fn check_raise(state: &State, event: &AuthoredEvent, belief: &Belief, claim: &Claim) -> RuleResult {
    let name = belief.id.short();
    let is_disputed = belief.ruling.truth != Some(Truth::Supported)
        && claim.checks.iter().any(|check| check.by_person && !check.supports);
    if belief.ruling.holds_back() || is_disputed {
        let message = format!("a reviewer lowered belief {name}, so only a reviewer can raise it");
        return Err(Refusal::raced(Rule::Authority, message));
    }
    if event.is(Role::Probe) && !is_bound_probe(state, event, belief.id) {
        let message = format!("the signed policy binds no probe to belief {name}");
        return Err(Refusal::raced(Rule::EvidenceGate, message));
    }
    Ok(())
}

fn check_demotion(
    state: &State,
    event: &AuthoredEvent,
    belief: &Belief,
    claim: &Claim,
    to: Status,
) -> RuleResult {
    match to {
        // A stale belief is still served.
        Status::Freshness(Freshness::Stale) => Ok(()),
        Status::Freshness(_) if is_due_to_expire(state, event, belief, claim) => Ok(()),
        // It taints whatever cites it, whoever vouched for that.
        Status::Security(Security::Malicious) => require_grant(state, event, Some(belief.id)),
        _ => check_lowering(state, event, belief),
    }
}

/// Lowering a belief needs a grant once a reviewer has vouched for it.
pub(super) fn check_lowering(state: &State, event: &AuthoredEvent, belief: &Belief) -> RuleResult {
    if belief.is_endorsed() { require_grant(state, event, Some(belief.id)) } else { Ok(()) }
}

pub(super) fn require_grant(
    state: &State,
    event: &AuthoredEvent,
    belief: Option<EventId>,
) -> RuleResult {
    if !event.is_under_rules_2() || mandate(state, event, belief) != Mandate::Ungranted {
        return Ok(());
    }
    let role = event.role();
    let message = format!(
        "the policy's `may_lower` does not let the role {role} take away what a reviewer vouched for"
    );
    Err(Refusal::raced(Rule::Authority, message))
}

fn is_bound_probe(state: &State, event: &AuthoredEvent, belief: EventId) -> bool {
    event.is(Role::Probe) && state.policy().terms.probes.iter().any(|probe| probe.belief == belief)
}

fn is_due_to_expire(state: &State, event: &AuthoredEvent, belief: &Belief, claim: &Claim) -> bool {
    let now = event.envelope.time;
    claim.expires.is_some_and(|expires| expires <= now)
        || gate::is_older_than(belief, state.policy().terms.expire_after_seconds, now)
}
