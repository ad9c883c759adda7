//! What can wait for a reviewer.

use ledger_format::EventId;
use serde::Serialize;

/// An entry of the inbox. It carries no text of the belief or file.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Waiting {
    #[serde(flatten)]
    pub subject: Subject,
    /// `new`, `changed`, `flagged`, `reported`, `quarantined`, `contradicted`, `pending`, `stale` or
    /// `conflict`.
    pub reason: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Subject {
    File { path: String },
    Belief { belief_id: EventId },
    Conflict { beliefs: Vec<EventId> },
}
