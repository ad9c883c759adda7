//! Events about the ledger itself.

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{EventId, Hash, Kind, PublicKey, Role, Slot, Target};

/// Founds a ledger. The signer becomes its owner and reviewer.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Genesis {
    pub format: u32,
    pub rules: u32,
    pub principal: String,
}

/// Votes to move the ledger to newer versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Upgrade {
    pub format: u32,
    pub rules: u32,
}

/// Votes to give a key to a principal, whose name is its id for good.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Enrol {
    pub key: PublicKey,
    pub principal: String,
    pub roles: Vec<Role>,
}

/// Ends a key's authority.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Revoke {
    pub key: PublicKey,
    /// Also withdraws what the key vouched for from this position on.
    pub since: Option<u64>,
    pub reason: Slot,
}

/// Records that the signer tried something and a rule refused.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Refusal {
    pub rule: String,
    pub attempted: Kind,
    pub target: Option<Target>,
}

/// Orders every copy to drop the text of these events.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Erase {
    pub events: Vec<EventId>,
    pub reason: Slot,
}

/// Accepts that a violation stays in history.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Acknowledge {
    pub event: EventId,
    pub reason: Slot,
}

/// Carries in events that were signed over another history: the first `base` events, then `leaves`.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Merge {
    pub base: u64,
    pub leaves: Vec<Hash>,
}

/// Signs, with one signature, the covered events just before it. These are their leaves.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Cover {
    pub leaves: Vec<Hash>,
}
