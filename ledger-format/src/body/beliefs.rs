//! Events about claims, evidence and beliefs.

use std::{fmt, str::FromStr};

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{
    Axis, EventId, FileRef, Freshness, Hash, Level, Origin, Quality, Relation, Retrieval, Security,
    Slot, TaskVerdict, Timestamp, Truth, is_name,
};

/// A confidence of 1.
pub const FULL_CONFIDENCE: u16 = 10_000;

/// A statement that nobody believes yet. Its sensitivity is that of its statement.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Claim {
    pub statement: Slot,
    pub predicate: Option<Predicate>,
    pub scope: Scope,
    /// In parts of [`FULL_CONFIDENCE`].
    pub confidence: u16,
    pub origin: Origin,
    pub expires: Option<Timestamp>,
    /// The agent session that wrote it.
    pub session: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Predicate {
    pub subject: Slot,
    pub relation: Slot,
    pub object: Slot,
}

/// Where a claim applies. Written `LEVEL:ID`, or `global`, whose id is empty.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Scope {
    pub level: Level,
    pub id: String,
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (level, id) = text.split_once(':').unwrap_or((text, ""));
        match level.parse()? {
            Level::Global => Ok(Self { level: Level::Global, id: String::new() }),
            level if is_name(id.trim()) => Ok(Self { level, id: id.trim().to_owned() }),
            level => Err(format!("expected `{level}:ID`, with an id of 1 to 128 bytes")),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.id.is_empty() { "" } else { ":" };
        write!(formatter, "{}{colon}{}", self.level, self.id)
    }
}

impl Serialize for Scope {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Evidence {
    pub claim: EventId,
    pub quality: Quality,
    pub relation: Relation,
    /// Evidence in one independence group counts once. With none, the signer's principal is the group.
    pub group: Option<String>,
    pub source: Source,
    pub source_digest: Option<Hash>,
    /// With none, the whole source is meant.
    pub locator: Option<Locator>,
    /// The digest of the cited part alone, by which it is found again after it moves.
    pub span_digest: Option<Hash>,
    pub quote: Option<Slot>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// A path from the project's root.
    File(String),
    Url(Slot),
    Label(Slot),
    Belief(EventId),
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Locator {
    /// From 1, both ends included.
    LineRange {
        start: u64,
        end: u64,
    },
    SymbolRange {
        symbol: Slot,
        kind: Option<Slot>,
        signature_hint: Option<Slot>,
    },
    ToolCall {
        tool: Slot,
        args_hash: Hash,
        rerun_hint: Option<Slot>,
    },
    /// From 0, the end left out.
    ByteRange {
        start: u64,
        end: u64,
    },
    JsonPath {
        path: Slot,
    },
    StackSignature {
        signature: Slot,
    },
}

/// Makes a claim a belief, which starts `fresh`.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Adopt {
    pub claim: EventId,
    pub truth: Truth,
    pub retrieval: Retrieval,
    pub evidence: Vec<EventId>,
    /// Strong poisoning signals in the claim. With any, this event also opens a quarantine.
    pub signals: Vec<String>,
}

/// Moves one axis of a belief.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Transition {
    pub belief: EventId,
    pub from: Status,
    pub to: Status,
    pub evidence: Vec<EventId>,
    /// The belief that replaces a superseded one.
    pub successor: Option<EventId>,
    pub reason: Slot,
}

/// A state on one axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, std::hash::Hash, Encode, Decode, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Status {
    Truth(Truth),
    Retrieval(Retrieval),
    Security(Security),
    Freshness(Freshness),
}

impl Status {
    /// The state named `word` on `axis`.
    pub fn parse(axis: Axis, word: &str) -> Result<Self, String> {
        match axis {
            Axis::Truth => word.parse().map(Self::Truth),
            Axis::Retrieval => word.parse().map(Self::Retrieval),
            Axis::Security => word.parse().map(Self::Security),
            Axis::Freshness => word.parse().map(Self::Freshness),
        }
    }

    pub fn axis(self) -> Axis {
        match self {
            Self::Truth(_) => Axis::Truth,
            Self::Retrieval(_) => Axis::Retrieval,
            Self::Security(_) => Axis::Security,
            Self::Freshness(_) => Axis::Freshness,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truth(state) => state.fmt(formatter),
            Self::Retrieval(state) => state.fmt(formatter),
            Self::Security(state) => state.fmt(formatter),
            Self::Freshness(state) => state.fmt(formatter),
        }
    }
}

/// Asks the reviewers to look at a belief. It changes no axis.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Report {
    pub belief: EventId,
    pub reason: Slot,
}

/// Closes reports on a belief.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Dismiss {
    pub belief: EventId,
    pub reports: Vec<EventId>,
    pub reason: Slot,
}

/// Records what was served to the signer.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Receipt {
    pub session: Option<String>,
    pub beliefs: Vec<EventId>,
    pub files: Vec<FileRef>,
}

/// Records what a session fetched and wrote.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Activity {
    pub session: Option<String>,
    /// JSON, which no rule reads.
    pub actions: Slot,
}

/// Records an evidence task: its claims, what was read, what was not, and what checking found.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Task {
    pub task_id: Slot,
    pub claims: Vec<EventId>,
    pub coverage: Vec<Coverage>,
    pub gaps: Vec<Slot>,
    pub verdict: TaskVerdict,
    pub checked: u32,
    pub failed: u32,
    pub report: Option<Slot>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Coverage {
    pub source: Slot,
    pub method: Slot,
    pub scope: Slot,
}
