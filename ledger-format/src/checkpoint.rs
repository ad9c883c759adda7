//! A ledger's head as a C2SP signed note.

use std::str::FromStr;

use base64_simd::STANDARD as BASE64;

use crate::{
    Hash, Head, KeyType, PublicKey, encoding,
    signature::{self, CHECKPOINT_NAMESPACE, Signature},
};

const ORIGIN_PREFIX: &str = "credence/";
const SIGNATURE_PREFIX: &str = "\u{2014} ";
const MAX_SIGNATURES: usize = 100;

/// A statement that a ledger once had this head.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    /// The ledger's id.
    pub ledger: Hash,
    /// Its size and root.
    pub head: Head,
}

/// A parsed note. Its signatures mean something only for keys that the caller trusts.
#[derive(Debug, Clone)]
pub struct SignedCheckpoint {
    checkpoint: Checkpoint,
    text: String,
    /// Key id and signature, from each line that bears the origin's name.
    signatures: Vec<Vec<u8>>,
}

impl Checkpoint {
    /// What is signed: with plain Ed25519 by an Ed25519 key, and as an SSHSIG by any other.
    pub fn text(&self) -> String {
        format!(
            "{}\n{}\n{}\n",
            self.origin(),
            self.head.size,
            BASE64.encode_to_string(self.head.root.0)
        )
    }

    /// The whole note, given `key`'s plain Ed25519 signature of [`Checkpoint::text`].
    pub fn note(&self, key: &PublicKey, signature: &[u8]) -> String {
        let field = BASE64.encode_to_string([&self.key_id(key), signature].concat());
        format!("{}\n{SIGNATURE_PREFIX}{} {field}\n", self.text(), self.origin())
    }

    /// The whole note, given `key`'s SSHSIG of [`Checkpoint::text`] in [`CHECKPOINT_NAMESPACE`].
    pub fn note_with_sshsig(&self, key: &PublicKey, signature: &Signature) -> String {
        self.note(key, &encoding::encode(signature))
    }

    fn origin(&self) -> String {
        format!("{ORIGIN_PREFIX}{}", self.ledger)
    }

    fn key_id(&self, key: &PublicKey) -> [u8; 4] {
        let named = match key {
            PublicKey::Ed25519(point) => [&[1], &point[..]].concat(),
            // C2SP leaves the type 0xff, followed by a longer name, to schemes of one's own.
            _ => [&[0xff], CHECKPOINT_NAMESPACE.as_bytes(), &encoding::encode(key)].concat(),
        };
        let Hash([a, b, c, d, ..]) = Hash::of(&[self.origin().as_bytes(), b"\n", &named]);
        [a, b, c, d]
    }
}

impl SignedCheckpoint {
    /// What the note says.
    pub fn checkpoint(&self) -> Checkpoint {
        self.checkpoint
    }

    /// The first of `known` that signed, unless a signature in the name of any of them fails.
    pub fn signer(&self, known: impl IntoIterator<Item = PublicKey>) -> Option<PublicKey> {
        let mut signer = None;
        for key in known {
            let id = self.checkpoint.key_id(&key);
            for signature in self.signatures.iter().filter_map(|field| field.strip_prefix(&id)) {
                if !self.holds(&key, signature) {
                    return None;
                }
                signer.get_or_insert(key);
            }
        }
        signer
    }

    fn holds(&self, key: &PublicKey, field: &[u8]) -> bool {
        if key.key_type() == KeyType::Ed25519 {
            return signature::holds(key, self.text.as_bytes(), field);
        }
        let message = signature::message(CHECKPOINT_NAMESPACE, self.text.as_bytes());
        encoding::decode(field).is_ok_and(|signature: Signature| signature.holds(key, &message))
    }
}

impl FromStr for SignedCheckpoint {
    type Err = &'static str;

    /// Undoes what editors and CI variables do to a note: a byte order mark, CRLF, spaces around
    /// its lines, and lost or added blank lines at its ends.
    fn from_str(note: &str) -> Result<Self, Self::Err> {
        let lines = note.trim_start_matches('\u{feff}').trim().lines();
        let note = lines.map(str::trim_ascii).collect::<Vec<_>>().join("\n");
        let (text, signatures) =
            note.rsplit_once("\n\n").ok_or("it has no blank line before its signatures")?;
        let mut lines = text.lines();
        let origin = lines.next().unwrap_or_default();
        let ledger = origin.strip_prefix(ORIGIN_PREFIX).and_then(|id| id.parse().ok());
        let size = lines.next().and_then(|size| size.parse().ok());
        let root = lines.next().and_then(|root| BASE64.decode_to_vec(root).ok()?.try_into().ok());
        let checkpoint = Checkpoint {
            ledger: ledger.ok_or("its first line names no Credence ledger")?,
            head: Head {
                size: size.ok_or("its second line is not a size")?,
                root: Hash(root.ok_or("its third line is not a root")?),
            },
        };
        let text = format!("{text}\n");
        if !text.starts_with(&checkpoint.text()) || signatures.lines().count() > MAX_SIGNATURES {
            return Err("it is not spelled as a checkpoint must be");
        }
        let mut fields = Vec::new();
        for line in signatures.lines() {
            let parts = line.strip_prefix(SIGNATURE_PREFIX).and_then(|rest| rest.split_once(' '));
            let (name, field) = parts.ok_or("a signature line is damaged")?;
            if name == origin {
                fields.push(BASE64.decode_to_vec(field).map_err(|_| "a signature is not base64")?);
            }
        }
        Ok(Self { checkpoint, text, signatures: fields })
    }
}
