//! Who may move a belief from one state to another.

use ledger_format::{
    Freshness::{Expired, Fresh, Stale},
    Retrieval::{Blocked, Hidden, Normal, PrivilegedOnly, Restricted},
    Role::{self, Observer, Policy, Probe, Reflection, Reviewer, Sentinel, System},
    Security::{Clean, Malicious, Quarantined, Suspicious},
    Status::{self, Freshness, Retrieval, Security, Truth},
    Truth::{Contradicted, Superseded, Supported, Unverified},
};

/// Every permitted move. Any other is refused. An agent's two moves depend on whose belief it is,
/// so they are judged with that in hand.
const MOVES: &[(Status, Status, &[Role])] = &[
    (Truth(Unverified), Truth(Supported), &[Reviewer, Probe, Reflection, Observer]),
    (Truth(Unverified), Truth(Contradicted), &[Reviewer, Probe, Sentinel, Reflection]),
    (Truth(Unverified), Truth(Superseded), &[Reviewer]),
    (Truth(Supported), Truth(Contradicted), &[Reviewer, Probe, Sentinel, Reflection]),
    (Truth(Supported), Truth(Superseded), &[Reviewer, Reflection]),
    (Truth(Contradicted), Truth(Supported), &[Reviewer, Probe]),
    (Truth(Contradicted), Truth(Superseded), &[Reviewer, Reflection]),
    (Retrieval(Hidden), Retrieval(Restricted), &[Reviewer, Reflection]),
    (Retrieval(Hidden), Retrieval(Blocked), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Restricted), Retrieval(Hidden), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Restricted), Retrieval(Normal), &[Reviewer, Probe]),
    (Retrieval(Restricted), Retrieval(Blocked), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Normal), Retrieval(Hidden), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Normal), Retrieval(Restricted), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Normal), Retrieval(PrivilegedOnly), &[Reviewer, Policy]),
    (Retrieval(Normal), Retrieval(Blocked), &[Reviewer, Policy, Sentinel]),
    (Retrieval(PrivilegedOnly), Retrieval(Restricted), &[Reviewer, Policy]),
    (Retrieval(PrivilegedOnly), Retrieval(Blocked), &[Reviewer, Policy, Sentinel]),
    (Retrieval(Blocked), Retrieval(Hidden), &[Reviewer]),
    (Security(Clean), Security(Suspicious), &[Reviewer, Probe, Sentinel]),
    (Security(Clean), Security(Quarantined), QUARANTINERS),
    (Security(Suspicious), Security(Clean), &[Reviewer]),
    (Security(Suspicious), Security(Quarantined), QUARANTINERS),
    (Security(Quarantined), Security(Clean), &[Reviewer]),
    (Security(Quarantined), Security(Malicious), &[Reviewer, Sentinel]),
    (Freshness(Fresh), Freshness(Stale), &[System]),
    (Freshness(Stale), Freshness(Fresh), &[Reviewer, Probe, Observer]),
    (Freshness(Stale), Freshness(Expired), &[System]),
    (Freshness(Expired), Freshness(Fresh), &[Reviewer, Probe, Observer]),
];

pub(super) const QUARANTINERS: &[Role] = &[Reviewer, Probe, Sentinel];

/// The roles that may make a move; none if there is no such move.
pub(super) fn roles(from: Status, to: Status) -> &'static [Role] {
    MOVES.iter().find(|row| (row.0, row.1) == (from, to)).map_or(&[], |row| row.2)
}

/// Whether a move makes a belief more trusted or more visible.
pub(super) fn raises(from: Status, to: Status) -> bool {
    is_promotion(to)
        || to == Freshness(Fresh)
        || matches!(from, Retrieval(Hidden | Blocked)) && to != Retrieval(Blocked)
}

/// Whether a move gives trust. Every other move is a demotion.
pub fn vouches(from: Status, to: Status) -> bool {
    raises(from, to) || to == Security(Clean)
}

/// Whether a move must name the evidence that it rests on.
pub(super) fn is_promotion(to: Status) -> bool {
    matches!(to, Truth(Supported) | Retrieval(Normal))
}

/// The less trusted of two states on one axis.
pub(super) fn lower_of(left: Status, right: Status) -> Status {
    const FALLING: &[Status] = &[
        Truth(Supported),
        Truth(Unverified),
        Truth(Contradicted),
        Truth(Superseded),
        Retrieval(Normal),
        Retrieval(PrivilegedOnly),
        Retrieval(Restricted),
        Retrieval(Hidden),
        Retrieval(Blocked),
        Security(Clean),
        Security(Suspicious),
        Security(Quarantined),
        Security(Malicious),
        Freshness(Fresh),
        Freshness(Stale),
        Freshness(Expired),
    ];
    std::cmp::max_by_key(left, right, |status| FALLING.iter().position(|it| it == status))
}
