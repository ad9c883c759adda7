//! OpenSSH's file formats: private keys, public keys and armoured signatures.

use std::{
    fmt::Display,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::SigningKey;
use ledger_format::{PublicKey, Record, signature::NAMESPACE};
use ssh_key::{
    Algorithm, HashAlg, LineEnding, PrivateKey, SshSig,
    private::{Ed25519Keypair, Ed25519PrivateKey},
    public::{Ed25519PublicKey, KeyData},
};

use crate::{Error, Result, store::durable, text};

const MAX_KEY_FILE_BYTES: u64 = 64 << 10;

pub(super) enum KeyFile {
    Public(PublicKey),
    Private(Box<PrivateKey>),
}

/// The key in an OpenSSH `.pub` file, or the public half of a private key file.
pub fn read_public_key(path: impl AsRef<Path>) -> Result<PublicKey> {
    match read(path.as_ref())? {
        KeyFile::Public(key) => Ok(key),
        KeyFile::Private(private) => ed25519(path.as_ref(), private.public_key().key_data()),
    }
}

/// Where a private key's public half is kept.
pub(crate) fn public_path(private: &Path) -> PathBuf {
    let mut path = private.as_os_str().to_owned();
    path.push(".pub");
    path.into()
}

/// The key as `.pub` and `allowed_signers` files spell it.
pub(crate) fn openssh_line(key: &PublicKey) -> String {
    format!("ssh-ed25519 {}", BASE64_STANDARD.encode(key.ssh_blob()))
}

/// An event's signature as `ssh-keygen -Y verify` reads it.
pub(crate) fn armour(record: &Record) -> Result<String> {
    let armoured = || {
        let key = ssh_key::PublicKey::from_bytes(&record.envelope().signer.ssh_blob())?;
        let signature = ssh_key::Signature::new(Algorithm::Ed25519, record.signature().as_bytes())?;
        SshSig::new(key.key_data().clone(), NAMESPACE, HashAlg::Sha256, signature)?
            .to_pem(LineEnding::LF)
    };
    armoured().map_err(|cause| {
        Error::unavailable(
            "signature",
            format!("cannot armour the signature: {cause}"),
            "run `credence verify`",
        )
    })
}

pub(super) fn read(path: &Path) -> Result<KeyFile> {
    let text = text::read_text(path, MAX_KEY_FILE_BYTES)?;
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    match lines[..] {
        [] => Err(bad_key(path, "it is empty")),
        [line] => {
            let public =
                ssh_key::PublicKey::from_openssh(line).map_err(|cause| bad_key(path, cause))?;
            ed25519(path, public.key_data()).map(KeyFile::Public)
        }
        _ => {
            let private =
                PrivateKey::from_openssh(lines.join("\n")).map_err(|cause| bad_key(path, cause))?;
            ed25519(path, private.public_key().key_data())
                .map(|_| KeyFile::Private(Box::new(private)))
        }
    }
}

pub(super) fn unlock(
    path: &Path,
    mut private: PrivateKey,
    passphrase: impl FnOnce() -> Result<String>,
) -> Result<SigningKey> {
    if private.is_encrypted() {
        private = private.decrypt(passphrase()?).map_err(|_| {
            Error::input(
                "wrong-passphrase",
                format!("that is not the passphrase of `{}`", path.display()),
                "try again",
            )
        })?;
    }
    let pair =
        private.key_data().ed25519().ok_or_else(|| bad_key(path, "it holds no Ed25519 secret"))?;
    Ok(SigningKey::from_bytes(pair.private.as_ref()))
}

pub(super) fn write(path: &Path, key: &SigningKey, passphrase: Option<&str>) -> Result<()> {
    let public = key.verifying_key().to_bytes();
    let pair = Ed25519Keypair {
        public: Ed25519PublicKey(public),
        private: Ed25519PrivateKey::from_bytes(key.as_bytes()),
    };
    let encoded = PrivateKey::new(pair.into(), "credence")
        .and_then(|private| match passphrase {
            Some(passphrase) => private.encrypt(&mut rand::rng(), passphrase),
            None => Ok(private),
        })
        .and_then(|private| private.to_openssh(LineEnding::LF))
        .map_err(|cause| Error::io("write", path, std::io::Error::other(cause)))?;
    if let Some(taken) = [path.to_owned(), public_path(path)].iter().find(|path| path.exists()) {
        return Err(Error::input(
            "file-exists",
            format!("`{}` already exists", taken.display()),
            "choose another name for the key",
        ));
    }
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .map_or(Ok(()), durable::make_folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let created = options.write(true).create_new(true).open(path);
    let written = created
        .and_then(|mut file| file.write_all(encoded.as_bytes()).and_then(|()| file.sync_all()));
    written.map_err(|cause| Error::io("write", path, cause))?;
    durable::write_file(
        &public_path(path),
        format!("{} credence\n", openssh_line(&PublicKey::Ed25519(public))).as_bytes(),
    )
}

fn ed25519(path: &Path, data: &KeyData) -> Result<PublicKey> {
    data.ed25519()
        .map(|key| PublicKey::Ed25519(key.0))
        .ok_or_else(|| bad_key(path, format!("its type is {}", data.algorithm())))
}

fn bad_key(path: &Path, cause: impl Display) -> Error {
    Error::input(
        "bad-key",
        format!("`{}` is not an OpenSSH Ed25519 key: {cause}", path.display()),
        "make one with `credence key new` or `ssh-keygen -t ed25519`",
    )
}
