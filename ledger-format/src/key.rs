//! Public keys of every supported type, in the ledger's encoding and in OpenSSH's.

use std::fmt;

use base64_simd::STANDARD_NO_PAD;
use bincode::{
    Decode, Encode,
    de::{Decoder, read::Reader},
    enc::{Encoder, write::Writer},
    error::{DecodeError, EncodeError},
};
use p256::{ecdsa::VerifyingKey, pkcs8::DecodePublicKey};
use serde::{Serialize, Serializer};

use crate::{Hash, ssh_wire};

/// The longest application or origin. The limit keeps a key small enough to be `Copy`.
const MAX_SITE_BYTES: usize = 96;
const MAX_POINT_BYTES: usize = 64;
const CURVE: &[u8] = b"nistp256";
/// SEC 1 puts this before the two coordinates of a point.
const UNCOMPRESSED: u8 = 4;

/// A signer's key, shown as its OpenSSH fingerprint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PublicKey {
    /// An Ed25519 point.
    Ed25519([u8; 32]),
    /// A key of any other [`KeyType`].
    Other(KeyBytes),
}

/// A key's tag, its point, and its application or origin if it has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyBytes {
    key_type: KeyType,
    length: u8,
    bytes: [u8; 1 + MAX_POINT_BYTES + MAX_SITE_BYTES],
}

/// How a key signs. The order is that of the tags in the format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[non_exhaustive]
pub enum KeyType {
    /// Ed25519, in a file or an agent.
    Ed25519,
    /// ECDSA on P-256, as a Secure Enclave, a TPM or a smart card holds it.
    EcdsaP256,
    /// Ed25519 in a FIDO security key.
    SkEd25519,
    /// ECDSA on P-256 in a FIDO security key.
    SkEcdsaP256,
    /// A WebAuthn credential on P-256, which signs only for pages of one origin.
    Passkey,
}

/// Why bytes are not a key that a ledger can hold.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// It is an OpenSSH certificate.
    #[error("it is a certificate, not a key")]
    Certificate,
    /// It has a type, such as RSA, that no format has.
    #[error("its type is {0:?}, which is not supported")]
    UnsupportedType(String),
    /// The application or origin does not fit.
    #[error("its application or origin is empty or longer than {MAX_SITE_BYTES} bytes")]
    SiteLength,
    /// A browser would not make a passkey for it.
    #[error(
        "a passkey's origin must be https://HOST or http://localhost, in lower case, with any port"
    )]
    Origin,
    /// The bytes do not decode.
    #[error("it is damaged")]
    Damaged,
}

impl PublicKey {
    /// Reads a key in the SSH wire encoding.
    pub fn from_ssh_blob(mut blob: &[u8]) -> Result<Self, KeyError> {
        let mut take = || ssh_wire::take_string(&mut blob).ok_or(KeyError::Damaged);
        let name = std::str::from_utf8(take()?).map_err(|_| KeyError::Damaged)?;
        let key_type = KeyType::named(name)?;
        let point = match key_type.point_bytes() {
            MAX_POINT_BYTES if take()? != CURVE => return Err(KeyError::Damaged),
            MAX_POINT_BYTES => take()?.strip_prefix(&[UNCOMPRESSED]).ok_or(KeyError::Damaged)?,
            _ => take()?,
        };
        let site = if key_type.has_site() { take()? } else { &[] };
        let site = std::str::from_utf8(site).map_err(|_| KeyError::Damaged)?;
        if blob.is_empty() { Self::new(key_type, point, site) } else { Err(KeyError::Damaged) }
    }

    /// A passkey, from what a new credential's `getPublicKey()` gives and the origin of the page.
    /// The credential's relying party must be that origin's host, which is the browser's default.
    pub fn passkey(public_key_der: &[u8], origin: &str) -> Result<Self, KeyError> {
        let key =
            VerifyingKey::from_public_key_der(public_key_der).map_err(|_| KeyError::Damaged)?;
        Self::new(KeyType::Passkey, &key.to_sec1_point(false).as_bytes()[1..], origin)
    }

    /// The passkey that OpenSSH knows as this key, since its encoding has no place for an origin.
    pub fn with_origin(&self, origin: &str) -> Result<Self, KeyError> {
        let passkey = Self::new(KeyType::Passkey, self.point(), origin)?;
        if passkey.ssh_blob() == self.ssh_blob() { Ok(passkey) } else { Err(KeyError::Origin) }
    }

    /// Bytes that no other key has. For Ed25519 they are the point.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Ed25519(point) => point,
            Self::Other(key) => &key.bytes[..usize::from(key.length)],
        }
    }

    /// How it signs.
    pub fn key_type(&self) -> KeyType {
        match self {
            Self::Ed25519(_) => KeyType::Ed25519,
            Self::Other(key) => key.key_type,
        }
    }

    /// Whether its signatures say if a person touched the device.
    pub fn can_show_touch(&self) -> bool {
        self.key_type().has_site()
    }

    /// The first format that has its type.
    pub fn first_format(&self) -> u32 {
        if self.key_type() == KeyType::Ed25519 { 1 } else { 2 }
    }

    /// For a passkey, the only origin whose pages it signs for.
    pub fn origin(&self) -> Option<&str> {
        (self.key_type() == KeyType::Passkey).then(|| self.site())
    }

    /// A security key's application, or a passkey's relying party.
    pub fn application(&self) -> Option<&str> {
        self.origin().map_or_else(|| self.can_show_touch().then(|| self.site()), host_of)
    }

    /// The key in the SSH wire encoding.
    pub fn ssh_blob(&self) -> Vec<u8> {
        let name = self.key_type().ssh_name().as_bytes();
        let key = match self.sec1_point() {
            Some(point) => ssh_wire::strings(b"", &[name, CURVE, &point]),
            None => ssh_wire::strings(b"", &[name, self.point()]),
        };
        ssh_wire::strings(&key, self.application().map(str::as_bytes).as_slice())
    }

    /// Whether it is no point at all, or one of small order, for which anyone can sign.
    pub fn is_weak(&self) -> bool {
        match self.ed25519_point() {
            Some(point) => {
                ed25519_dalek::VerifyingKey::from_bytes(&point).map_or(true, |key| key.is_weak())
            }
            None => self.p256_key().is_none(),
        }
    }

    pub(crate) fn ed25519_point(&self) -> Option<[u8; 32]> {
        self.point().try_into().ok()
    }

    pub(crate) fn p256_key(&self) -> Option<VerifyingKey> {
        VerifyingKey::from_sec1_bytes(&self.sec1_point()?).ok()
    }

    fn new(key_type: KeyType, point: &[u8], site: &str) -> Result<Self, KeyError> {
        if point.len() != key_type.point_bytes() {
            return Err(KeyError::Damaged);
        } else if key_type == KeyType::Ed25519 {
            return point.try_into().map(Self::Ed25519).map_err(|_| KeyError::Damaged);
        } else if key_type.has_site() && !(1..=MAX_SITE_BYTES).contains(&site.len()) {
            return Err(KeyError::SiteLength);
        } else if key_type == KeyType::Passkey && host_of(site).is_none() {
            return Err(KeyError::Origin);
        }
        let used = [&[key_type as u8], point, site.as_bytes()].concat();
        let mut bytes = [0; _];
        bytes[..used.len()].copy_from_slice(&used);
        Ok(Self::Other(KeyBytes { key_type, length: used.len() as u8, bytes }))
    }

    fn point(&self) -> &[u8] {
        match self {
            Self::Ed25519(point) => point,
            Self::Other(key) => &key.bytes[1..=key.key_type.point_bytes()],
        }
    }

    fn sec1_point(&self) -> Option<Vec<u8>> {
        (self.point().len() == MAX_POINT_BYTES).then(|| [&[UNCOMPRESSED], self.point()].concat())
    }

    fn site(&self) -> &str {
        let site = self.as_bytes().get(1 + self.point().len()..).unwrap_or_default();
        // It was a `str` when the key was made.
        std::str::from_utf8(site).unwrap_or_default()
    }
}

impl KeyType {
    /// OpenSSH's name for it, or `passkey`.
    pub fn as_str(self) -> &'static str {
        if self == Self::Passkey { "passkey" } else { self.ssh_name() }
    }

    /// The name in a `.pub` file. OpenSSH takes a passkey for an ECDSA security key.
    pub fn ssh_name(self) -> &'static str {
        match self {
            Self::Ed25519 => "ssh-ed25519",
            Self::EcdsaP256 => "ecdsa-sha2-nistp256",
            Self::SkEd25519 => "sk-ssh-ed25519@openssh.com",
            Self::SkEcdsaP256 | Self::Passkey => "sk-ecdsa-sha2-nistp256@openssh.com",
        }
    }

    fn named(name: &str) -> Result<Self, KeyError> {
        let known = [Self::Ed25519, Self::EcdsaP256, Self::SkEd25519, Self::SkEcdsaP256];
        known.into_iter().find(|it| it.ssh_name() == name).ok_or_else(|| {
            match name.ends_with("-cert-v01@openssh.com") {
                true => KeyError::Certificate,
                false => KeyError::UnsupportedType(name.chars().take(64).collect()),
            }
        })
    }

    fn point_bytes(self) -> usize {
        if matches!(self, Self::Ed25519 | Self::SkEd25519) { 32 } else { MAX_POINT_BYTES }
    }

    fn has_site(self) -> bool {
        matches!(self, Self::SkEd25519 | Self::SkEcdsaP256 | Self::Passkey)
    }
}

/// The host of an origin at which browsers allow passkeys, spelled as they spell it.
fn host_of(origin: &str) -> Option<&str> {
    let (scheme, authority) = origin.split_once("://")?;
    let (host, port) = authority.split_once(':').unwrap_or((authority, "1"));
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let last_label = host.rsplit('.').next()?;
    let is_secure = scheme == "https" || scheme == "http" && last_label == "localhost";
    // A host that ends in a number is an IP address, which cannot be a relying party.
    (is_secure && host.split('.').all(is_label) && !is_number(last_label) && is_number(port))
        .then_some(host)
}

impl Encode for PublicKey {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        self.key_type().encode(encoder)?;
        encoder.writer().write(self.point())?;
        if self.key_type().has_site() { self.site().encode(encoder) } else { Ok(()) }
    }
}

impl<Context> Decode<Context> for PublicKey {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let (key_type, mut point) = (KeyType::decode(decoder)?, [0; MAX_POINT_BYTES]);
        let point = &mut point[..key_type.point_bytes()];
        decoder.claim_bytes_read(point.len())?;
        decoder.reader().read(point)?;
        let site = if key_type.has_site() { String::decode(decoder)? } else { String::new() };
        Self::new(key_type, point, &site).map_err(|_| DecodeError::Other("not a key"))
    }
}

bincode::impl_borrow_decode!(PublicKey);

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digest = Hash::of(&[&self.ssh_blob()]);
        write!(formatter, "SHA256:{}", STANDARD_NO_PAD.encode_to_string(digest.0))
    }
}

impl Serialize for KeyType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
