//! Whether the files that a belief cites still say what they said.
//!
//! That is a fact about one checkout, so it is worked out when a belief is read, with no key and no
//! event. It only marks a belief, and never withholds one.

mod checkout;
mod confirmation;
mod earlier;
mod edits;
mod renames;

use std::collections::HashSet;

pub(crate) use checkout::Checkout;
pub(crate) use confirmation::draft_confirmation;
pub(super) use earlier::keep_copy;
use ledger_format::{Body, EventId, Evidence, Freshness, Quality, Relation, Role, Source, Status};
use serde::Serialize;

use super::evidence_of;
use crate::{
    ledger::{Topic, View},
    rules::Belief,
};

/// A change to a cited file that touches what a belief rests on.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SourceChange {
    /// The belief.
    pub belief_id: EventId,
    /// The evidence that cites the file.
    pub evidence: EventId,
    /// The file, as it was cited.
    pub path: String,
    /// Where it is now, if it was moved.
    pub renamed_to: Option<String>,
    /// What happened. It names files, and repeats no text.
    pub reason: String,
    /// The edits that matter, as a unified diff. It is text that nobody has reviewed, for a person's
    /// eyes only. None if the cited version is not to be had, or the file may hold credentials.
    pub diff: Option<String>,
}

/// A citation of a file, with all that is needed to check it once the ledger is closed.
pub(crate) struct WatchedCitation {
    belief_id: EventId,
    statement: String,
    id: EventId,
    path: String,
    evidence: Evidence,
    quote: Option<String>,
}

/// The citations that can make `belief` stale.
pub(crate) fn watched_citations(view: &View, belief: &Belief) -> Vec<WatchedCitation> {
    // Another repository's files are not in this checkout.
    if !view.claim(belief.claim).is_some_and(|claim| view.is_here(&claim)) {
        return Vec::new();
    }
    let mut supporting = evidence_of(view, belief.claim);
    supporting.retain(|(_, evidence)| evidence.relation == Relation::Supports);
    // A reviewer who says after the promotion that it holds has looked at what it cited until then.
    let confirmation = supporting.iter().rposition(|(record, evidence)| {
        record.envelope().role == Role::Reviewer
            && evidence.quality == Quality::HumanAssertion
            && !matches!(evidence.source, Source::File(_))
            && belief
                .promoted_at
                .is_some_and(|at| view.position_of(record.envelope().id) > Some(at))
    });
    let mut excused = None;
    let watch = |(record, evidence): (ledger_format::Record, Evidence)| {
        let (Source::File(path), id) = (&evidence.source, record.envelope().id) else {
            return None;
        };
        // Otherwise an agent could age a reviewed belief by citing a file and then editing it.
        let counts = belief.promoted_at.is_none()
            || record.envelope().role != Role::Agent
            || belief.basis.contains(&id);
        if !counts || excused.get_or_insert_with(|| already_blamed(view, belief)).contains(&id) {
            return None;
        }
        Some(WatchedCitation {
            belief_id: belief.id,
            statement: view.statement(&view.claim(belief.claim)?).unwrap_or_default(),
            id,
            path: path.clone(),
            quote: evidence.quote.and_then(|slot| record.text(slot)).map(str::to_owned),
            evidence,
        })
    };
    supporting.into_iter().skip(confirmation.unwrap_or(0)).filter_map(watch).collect()
}

/// The evidence that recorded sweeps named. Whoever made the belief fresh again knew of that change.
fn already_blamed(view: &View, belief: &Belief) -> HashSet<EventId> {
    let named =
        view.effective(Topic::Id(belief.id)).filter_map(|(_, record)| match record.body() {
            Some(Body::Transition(step)) if step.to == Status::Freshness(Freshness::Stale) => {
                Some(step.evidence.clone())
            }
            _ => None,
        });
    named.flatten().collect()
}
