//! A belief's standing, without its text.

use ledger_format::{EventId, Freshness, Retrieval, Security, Truth};
use serde::Serialize;

use crate::rules::Belief;

/// Where a belief stands on the four axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BeliefState {
    /// The belief.
    pub belief_id: EventId,
    /// The claim that it was adopted from.
    pub claim_id: EventId,
    /// Whether it holds.
    pub truth: Truth,
    /// Who may be shown it.
    pub retrieval: Retrieval,
    /// Whether it may be poisoned.
    pub security: Security,
    /// Whether it is still current.
    pub freshness: Freshness,
}

impl BeliefState {
    pub(crate) fn of(belief: &Belief) -> Self {
        let Belief { id, claim, truth, retrieval, security, freshness, .. } = *belief;
        Self { belief_id: id, claim_id: claim, truth, retrieval, security, freshness }
    }

    /// The four states, for people.
    pub(crate) fn axes(&self) -> String {
        format!("{}, {}, {}, {}", self.truth, self.retrieval, self.security, self.freshness)
    }
}
