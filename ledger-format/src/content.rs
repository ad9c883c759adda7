//! Detachable text. An event signs a salted digest, so the text can be withheld or erased.

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{Hash, Sensitivity};

/// The longest piece of text.
pub const MAX_CONTENT_BYTES: usize = 65_536;
/// The most pieces that one event names.
pub const MAX_CONTENT_PIECES: usize = 4_096;

/// A body's pointer into its envelope's list of content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Slot {
    /// The index in that list.
    pub slot: u32,
}

/// What an event signs about a piece of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub struct ContentRef {
    /// How far the text may travel.
    pub sensitivity: Sensitivity,
    /// See [`Content::digest`].
    pub digest: Hash,
}

/// A piece of text, with the salt that stops anyone who lacks it from testing guesses.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Content {
    /// Random bytes that travel, and are erased, with the text.
    pub salt: [u8; 16],
    /// The text.
    pub text: String,
}

impl Content {
    /// The digest that the event signs.
    pub fn digest(&self) -> Hash {
        Hash::of(&[b"credence-content-v1", &self.salt, self.text.as_bytes()])
    }
}
