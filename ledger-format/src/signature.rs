//! SSHSIG signatures of every supported type, and what makes each hold.
//!
//! A leaf covers the signature, so nobody but the signer may be able to make a second one that
//! holds: every field here is signed, and of the two forms of an ECDSA signature only one passes.

mod openssh;
mod passkey;

use base64_simd::STANDARD as BASE64;
use bincode::{Decode, Encode};
use ed25519_zebra::{VerificationKeyBytes, batch};
use p256::ecdsa::{self, signature::Verifier};
pub use passkey::Assertion;
use serde::{Serialize, Serializer};

use crate::{Hash, KeyType, PublicKey, encoding, ssh_wire};

/// The SSHSIG namespace of events, which keeps a signature made for another purpose from passing here.
pub const NAMESPACE: &str = "credence-event-v1";
/// The namespace of a checkpoint that is signed by a key other than Ed25519.
pub const CHECKPOINT_NAMESPACE: &str = "credence-checkpoint-v1";
/// The namespace of a proof of possession.
pub const POSSESSION_NAMESPACE: &str = "credence-possession-v1";

/// The flag with which a FIDO device reports a touch.
const USER_PRESENT: u8 = 0x01;

/// A scheme tag and its bytes. As JSON it is its encoding, in base64.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
#[non_exhaustive]
pub enum Signature {
    /// The 64 bytes that an `ssh-ed25519` key gives for [`preamble`].
    SshEd25519(Vec<u8>),
    /// No signature of its own: a later `cover` event lists this event's leaf.
    Covered {
        /// Whether the event claims the cover's touch. A cover with no touch then does not hold.
        touched: bool,
    },
    /// `r`, then the low `s`, in 32 big-endian bytes each.
    EcdsaP256(Vec<u8>),
    /// From a FIDO security key of either curve.
    SecurityKey {
        /// 64 bytes, as for a plain key of its curve.
        signature: Vec<u8>,
        /// What the device says of the person.
        flags: u8,
        /// The device's count of signatures. Nothing is ordered by it.
        counter: u32,
    },
    /// From a browser.
    Passkey(Box<Assertion>),
}

impl Signature {
    /// The bytes that the curve's own algorithm gave. A covered event has none.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::SshEd25519(signature)
            | Self::EcdsaP256(signature)
            | Self::SecurityKey { signature, .. } => signature,
            Self::Passkey(assertion) => &assertion.signature,
            Self::Covered { .. } => &[],
        }
    }

    /// The canonical bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        encoding::encode(self)
    }

    /// Reads what [`Signature::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        encoding::decode(bytes).ok()
    }

    /// The signature of a plain P-256 key, in the form that passes.
    pub fn ecdsa(signature: &ecdsa::Signature) -> Self {
        Self::EcdsaP256(with_low_s(signature))
    }

    /// Whether it says that a person touched the device.
    pub fn had_touch(&self) -> bool {
        match self {
            Self::SshEd25519(_) | Self::EcdsaP256(_) => false,
            Self::Covered { touched } => *touched,
            Self::SecurityKey { flags, .. } => flags & USER_PRESENT != 0,
            Self::Passkey(assertion) => assertion.flags() & USER_PRESENT != 0,
        }
    }

    /// Whether a `cover` event must sign for it.
    pub fn is_covered(&self) -> bool {
        matches!(self, Self::Covered { .. })
    }

    /// Whether it is `key`'s signature of `message`. That of a covered event never is.
    pub fn holds(&self, key: &PublicKey, message: &[u8]) -> bool {
        let holds_for = |signed: &[u8]| curve_accepts(key, signed, self.as_bytes());
        match (key.key_type(), self) {
            (KeyType::Ed25519, Self::SshEd25519(_)) | (KeyType::EcdsaP256, Self::EcdsaP256(_)) => {
                holds_for(message)
            }
            (
                KeyType::SkEd25519 | KeyType::SkEcdsaP256,
                Self::SecurityKey { flags, counter, .. },
            ) => {
                let application = Hash::of(&[key.application().unwrap_or_default().as_bytes()]);
                let (counter, digest) = (counter.to_be_bytes(), Hash::of(&[message]));
                holds_for(&[&application.0[..], &[*flags], &counter, &digest.0].concat())
            }
            (KeyType::Passkey, Self::Passkey(assertion)) => {
                assertion.is_for(key, message) && holds_for(&assertion.signed_bytes())
            }
            _ => false,
        }
    }
}

impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64.encode_to_string(self.to_bytes()))
    }
}

/// What a key signs in order to sign the encoded envelope `event`.
pub fn preamble(event: &[u8]) -> Vec<u8> {
    message(NAMESPACE, event)
}

/// What a key signs in order to make an SSHSIG of `data`.
pub fn message(namespace: &str, data: &[u8]) -> Vec<u8> {
    ssh_wire::strings(b"SSHSIG", &[namespace.as_bytes(), b"", b"sha256", &Hash::of(&[data]).0])
}

/// What the holder of `key` signs, in [`POSSESSION_NAMESPACE`], to be enrolled as `principal`.
pub fn possession_statement(key: &PublicKey, ledger: Hash, principal: &str) -> Vec<u8> {
    encoding::encode(&(ledger, key, principal))
}

/// Whether `proof` shows that the holder of `key` asked to be `principal` in this ledger.
pub fn proves_possession(
    key: &PublicKey,
    ledger: Hash,
    principal: &str,
    proof: &Signature,
) -> bool {
    proof.holds(key, &message(POSSESSION_NAMESPACE, &possession_statement(key, ledger, principal)))
}

/// Whether `signature` is the plain signature of `message` by the Ed25519 key `key`.
pub fn holds(key: &PublicKey, message: &[u8], signature: &[u8]) -> bool {
    key.key_type() == KeyType::Ed25519 && curve_accepts(key, message, signature)
}

/// Ed25519 is accepted by the ZIP-215 rule, under which single and batch checks agree.
pub(crate) fn batch_item(point: [u8; 32], message: &[u8], signature: &[u8]) -> Option<batch::Item> {
    let signature = ed25519_zebra::Signature::from_slice(signature).ok()?;
    Some((VerificationKeyBytes::from(point), signature, message).into())
}

fn curve_accepts(key: &PublicKey, message: &[u8], signature: &[u8]) -> bool {
    if let Some(point) = key.ed25519_point() {
        return batch_item(point, message, signature).is_some_and(|it| it.verify_single().is_ok());
    }
    let low = ecdsa::Signature::from_slice(signature).ok().filter(|it| it.normalize_s() == *it);
    key.p256_key().zip(low).is_some_and(|(key, low)| key.verify(message, &low).is_ok())
}

fn with_low_s(signature: &ecdsa::Signature) -> Vec<u8> {
    signature.normalize_s().to_bytes().to_vec()
}
