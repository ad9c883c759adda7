//! The signed wrapper of every event. Its layout is the same in every format version.

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{
    ContentRef, EventId, Flaw, Hash, MAX_CONTENT_PIECES, PublicKey, Role, Timestamp, encoding,
};

/// The longest encoded envelope, body included. It leaves a merge room for 130,000 leaves.
pub const MAX_EVENT_BYTES: usize = 4 << 20;
/// The most events in one group.
pub const MAX_GROUP_EVENTS: u32 = 65_536;

/// The size and Merkle root of a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Head {
    /// The number of events.
    pub size: u64,
    /// Their RFC 6962 root.
    pub root: Hash,
}

/// What a signer signs.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Envelope {
    /// The leaf hash of the ledger's first event; zero in that event.
    pub ledger: Hash,
    /// Unique in the log.
    pub id: EventId,
    /// The key that signs.
    pub signer: PublicKey,
    /// The role that the key acts in.
    pub role: Role,
    /// When the signer says it signed. Order is position, never time.
    pub time: Timestamp,
    /// The log as the signer saw it.
    pub prior: Head,
    /// How many events of the same group follow.
    pub following: u32,
    /// The text that the body points to.
    pub content: Vec<ContentRef>,
    /// An encoded [`Body`](crate::Body).
    pub body: Vec<u8>,
}

impl Envelope {
    /// The bytes to sign. Refuses an envelope that no reader would accept.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Flaw> {
        let bytes = encoding::encode(self);
        self.check_limits(&bytes).map(|()| bytes)
    }

    /// Reads what [`Envelope::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Flaw> {
        let envelope: Self = encoding::decode(bytes)?;
        envelope.check_limits(bytes).map(|()| envelope)
    }

    fn check_limits(&self, bytes: &[u8]) -> Result<(), Flaw> {
        let fits = bytes.len() <= MAX_EVENT_BYTES
            && self.content.len() <= MAX_CONTENT_PIECES
            && self.following < MAX_GROUP_EVENTS;
        fits.then_some(())
            .ok_or_else(|| Flaw::encoding("the event or its group is over the size limit"))
    }
}
