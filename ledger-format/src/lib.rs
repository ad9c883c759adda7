//! The bytes of a Credence ledger: events, signatures, Merkle tree, checkpoints and the line format.
//!
//! `SPEC.md` defines all of it. This crate has no storage, clock or rules: [`Reader`] tells whether
//! each line is signed, and [`Chain`] whether the lines form one history. Whether a signer was
//! allowed to sign is for the caller to judge.

mod body;
mod chain;
mod checkpoint;
mod content;
mod encoding;
mod envelope;
mod flaw;
mod ids;
mod key;
mod line;
pub mod merkle;
mod reader;
mod record;
pub mod signature;
pub mod ssh_wire;
mod verified;
mod words;

pub use body::*;
pub use chain::{Chain, Earlier, NothingEarlier, Placement};
pub use checkpoint::{Checkpoint, SignedCheckpoint};
pub use content::{Content, ContentRef, MAX_CONTENT_BYTES, MAX_CONTENT_PIECES, Slot};
pub use envelope::{Envelope, Head, MAX_EVENT_BYTES, MAX_GROUP_EVENTS};
pub use flaw::Flaw;
pub use ids::{EventId, Hash, Timestamp};
pub use key::{KeyBytes, KeyError, KeyType, PublicKey};
pub use line::MAX_LINE_BYTES;
pub use reader::Reader;
pub use record::Record;
pub use verified::{MAX_COVERED_EVENTS, Verified};
pub use words::*;

/// The newest format that this release reads and writes.
pub const FORMAT_VERSION: u32 = 2;
/// The newest rules that this release applies.
pub const RULES_VERSION: u32 = 2;

/// Whether this release can judge a ledger with these versions in force.
pub fn knows_versions(format: u32, rules: u32) -> bool {
    matches!((format, rules), (1, 1) | (2, 2))
}
