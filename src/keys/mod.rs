//! Signing keys: OpenSSH Ed25519 files, with or without a passphrase, and ssh-agent.

mod agent;
mod files;

use std::path::Path;

use agent::AgentKey;
use ed25519_dalek::{Signer as _, SigningKey};
pub use files::read_public_key;
pub(crate) use files::{armour, openssh_line, public_path};
use ledger_format::{
    Content, Envelope, PublicKey, Record, Verified,
    signature::{self, Signature},
};

use crate::{Error, Result};

/// A key that is ready to sign.
pub struct Signer {
    public_key: PublicKey,
    secret: Secret,
    is_protected: bool,
}

enum Secret {
    Held(Box<SigningKey>),
    InAgent(AgentKey),
}

impl Signer {
    /// Opens a private key file that has no passphrase, or a `.pub` file whose key is in ssh-agent.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open_with(path, || {
            let hint = "run this in a terminal, or `ssh-add` the key and pass its `.pub` file";
            Err(Error::input(
                "passphrase-needed",
                format!("`{}` needs its passphrase", path.display()),
                hint,
            ))
        })
    }

    /// As [`Signer::open`], calling `passphrase` if the file has one.
    pub fn open_with(
        path: impl AsRef<Path>,
        passphrase: impl FnOnce() -> Result<String>,
    ) -> Result<Self> {
        match files::read(path.as_ref())? {
            files::KeyFile::Public(public_key) => Ok(Self {
                public_key,
                secret: Secret::InAgent(AgentKey::find(public_key)?),
                is_protected: true,
            }),
            files::KeyFile::Private(private) => {
                let is_protected = private.is_encrypted();
                Ok(Self {
                    is_protected,
                    ..Self::holding(files::unlock(path.as_ref(), *private, passphrase)?)
                })
            }
        }
    }

    /// Makes a key, and writes it to `path` and its public half to `path.pub`. It overwrites nothing.
    pub fn create(path: impl AsRef<Path>, passphrase: Option<&str>) -> Result<Self> {
        let signer = Self { is_protected: passphrase.is_some(), ..Self::generate() };
        signer.save(path.as_ref(), passphrase).map(|()| signer)
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        self.public_key
    }

    /// A new key that is in no file yet.
    pub(crate) fn generate() -> Self {
        Self::holding(SigningKey::from_bytes(&rand::random()))
    }

    pub(crate) fn save(&self, path: &Path, passphrase: Option<&str>) -> Result<()> {
        match &self.secret {
            Secret::Held(key) => files::write(path, key, passphrase),
            Secret::InAgent(_) => Err(Error::input(
                "bad-key",
                "a key in ssh-agent cannot be saved",
                "use its `.pub` file",
            )),
        }
    }

    /// Whether using it takes more than reading a file.
    pub(crate) fn is_protected(&self) -> bool {
        self.is_protected
    }

    /// A plain Ed25519 signature.
    pub(crate) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        match &self.secret {
            Secret::Held(key) => Ok(key.sign(message).to_vec()),
            Secret::InAgent(key) => key.sign(message),
        }
    }

    pub(crate) fn sign_event(
        &self,
        envelope: &Envelope,
        content: Vec<Option<Content>>,
    ) -> Result<Verified> {
        let too_large = |flaw: ledger_format::Flaw| {
            Error::input("too-large", flaw.to_string(), "do it in smaller steps")
        };
        if let Secret::Held(key) = &self.secret {
            return Verified::sign(envelope, content, key).map_err(too_large);
        }
        let signed = envelope.to_bytes().map_err(too_large)?;
        let signature = Signature::SshEd25519(self.sign(&signature::preamble(&signed))?);
        Record::new(signed, signature, content).and_then(Verified::check).map_err(agent::failed)
    }

    fn holding(key: SigningKey) -> Self {
        let public_key = PublicKey::Ed25519(key.verifying_key().to_bytes());
        Self { public_key, secret: Secret::Held(Box::new(key)), is_protected: false }
    }
}

impl std::fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Signer").field(&self.public_key).finish()
    }
}
