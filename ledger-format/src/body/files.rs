//! Events about context files, and the quarantines that files share with beliefs.

use std::fmt;

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{EventId, Hash, Label, Slot};

/// One version of a file.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash, Encode, Decode, Serialize,
)]
pub struct FileRef {
    pub path: String,
    pub digest: Hash,
}

#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash, Encode, Decode, Serialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    Belief(EventId),
    File(FileRef),
    /// A URL, a site or a label that evidence may cite.
    Source(String),
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Belief(id) => write!(formatter, "belief {}", id.short()),
            Self::File(file) => write!(formatter, "`{}`", file.path),
            Self::Source(name) => write!(formatter, "the source `{name}`"),
        }
    }
}

/// Opens a quarantine, which has this event's id.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Quarantine {
    pub target: Target,
    pub reason: Slot,
}

/// Votes to lift the quarantines named and, on a file, to accept the poisoning signals named.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Clear {
    pub target: Target,
    pub lifts: Vec<EventId>,
    pub signals: Vec<String>,
    pub reason: Slot,
}

/// Votes to approve each file.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Approve {
    pub entries: Vec<Reviewed>,
}

/// A file as its reviewer's scan saw it.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Reviewed {
    pub file: FileRef,
    /// The label that the file has once approved.
    pub label: Label,
    /// The ids of its strong poisoning signals, cleared or not.
    pub signals: Vec<String>,
}

/// Marks one version of a file as superseded.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Retire {
    pub file: FileRef,
    pub reason: Option<Slot>,
}

/// Revokes the approval of one digest of a path, or of all of them.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Withdraw {
    pub path: String,
    pub digest: Option<Hash>,
    pub reason: Option<Slot>,
}

/// Records labels that a scan saw. It grants and removes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Labels {
    pub entries: Vec<Sighting>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Sighting {
    pub path: String,
    /// None if the file was not read.
    pub digest: Option<Hash>,
    /// None if the file is gone.
    pub label: Option<Label>,
    pub signals: Vec<String>,
}
