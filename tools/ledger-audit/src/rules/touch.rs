//! Which of a person's events need a touch (SPEC.md section 6, "Touch").

use ledger_format::{Body, Role};

use super::moves::Move;

/// Whether it is of a sort that `require_touch` applies to.
pub fn needs_touch(body: &Body) -> bool {
    match body {
        Body::Adopt(adopt) => Move::of_adoption(adopt).any(Move::vouches),
        Body::Transition(transition) => Move::of_transition(transition).vouches(),
        Body::Enrol(enrol) => !enrol.roles.contains(&Role::Agent),
        Body::Clear(_)
        | Body::Approve(_)
        | Body::Dismiss(_)
        | Body::Policy(_)
        | Body::Upgrade(_)
        | Body::Acknowledge(_) => true,
        _ => false,
    }
}
