//! SSHSIG over Ed25519, accepted by the ZIP-215 rule on every path.

use bincode::{Decode, Encode};
use ed25519_zebra::{VerificationKeyBytes, batch};

use crate::{Hash, PublicKey};

/// The SSHSIG namespace, which keeps a signature made for another purpose from passing here.
pub const NAMESPACE: &str = "credence-event-v1";

/// A scheme tag and its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
#[non_exhaustive]
pub enum Signature {
    /// The 64 bytes that an `ssh-ed25519` key gives for [`preamble`].
    SshEd25519(Vec<u8>),
}

impl Signature {
    /// The bytes without the tag.
    pub fn as_bytes(&self) -> &[u8] {
        let Self::SshEd25519(bytes) = self;
        bytes
    }
}

/// What a key signs in order to sign the encoded envelope `event`.
pub fn preamble(event: &[u8]) -> Vec<u8> {
    ssh_strings(b"SSHSIG", &[NAMESPACE.as_bytes(), b"", b"sha256", &Hash::of(&[event]).0])
}

/// Whether `signature` is `key`'s plain Ed25519 signature of `message`.
pub fn holds(key: &PublicKey, message: &[u8], signature: &[u8]) -> bool {
    batch_item(key, message, signature).is_some_and(|item| item.verify_single().is_ok())
}

pub(crate) fn batch_item(key: &PublicKey, message: &[u8], signature: &[u8]) -> Option<batch::Item> {
    let PublicKey::Ed25519(point) = key;
    let signature = ed25519_zebra::Signature::from_slice(signature).ok()?;
    Some((VerificationKeyBytes::from(*point), signature, message).into())
}

/// `prefix`, then each string behind its big-endian length.
pub(crate) fn ssh_strings(prefix: &[u8], strings: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(96);
    bytes.extend(prefix);
    for string in strings {
        bytes.extend((string.len() as u32).to_be_bytes());
        bytes.extend(*string);
    }
    bytes
}
