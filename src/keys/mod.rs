//! Signing keys: OpenSSH key files, ssh-agent, and security keys.

mod agent;
pub(crate) mod armour;
mod device;
mod files;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod offer;
mod protection;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use agent::SshAgent;
use ed25519_dalek::{Signer as _, SigningKey};
pub(crate) use files::public_path;
pub use files::read_public_key;
use ledger_format::{
    Checkpoint, Content, Envelope, Flaw, KeyType, PublicKey, Record, Verified,
    signature::{self, CHECKPOINT_NAMESPACE, NAMESPACE, Signature},
};
pub use offer::OfferedKey;
pub(crate) use offer::openssh_line;
pub(crate) use protection::{Protection, existing_security_key};

use crate::{Error, Result, progress};

/// A key that is ready to sign.
pub struct Signer {
    public_key: PublicKey,
    secret: Secret,
    is_protected: bool,
}

enum Secret {
    Ed25519(Box<SigningKey>),
    P256(Box<p256::ecdsa::SigningKey>),
    InAgent(SshAgent),
    /// The file that holds the handle of a key in a security key.
    InDevice(PathBuf),
}

impl Signer {
    /// Opens a private key file that has no passphrase, the file of a security key, or a `.pub`
    /// file whose key is in ssh-agent.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open_with(path, || {
            let hint = "run this in a terminal, or `ssh-add -c` the key and pass its `.pub` file";
            Err(Error::input(
                "passphrase-needed",
                format!("`{}` needs its passphrase", path.display()),
                hint,
            ))
        })
    }

    /// As [`Signer::open`], calling `passphrase` if the file has one. To give up, it returns
    /// [`Error::no_passphrase`]. For a security key, OpenSSH asks at each signature instead.
    pub fn open_with(
        path: impl AsRef<Path>,
        passphrase: impl FnOnce() -> Result<String>,
    ) -> Result<Self> {
        let (path, file) = (path.as_ref(), files::read(path.as_ref())?);
        let public_key = file.offered.key();
        let (is_protected, secret) = match file.private {
            None if public_key.key_type() == KeyType::Passkey => return Err(needs_browser(path)),
            None => (true, Secret::InAgent(SshAgent::holding(&public_key)?)),
            Some(_) if public_key.can_show_touch() => {
                let whole = std::path::absolute(path).map_err(|it| Error::unreadable(path, it))?;
                (true, Secret::InDevice(whole))
            }
            Some(private) => (private.is_encrypted(), files::unlock(path, private, passphrase)?),
        };
        Ok(Self { public_key, secret, is_protected })
    }

    /// Makes a key, and writes it to `path` and its public half to `path.pub`. It overwrites nothing.
    pub fn create(path: impl AsRef<Path>, passphrase: Option<&str>) -> Result<Self> {
        let signer = Self { is_protected: passphrase.is_some(), ..Self::generate() };
        signer.save(path.as_ref(), passphrase).map(|()| signer)
    }

    /// As [`Signer::create`], but the key is made in a FIDO security key and never leaves it.
    pub fn create_in_security_key(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        files::make_room(path).and_then(|()| device::create(path)).and_then(|()| Self::open(path))
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        self.public_key
    }

    /// A new key that is in no file yet.
    pub(crate) fn generate() -> Self {
        let key = SigningKey::from_bytes(&rand::random());
        let public_key = PublicKey::Ed25519(key.verifying_key().to_bytes());
        Self { public_key, secret: Secret::Ed25519(Box::new(key)), is_protected: false }
    }

    pub(crate) fn save(&self, path: &Path, passphrase: Option<&str>) -> Result<()> {
        let Secret::Ed25519(key) = &self.secret else {
            return Err(Error::input("bad-key", "this key cannot be saved", "use its own file"));
        };
        files::write(path, key, passphrase)
    }

    /// Whether using it takes more than reading a file.
    pub(crate) fn is_protected(&self) -> bool {
        self.is_protected
    }

    /// Whether signing waits for another program or a person, so that no lock may be held meanwhile.
    pub(crate) fn can_wait(&self) -> bool {
        matches!(self.secret, Secret::InAgent(_) | Secret::InDevice(_))
    }

    pub(crate) fn sign_checkpoint(&self, checkpoint: &Checkpoint) -> Result<String> {
        let (key, text) = (&self.public_key, checkpoint.text());
        Ok(match key.key_type() {
            KeyType::Ed25519 => checkpoint.note(key, self.sign_plain(text.as_bytes())?.as_bytes()),
            _ => {
                checkpoint.note_with_sshsig(key, &self.sign(CHECKPOINT_NAMESPACE, text.as_bytes())?)
            }
        })
    }

    pub(crate) fn sign_event(
        &self,
        envelope: &Envelope,
        content: Vec<Option<Content>>,
    ) -> Result<Verified> {
        let too_large =
            |flaw: Flaw| Error::input("too-large", flaw.to_string(), "do it in smaller steps");
        if let Secret::Ed25519(key) = &self.secret {
            return Verified::sign(envelope, content, key).map_err(too_large);
        }
        let signed = envelope.to_bytes().map_err(too_large)?;
        let signature = self.sign(NAMESPACE, &signed)?;
        Record::new(signed, signature, content).and_then(Verified::check).map_err(|_| not_by(self))
    }

    /// An SSHSIG of `data`.
    pub(crate) fn sign(&self, namespace: &str, data: &[u8]) -> Result<Signature> {
        let message = signature::message(namespace, data);
        let signature = match &self.secret {
            Secret::InDevice(path) => device::sign(path, &self.public_key, namespace, data),
            _ => self.sign_plain(&message),
        }?;
        signature.holds(&self.public_key, &message).then_some(signature).ok_or_else(|| not_by(self))
    }

    /// A signature of `message` as it is, which `ssh-keygen` does not make.
    fn sign_plain(&self, message: &[u8]) -> Result<Signature> {
        match &self.secret {
            Secret::Ed25519(key) => Ok(Signature::SshEd25519(key.sign(message).to_vec())),
            Secret::P256(key) => Ok(Signature::ecdsa(&key.sign(message))),
            Secret::InAgent(agent) => {
                if self.public_key.can_show_touch() {
                    progress::prompt(device::TOUCH_TO_SIGN);
                }
                agent.sign(&self.public_key, message)
            }
            Secret::InDevice(_) => Err(not_by(self)),
        }
    }
}

impl Error {
    /// For the callback of [`Signer::open_with`]: no passphrase could be had, because of `cause`.
    pub fn no_passphrase(cause: impl Display) -> Self {
        Self::unavailable(
            "passphrase-needed",
            format!("no passphrase was read: {cause}"),
            "try again, where the passphrase can be asked for",
        )
    }
}

impl std::fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Signer").field(&self.public_key).finish()
    }
}

fn not_by(signer: &Signer) -> Error {
    Error::unavailable(
        "bad-signature",
        format!("the signature that came back is not one by key {}", signer.public_key),
        "check that the key's file is the one that was made with this device or agent",
    )
}

fn needs_browser(path: &Path) -> Error {
    Error::input(
        "bad-key",
        format!("`{}` is a passkey, which signs only in a browser", path.display()),
        "use a key file or a security key on the command line",
    )
}
