//! OpenSSH's key files, private and public.

use std::{
    fmt::Display,
    io::Write,
    path::{Path, PathBuf},
};

use ed25519_dalek::SigningKey;
use ledger_format::{KeyError, PublicKey};
use ssh_key::{
    LineEnding, PrivateKey,
    private::{Ed25519Keypair, Ed25519PrivateKey},
    public::Ed25519PublicKey,
};

use super::{OfferedKey, Secret, openssh_line};
use crate::{Error, Result, platform, store::durable, text};

const MAX_KEY_FILE_BYTES: u64 = 64 << 10;

pub(super) struct KeyFile {
    pub offered: OfferedKey,
    /// None for a `.pub` file.
    pub private: Option<PrivateKey>,
}

/// The key in an OpenSSH `.pub` file, or the public half of a private key file.
pub fn read_public_key(path: impl AsRef<Path>) -> Result<PublicKey> {
    Ok(read(path.as_ref())?.offered.key())
}

/// Where a private key's public half is kept.
pub(crate) fn public_path(private: &Path) -> PathBuf {
    let mut path = private.as_os_str().to_owned();
    path.push(".pub");
    path.into()
}

pub(super) fn read(path: &Path) -> Result<KeyFile> {
    parse(&text::read_text(path, MAX_KEY_FILE_BYTES)?, path)
}

pub(super) fn read_file_or_input(path: &Path) -> Result<KeyFile> {
    if path != Path::new("-") {
        return read(path);
    }
    parse(&text::read_standard_input(MAX_KEY_FILE_BYTES)?, Path::new("standard input"))
}

pub(super) fn parse(text: &str, path: &Path) -> Result<KeyFile> {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    match lines[..] {
        [] => Err(bad_key(path, "it is empty")),
        [line] => {
            let offered = OfferedKey::parse(line).map_err(|cause| unusable(path, &cause))?;
            Ok(KeyFile { offered, private: None })
        }
        [first, ..] if first != "-----BEGIN OPENSSH PRIVATE KEY-----" => {
            Err(bad_key(path, "it is neither one public key nor a private key in OpenSSH's format"))
        }
        _ => {
            let private =
                PrivateKey::from_openssh(lines.join("\n")).map_err(|cause| bad_key(path, cause))?;
            let blob = private.public_key().to_bytes().map_err(|cause| bad_key(path, cause))?;
            let key = PublicKey::from_ssh_blob(&blob).map_err(|cause| unusable(path, &cause))?;
            Ok(KeyFile { offered: key.into(), private: Some(private) })
        }
    }
}

pub(super) fn unlock(
    path: &Path,
    mut private: PrivateKey,
    passphrase: impl FnOnce() -> Result<String>,
) -> Result<Secret> {
    if private.is_encrypted() {
        private = private.decrypt(passphrase()?).map_err(|_| {
            Error::input(
                "wrong-passphrase",
                format!("that is not the passphrase of `{}`", path.display()),
                "try again",
            )
        })?;
    }
    if let Some(pair) = private.key_data().ed25519() {
        return Ok(Secret::Ed25519(Box::new(SigningKey::from_bytes(pair.private.as_ref()))));
    }
    let scalar = private.key_data().ecdsa().map(|pair| pair.private_key_bytes());
    let key = scalar.and_then(|scalar| p256::ecdsa::SigningKey::from_slice(scalar).ok());
    key.map(|key| Secret::P256(Box::new(key))).ok_or_else(|| bad_key(path, "its secret is damaged"))
}

/// Makes the folder for a new key, and refuses a name that is taken.
pub(super) fn make_room(path: &Path) -> Result<()> {
    if let Some(taken) = [path.to_owned(), public_path(path)].iter().find(|path| path.exists()) {
        return Err(Error::input(
            "file-exists",
            format!("`{}` already exists", taken.display()),
            "choose another name for the key",
        ));
    }
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .map_or(Ok(()), durable::make_folder)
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
    make_room(path)?;
    let written = platform::create_private_file(path)
        .and_then(|mut file| file.write_all(encoded.as_bytes()).and_then(|()| file.sync_all()));
    written.map_err(|cause| Error::io("write", path, cause))?;
    durable::write_file(
        &public_path(path),
        format!("{} credence\n", openssh_line(&PublicKey::Ed25519(public))).as_bytes(),
    )
}

fn unusable(path: &Path, cause: &KeyError) -> Error {
    let error = bad_key(path, cause);
    let hint = match cause {
        KeyError::Certificate => "use the key that it certifies: the same name without `-cert`",
        KeyError::Origin => "give the whole line, which ends in `origin=` and the page's origin",
        _ => return error,
    };
    error.reworded(str::to_owned, hint)
}

fn bad_key(path: &Path, cause: impl Display) -> Error {
    Error::input(
        "bad-key",
        format!("`{}` is not a key that Credence can use: {cause}", path.display()),
        "make one with `credence key new`, or use an OpenSSH key of type ed25519, ed25519-sk, ecdsa-sk or ecdsa (256 bits)",
    )
}
