//! Signatures as ssh-agent and `ssh-keygen` give and take them.

use p256::ecdsa;

use super::{Signature, passkey::FIXED_BYTES, with_low_s};
use crate::{
    KeyType, PublicKey,
    ssh_wire::{mpint, strings, take_scalar, take_string},
};

const PASSKEY_SCHEME: &str = "webauthn-sk-ecdsa-sha2-nistp256@openssh.com";
/// The magic bytes and version 1.
const SSHSIG_START: &[u8] = b"SSHSIG\0\0\0\x01";

impl Signature {
    /// Reads what ssh-agent answers for `key`. It does not check that the signature holds.
    pub fn from_ssh_blob(key: &PublicKey, mut blob: &[u8]) -> Option<Self> {
        let (scheme, mut bytes) = (take_string(&mut blob)?, take_string(&mut blob)?);
        let signature = if key.ed25519_point().is_some() {
            bytes.to_vec()
        } else {
            let (r, s) = (take_scalar(&mut bytes)?, take_scalar(&mut bytes)?);
            with_low_s(&ecdsa::Signature::from_scalars(r, s).ok()?)
        };
        match (key.key_type(), blob) {
            _ if scheme != key.key_type().ssh_name().as_bytes() => None,
            (KeyType::Ed25519, []) => Some(Self::SshEd25519(signature)),
            (KeyType::EcdsaP256, []) => Some(Self::EcdsaP256(signature)),
            (KeyType::SkEd25519 | KeyType::SkEcdsaP256, &[flags, a, b, c, d]) => {
                let counter = u32::from_be_bytes([a, b, c, d]);
                Some(Self::SecurityKey { signature, flags, counter })
            }
            _ => None,
        }
    }

    /// Reads what is inside the armour of a signature that `ssh-keygen -Y sign` made with `key`.
    pub fn from_sshsig(key: &PublicKey, sshsig: &[u8]) -> Option<Self> {
        let mut rest = sshsig.strip_prefix(SSHSIG_START)?;
        // The key, the namespace, a reserved field and the hash's name come first.
        Self::from_ssh_blob(key, std::iter::from_fn(|| take_string(&mut rest)).nth(4)?)
    }

    /// What goes inside the armour for `ssh-keygen -Y verify`. None for a covered event.
    pub fn to_sshsig(&self, key: &PublicKey, namespace: &str) -> Option<Vec<u8>> {
        let blob = self.to_ssh_blob(key)?;
        Some(strings(SSHSIG_START, &[&key.ssh_blob(), namespace.as_bytes(), b"", b"sha256", &blob]))
    }

    fn to_ssh_blob(&self, key: &PublicKey) -> Option<Vec<u8>> {
        let bytes = if key.ed25519_point().is_some() {
            self.as_bytes().to_vec()
        } else {
            let (r, s) = self.as_bytes().split_at_checked(32)?;
            strings(b"", &[&mpint(r), &mpint(s)])
        };
        let start = |scheme: &str| strings(b"", &[scheme.as_bytes(), &bytes]);
        let plain = start(key.key_type().ssh_name());
        match self {
            Self::Covered { .. } => None,
            Self::SshEd25519(_) | Self::EcdsaP256(_) => Some(plain),
            Self::SecurityKey { flags, counter, .. } => {
                Some([&plain[..], &[*flags], &counter.to_be_bytes()].concat())
            }
            Self::Passkey(assertion) => {
                let (fixed, extensions) =
                    assertion.authenticator_data.split_at_checked(FIXED_BYTES)?;
                let start = [&start(PASSKEY_SCHEME), &fixed[32..]].concat();
                Some(strings(
                    &start,
                    &[key.origin()?.as_bytes(), &assertion.client_data, extensions],
                ))
            }
        }
    }
}
