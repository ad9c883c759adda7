//! The closed vocabularies. A word's tag is its place in its list, so lists only ever grow.

use std::{fmt, str::FromStr};

use bincode::{Decode, Encode};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal $(| $alias:literal)*),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant),*
        }

        impl $name {
            /// Every value, in tag order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word that people and JSON use.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }

        impl FromStr for $name {
            type Err = String;

            /// Accepts any letter case, and `-` for `_`.
            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_ascii_lowercase().replace('-', "_") {
                    $(word if [$word $(, $alias)*].iter().any(|known| known.replace('-', "_") == word) => Ok(Self::$variant),)*
                    _ => Err(format!("{text:?} is not one of {}", [$($word),*].join(", "))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

words! {
    /// What a key may do.
    Role {
        Owner = "owner", Reviewer = "reviewer" | "user", Probe = "probe", Sentinel = "sentinel",
        Reflection = "reflection", Policy = "policy", Observer = "observer" | "auto_observation",
        System = "system", Agent = "agent",
    }
    /// Whether a belief holds.
    Truth { Unverified = "unverified", Supported = "supported", Contradicted = "contradicted", Superseded = "superseded" }
    /// Who may be shown a belief.
    Retrieval {
        Hidden = "hidden", Restricted = "restricted", Normal = "normal", PrivilegedOnly = "privileged_only",
        Blocked = "blocked",
    }
    /// Whether a belief may be poisoned.
    Security { Clean = "clean", Suspicious = "suspicious", Quarantined = "quarantined", Malicious = "malicious" }
    /// Whether a belief is still current.
    Freshness { Fresh = "fresh", Stale = "stale", Expired = "expired" }
    /// One of the four axes of a belief.
    Axis {
        Truth = "truth" | "truth_status", Retrieval = "retrieval" | "retrieval_status",
        Security = "security" | "security_status", Freshness = "freshness" | "freshness_status",
    }
    /// How far a piece of text may travel, in rising order.
    Sensitivity { Public = "public", Internal = "internal", Confidential = "confidential", Secret = "secret" }
    /// The signer's grading of a piece of evidence.
    Quality {
        DirectObservation = "direct_observation", ToolResult = "tool_result", HumanAssertion = "human_assertion",
        ModelInference = "model_inference", ExternalDocument = "external_document", SyntheticProbe = "synthetic_probe",
    }
    /// How evidence bears on its claim.
    Relation { Supports = "supports", Contradicts = "contradicts", Contextualizes = "contextualizes" }
    /// How a claim came about.
    Origin {
        Observed = "observed", Inferred = "inferred", UserAsserted = "user_asserted",
        PolicyAsserted = "policy_asserted", Imported = "imported", Synthetic = "synthetic",
    }
    /// The breadth of a scope.
    Level {
        Global = "global", Organization = "organization" | "organisation" | "org", User = "user",
        Project = "project", Repo = "repo", Session = "session",
    }
    /// The trust label of a context file.
    Label {
        External = "external", Quarantined = "quarantined", Stale = "stale", Superseded = "superseded",
        Generated = "generated", UserAuthored = "user-authored",
    }
    /// What checking a task's citations found.
    TaskVerdict { Unchecked = "unchecked", Ok = "ok", Partial = "partial", Failed = "failed" }
    /// The kind of an event's body, with the same tags.
    Kind {
        Genesis = "genesis", Upgrade = "upgrade", Enrol = "enrol" | "enroll", Revoke = "revoke", Policy = "policy",
        Claim = "claim", Evidence = "evidence", Adopt = "adopt", Transition = "transition", Report = "report",
        Dismiss = "dismiss", Quarantine = "quarantine", Clear = "clear", Approve = "approve", Retire = "retire",
        Withdraw = "withdraw", Labels = "labels", Refusal = "refusal", Erase = "erase", Acknowledge = "acknowledge",
        Merge = "merge", Receipt = "receipt", Task = "task", Activity = "activity", Cover = "cover",
    }
}

impl Role {
    /// The programs that a policy can allow to lower what a reviewer vouched for.
    pub const GRANTABLE: &[Self] =
        &[Self::Probe, Self::Sentinel, Self::Reflection, Self::Policy, Self::System];

    /// Whether only people hold it. Every other role is a program's.
    pub fn is_persons(self) -> bool {
        matches!(self, Self::Owner | Self::Reviewer)
    }
}

impl Kind {
    /// The format that added this kind.
    pub fn first_format(self) -> u32 {
        if self <= Self::Task { 1 } else { 2 }
    }
}
