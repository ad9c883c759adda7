//! Why bytes are not part of a ledger.

/// A fault in the bytes themselves. Nothing at or after a flaw is ever taken in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The line or the event in it does not follow the format.
    #[error("not an event: {0}")]
    Encoding(String),
    /// The signature does not hold.
    #[error("the signature does not match the event")]
    Signature,
    /// Attached text differs from its signed digest.
    #[error("the text differs from what was signed")]
    Content,
    /// The first event does not found a ledger.
    #[error("the first event does not found a ledger")]
    Genesis,
    /// The event names another ledger.
    #[error("the event belongs to another ledger")]
    LedgerId,
    /// The signed size and root are not those of the log before the event.
    #[error("the event was signed over a different history: lines were dropped, moved or repeated")]
    Chain,
    /// The event's id is already in the log.
    #[error("the event's id is already in the log")]
    Duplicate,
    /// A group is broken off or changes signer.
    #[error("the event breaks into an unfinished group")]
    Group,
    /// A merge names a history that does not follow it.
    #[error("the event does not match the history that its merge names")]
    Merge,
    /// The log is empty, or ends inside a group, a merge or a run of covered events.
    #[error("the log is empty, or ends inside a group or merge, or before a cover")]
    Incomplete,
    /// The ledger uses a version that this release does not know.
    #[error("this ledger was written by a newer release")]
    NewerRelease,
    /// The bytes could not be fetched.
    #[error("cannot read the log: {0}")]
    Unreadable(String),
}

impl Flaw {
    /// The id that audits print.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Encoding(_) => "encoding",
            Self::Signature => "signature",
            Self::Content => "content",
            Self::Genesis => "genesis",
            Self::LedgerId => "ledger-id",
            Self::Chain => "chain",
            Self::Duplicate => "duplicate",
            Self::Group => "group",
            Self::Merge => "merge",
            Self::Incomplete => "incomplete",
            Self::NewerRelease => "newer-release",
            Self::Unreadable(_) => "unreadable",
        }
    }

    pub(crate) fn encoding(cause: impl ToString) -> Self {
        Self::Encoding(cause.to_string())
    }
}
