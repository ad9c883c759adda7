//! The user-level files that a person has accepted: a signed list in their own Credence folder.
//! It never enters the ledger, so the team learns nothing of those files.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::{
    Hash, PublicKey,
    signature::{self, Signature},
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Signer, project, store::durable, text};

/// Keeps this signature from passing for one on an event.
const NAMESPACE: &str = "credence-user-files";

/// The accepted version of each file, by path.
pub(crate) type Accepted = BTreeMap<String, Hash>;

/// One key's list, as it is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Acceptance {
    #[serde(deserialize_with = "super::read_versions")]
    files: Accepted,
    signature: String,
}

impl Acceptance {
    /// Whether any key has a list here.
    pub fn exists() -> bool {
        folder().is_ok_and(|folder| folder.is_dir())
    }

    /// What these keys have signed. The caller vouches that they are people's.
    pub fn of(keys: &[PublicKey]) -> Accepted {
        keys.iter().filter_map(Self::verified).flatten().collect()
    }

    /// Adds `files` to the signer's list.
    pub fn sign(signer: &Signer, files: Accepted) -> Result<()> {
        let key = signer.public_key();
        let files = Self::verified(&key).into_iter().flatten().chain(files).collect();
        let signature = signer.sign(NAMESPACE, statement(&files).as_bytes())?;
        let list = Self { files, signature: BASE64_STANDARD.encode(signature.to_bytes()) };
        let folder = folder()?;
        fs::create_dir_all(&folder).map_err(|cause| Error::io("make", &folder, cause))?;
        durable::write_file(&file(&folder, &key), serde_json::json!(list).to_string().as_bytes())
    }

    fn verified(key: &PublicKey) -> Option<Accepted> {
        let list: Self =
            serde_json::from_slice(&fs::read(file(&folder().ok()?, key)).ok()?).ok()?;
        let signature = Signature::from_bytes(&BASE64_STANDARD.decode(list.signature).ok()?)?;
        let message = signature::message(NAMESPACE, statement(&list.files).as_bytes());
        signature.holds(key, &message).then_some(list.files)
    }
}

fn statement(files: &Accepted) -> String {
    serde_json::json!(files).to_string()
}

fn folder() -> Result<PathBuf> {
    Ok(project::user_folder()?.join("accepted"))
}

fn file(folder: &Path, key: &PublicKey) -> PathBuf {
    folder.join(format!("{:.32}.json", Hash(text::digest(key.as_bytes()))))
}
