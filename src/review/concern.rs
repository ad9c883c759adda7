//! Why a belief is in the inbox, in the words of whoever put it there.

use ledger_format::{Body, Freshness, Record, Status, Truth};
use serde::Serialize;

use crate::{ledger::View, rules::Belief};

/// Something that stands against a belief.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Concern {
    /// What was done.
    pub kind: ConcernKind,
    /// The principal that did it.
    pub by: String,
    /// Its reason, which nobody has reviewed.
    pub reason: String,
}

/// What was done to a belief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConcernKind {
    /// A reviewer was asked to look at it.
    Reported,
    /// It was quarantined.
    Quarantined,
    /// It carried poisoning signals when it was written.
    Screened,
    /// It was found to be false.
    Contradicted,
    /// It was marked stale.
    Stale,
    /// A program lowered it in another way, though a reviewer had vouched for it.
    Lowered,
}

pub(super) fn concerns(view: &View, belief: &Belief) -> Vec<Concern> {
    let reports = view.open_reports(belief.id).into_iter().map(|it| it.position);
    let quarantines = belief.quarantines.iter().map(|it| it.position);
    let opened = reports.chain(quarantines).filter_map(|position| view.record(position));
    let lowered = [Status::Truth(Truth::Contradicted), Status::Freshness(Freshness::Stale)];
    let concern = |record: Record| {
        let text = |slot| record.text(slot).unwrap_or("(withheld)").to_owned();
        let (kind, reason) = match record.body()? {
            Body::Report(report) => (ConcernKind::Reported, text(report.reason)),
            Body::Quarantine(quarantine) => (ConcernKind::Quarantined, text(quarantine.reason)),
            Body::Adopt(adopt) => (ConcernKind::Screened, adopt.signals.join(", ")),
            Body::Transition(step) => match step.to {
                Status::Truth(Truth::Contradicted) => {
                    (ConcernKind::Contradicted, text(step.reason))
                }
                Status::Freshness(Freshness::Stale) => (ConcernKind::Stale, text(step.reason)),
                to => (ConcernKind::Lowered, format!("to `{to}`: {}", text(step.reason))),
            },
            _ => return None,
        };
        Some(Concern { kind, by: view.principal_of(&record.envelope().signer), reason })
    };
    let causes = lowered.into_iter().filter_map(|status| cause_of(view, belief, status));
    let mut records: Vec<_> = opened.chain(causes).collect();
    let overruling = view.overruling(belief).and_then(|position| view.record(position));
    records.extend(overruling.filter(|it| !records.contains(it)));
    records.into_iter().filter_map(concern).collect()
}

/// The transition that lowered a belief to `status`, if it still stands there.
pub(super) fn cause_of(view: &View, belief: &Belief, status: Status) -> Option<Record> {
    if belief.status(status.axis()) != status {
        return None;
    }
    let mut demotions = belief.demotions.iter().filter_map(|position| view.record(*position));
    demotions.rfind(|it| matches!(it.body(), Some(Body::Transition(step)) if step.to == status))
}
