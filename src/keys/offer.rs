//! A public key as one line of text: OpenSSH's, with what Credence adds in its comment.

use std::{fmt, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::{
    Hash, KeyError, KeyType, PublicKey, is_name,
    signature::{self, POSSESSION_NAMESPACE, Signature},
};

use super::{Signer, files};
use crate::{Error, Result};

/// A key that someone asks to have enrolled. As text it is a line that `credence key add` takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OfferedKey {
    key: PublicKey,
    /// The principal that its holder asked to be, and their signature of that.
    proof: Option<(String, Signature)>,
}

impl OfferedKey {
    /// Reads a `.pub` file, the public half of a private key file, or standard input for `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Ok(files::read_file_or_input(path.as_ref())?.offered)
    }

    /// What `key` must sign to prove that its holder asks to be `name` in this ledger. For a
    /// passkey, this is the challenge.
    pub fn challenge(key: &PublicKey, ledger: Hash, name: &str) -> Vec<u8> {
        signature::message(
            POSSESSION_NAMESPACE,
            &signature::possession_statement(key, ledger, name),
        )
    }

    /// A key with its signature of [`OfferedKey::challenge`].
    pub fn with_proof(key: PublicKey, name: &str, proof: Signature) -> Self {
        Self { key, proof: Some((name.to_owned(), proof)) }
    }

    /// The key.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// The principal that the proof names, if there is a proof. It has not been checked.
    pub fn name(&self) -> Option<&str> {
        self.proof.as_ref().map(|(name, _)| name.as_str())
    }

    /// The proof, if there is one. It is an error if it is for another name, key or ledger.
    pub(crate) fn proof_for(&self, ledger: Hash, name: &str) -> Result<Option<Signature>> {
        let Some((asked, proof)) = &self.proof else { return Ok(None) };
        let message = if asked != name {
            format!("the key's holder asked to be enrolled as {asked:?}, not as {name:?}")
        } else if !signature::proves_possession(&self.key, ledger, name, proof) {
            "the proof was made with another key, or for another ledger".to_owned()
        } else {
            return Ok(Some(proof.clone()));
        };
        let hint = "have the key's holder run `credence key prove --name NAME` in this project";
        Err(Error::refused("bad-proof", message, hint))
    }

    pub(crate) fn parse(line: &str) -> Result<Self, KeyError> {
        let mut words = line.split_whitespace();
        let (_, encoded) = words.next().zip(words.next()).ok_or(KeyError::Damaged)?;
        let blob = BASE64_STANDARD.decode(encoded).map_err(|_| KeyError::Damaged)?;
        let field = |name| words.clone().find_map(|word| word.strip_prefix(name));
        let mut key = PublicKey::from_ssh_blob(&blob)?;
        // OpenSSH's own applications begin with `ssh:`. Any other is a passkey's relying party.
        if key.key_type() == KeyType::SkEcdsaP256
            && !key.application().is_some_and(|application| application.starts_with("ssh:"))
        {
            key = key.with_origin(field("origin=").unwrap_or_default())?;
        }
        let Some(proof) = field("proof=") else { return Ok(key.into()) };
        let proof = BASE64_STANDARD.decode(proof).ok().and_then(|it| Signature::from_bytes(&it));
        // The name comes last, since it may hold spaces.
        let name = line.split_once(" name=").map(|(_, name)| name.trim());
        let (name, proof) = name.zip(proof).ok_or(KeyError::Damaged)?;
        Ok(Self::with_proof(key, name, proof))
    }
}

impl Signer {
    /// This key, with proof that its holder asks to be `name` in the ledger with this id.
    pub fn offer(&self, ledger: Hash, name: &str) -> Result<OfferedKey> {
        let name = name.trim();
        if !is_name(name) {
            let hint = "use 1 to 128 bytes of visible characters";
            return Err(Error::input(
                "bad-name",
                format!("{name:?} cannot name a principal"),
                hint,
            ));
        }
        let statement = signature::possession_statement(&self.public_key, ledger, name);
        let proof = self.sign(POSSESSION_NAMESPACE, &statement)?;
        Ok(OfferedKey::with_proof(self.public_key, name, proof))
    }
}

impl From<PublicKey> for OfferedKey {
    fn from(key: PublicKey) -> Self {
        Self { key, proof: None }
    }
}

impl fmt::Display for OfferedKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&openssh_line(&self.key))?;
        self.proof.iter().try_for_each(|(name, proof)| {
            write!(formatter, " proof={} name={name}", BASE64_STANDARD.encode(proof.to_bytes()))
        })
    }
}

/// The key as `.pub` and `allowed_signers` files spell it. A passkey's origin is the comment.
pub(crate) fn openssh_line(key: &PublicKey) -> String {
    let origin = key.origin().map(|origin| format!(" origin={origin}")).unwrap_or_default();
    format!("{} {}{origin}", key.key_type().ssh_name(), BASE64_STANDARD.encode(key.ssh_blob()))
}
