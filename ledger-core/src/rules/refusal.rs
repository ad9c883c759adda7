//! Which rule said no, and whether a race could explain it.

use bincode::{Decode, Encode};

/// A rule, as refusals and audits name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub enum Rule {
    NoSelfPromotion,
    EvidenceGate,
    QuarantineOneWay,
    BaselineIntegrity,
    Quorum,
    Authority,
    /// The event's target is missing, or not in the state that the event says.
    Precondition,
    Malformed,
    /// The event is of a newer format than the one in force.
    NeedsUpgrade,
    Touch,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Refusal {
    pub rule: Rule,
    /// In a merge, such a refusal makes its group void instead of a violation.
    pub raced: bool,
    /// Never holds content.
    pub message: String,
}

impl Refusal {
    /// No history could have made this legal.
    pub fn barred(rule: Rule, message: impl Into<String>) -> Self {
        Self { rule, raced: false, message: message.into() }
    }

    /// Another order of events could have made this legal.
    pub fn raced(rule: Rule, message: impl Into<String>) -> Self {
        Self { rule, raced: true, message: message.into() }
    }

    pub fn raced_if(self, raced: bool) -> Self {
        Self { raced, ..self }
    }
}

impl Rule {
    pub fn id(self) -> &'static str {
        match self {
            Self::NoSelfPromotion => "no-self-promotion",
            Self::EvidenceGate => "evidence-gate",
            Self::QuarantineOneWay => "quarantine-one-way",
            Self::BaselineIntegrity => "baseline-integrity",
            Self::Quorum => "quorum",
            Self::Authority => "authority",
            Self::Precondition => "precondition",
            Self::Malformed => "malformed",
            Self::NeedsUpgrade => "needs-upgrade",
            Self::Touch => "touch",
        }
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::NoSelfPromotion => "ask a reviewer to look at it and run `credence promote`",
            Self::EvidenceGate => {
                "add evidence from a probe, an observer or a reviewer, or ask a reviewer to promote it"
            }
            Self::QuarantineOneWay => {
                "only a reviewer's `credence clear` lifts a quarantine, and `malicious` is final"
            }
            Self::BaselineIntegrity => {
                "run `credence scan`, then mend the file or have a reviewer clear it"
            }
            Self::Quorum => "ask another principal with the same role to run the same command",
            Self::Authority => {
                "sign with a key that may do this (`credence key list`), or `credence report` the belief"
            }
            Self::Precondition => {
                "look at the present state with `credence show` or `credence status`, then try again"
            }
            Self::Malformed => {
                "keep names to 128 bytes without control characters, and paths inside the project"
            }
            Self::NeedsUpgrade => "ask an owner to run `credence upgrade`",
            Self::Touch => {
                "sign with a security key or a passkey, and touch it; `credence key new` helps to make one"
            }
        }
    }
}
