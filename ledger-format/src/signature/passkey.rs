//! A WebAuthn assertion whose challenge is the SSHSIG message.

use base64_simd::URL_SAFE_NO_PAD;
use bincode::{Decode, Encode};
use p256::ecdsa;

use super::{Signature, with_low_s};
use crate::{Hash, PublicKey};

/// The digest of the relying party, the flags and the counter. Extensions may follow.
pub(super) const FIXED_BYTES: usize = 37;
const MAX_FIELD_BYTES: usize = 2_048;
const HAS_CREDENTIAL: u8 = 0x40;
const HAS_EXTENSIONS: u8 = 0x80;

/// What a browser gives for `navigator.credentials.get`.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Assertion {
    /// `r`, then the low `s`, in 32 big-endian bytes each.
    pub signature: Vec<u8>,
    /// `authenticatorData`.
    pub authenticator_data: Vec<u8>,
    /// `clientDataJSON`.
    pub client_data: Vec<u8>,
}

impl Signature {
    /// From the three fields of a browser's response. None if `signature` is not ECDSA in DER.
    pub fn passkey(
        authenticator_data: &[u8],
        client_data: &[u8],
        signature: &[u8],
    ) -> Option<Self> {
        Some(Self::Passkey(Box::new(Assertion {
            signature: with_low_s(&ecdsa::Signature::from_der(signature).ok()?),
            authenticator_data: authenticator_data.to_vec(),
            client_data: client_data.to_vec(),
        })))
    }
}

impl Assertion {
    pub(super) fn flags(&self) -> u8 {
        self.authenticator_data.get(32).copied().unwrap_or_default()
    }

    /// Whether it answers the challenge `message`, from a page at the origin of `key`.
    pub(super) fn is_for(&self, key: &PublicKey, message: &[u8]) -> bool {
        let (Some(origin), Some(party)) = (key.origin(), key.application()) else { return false };
        let challenge = URL_SAFE_NO_PAD.encode_to_string(message);
        // Browsers may add fields, so WebAuthn fixes only how the JSON begins.
        let start =
            format!(r#"{{"type":"webauthn.get","challenge":"{challenge}","origin":"{origin}""#);
        let is_from_the_page = self
            .client_data
            .strip_prefix(start.as_bytes())
            .is_some_and(|rest| !rest.starts_with(br#","crossOrigin":true"#));
        let length = self.authenticator_data.len();
        // OpenSSH refuses other flags, and it must accept whatever is accepted here.
        let extensions = if length > FIXED_BYTES { HAS_EXTENSIONS } else { 0 };
        is_from_the_page
            && self.client_data.len() <= MAX_FIELD_BYTES
            && (FIXED_BYTES..=MAX_FIELD_BYTES).contains(&length)
            && self.authenticator_data.starts_with(&Hash::of(&[party.as_bytes()]).0)
            && self.flags() & (HAS_CREDENTIAL | HAS_EXTENSIONS) == extensions
    }

    pub(super) fn signed_bytes(&self) -> Vec<u8> {
        [&self.authenticator_data[..], &Hash::of(&[&self.client_data]).0].concat()
    }
}
