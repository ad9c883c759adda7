//! `require_touch`: a person's event that raises trust counts only if a device saw them there.

use ledger_format::{Body, Role};

use super::{AuthoredEvent, Refusal, Rule, RuleResult, State, beliefs, moves};

pub(super) fn check(state: &State, event: &AuthoredEvent) -> RuleResult {
    // Whoever switches it on shows, by doing so, that they can switch it off again.
    if event.extras.require_touch == Some(true) && !event.touched {
        let message = "a policy with `require_touch` must itself be signed with a touch";
        return Err(Refusal::raced(Rule::Touch, message));
    }
    if event.is_person() && raises_trust(event.body) && !counts(state, event) {
        let kind = event.body.kind();
        let message = format!("with `require_touch`, this `{kind}` counts only with a touch");
        return Err(Refusal::raced(Rule::Touch, message));
    }
    Ok(())
}

/// Whether the event has a touch, or needs none.
pub(super) fn counts(state: &State, event: &AuthoredEvent) -> bool {
    event.touched || !state.settings().require_touch
}

/// Whether a person's event with this body needs a touch under `require_touch`.
pub fn raises_trust(body: &Body) -> bool {
    match body {
        Body::Adopt(adopt) => beliefs::moves_of(adopt).any(|(from, to)| moves::vouches(from, to)),
        Body::Transition(transition) => moves::vouches(transition.from, transition.to),
        Body::Enrol(enrol) => !enrol.roles.contains(&Role::Agent),
        Body::Clear(_)
        | Body::Approve(_)
        | Body::Dismiss(_)
        | Body::Policy(_)
        | Body::Upgrade(_)
        | Body::Acknowledge(_) => true,
        // Without a touch, a claim confirms nothing and evidence is no verifier's support.
        Body::Claim(_) | Body::Evidence(_) => false,
        Body::Genesis(_)
        | Body::Revoke(_)
        | Body::Report(_)
        | Body::Quarantine(_)
        | Body::Retire(_)
        | Body::Withdraw(_)
        | Body::Labels(_)
        | Body::Refusal(_)
        | Body::Erase(_)
        | Body::Merge(_)
        | Body::Receipt(_)
        | Body::Task(_)
        | Body::Activity(_)
        | Body::Cover(_) => false,
    }
}
