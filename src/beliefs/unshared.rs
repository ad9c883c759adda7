//! Text with a credential in it, which stays on this machine until a person promotes its belief.

use ledger_format::{Body, EventId, Record, Status, Truth};

use crate::{ledger::View, text::credentials};

/// Whether `record` is a claim or evidence that holds a credential, and no promotion covers it.
/// With no `view`, none does.
pub(crate) fn holds_back_credential(view: Option<&View>, record: &Record) -> bool {
    let id = record.envelope().id;
    let claim = match record.body() {
        Some(Body::Claim(_)) => id,
        Some(Body::Evidence(evidence)) => evidence.claim,
        _ => return false,
    };
    let is_accepted = |view: &View| {
        let belief = view.claim(claim).and_then(|claim| view.belief(claim.belief?));
        belief.is_some_and(|it| it.promoted_at.is_some() && (id == claim || it.basis.contains(&id)))
    };
    let mut pieces = record.content().iter().flatten();
    pieces.any(|piece| !credentials::detect(&piece.text).is_empty())
        && !view.is_some_and(is_accepted)
}

/// The events before position `start` whose text was held back until a promotion from there on.
pub(crate) fn credentials_released(view: &View, start: u64) -> Vec<EventId> {
    let promoted =
        view.records(start..view.head.size).filter_map(|(_, record)| match record.body() {
            Some(Body::Transition(step)) if step.to == Status::Truth(Truth::Supported) => {
                view.belief(step.belief)
            }
            _ => None,
        });
    let was_held = |id: &EventId| {
        let record = view.position_of(*id).filter(|at| *at < start).and_then(|at| view.record(at));
        record.is_some_and(|record| holds_back_credential(None, &record))
    };
    promoted.flat_map(|it| it.basis.into_iter().chain([it.claim])).filter(was_held).collect()
}
