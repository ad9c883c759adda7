//! How each user-level file was when Credence first looked, so that a change can be told without
//! asking anyone to accept all that they already had. It is not signed, and lets nothing pass.

use std::{collections::BTreeMap, fs, path::Path};

use ledger_format::Hash;

use crate::{
    context::inventory::{File, UserLevel},
    store::durable,
    text,
};

pub(super) struct FirstSeen(pub BTreeMap<String, Hash>);

impl FirstSeen {
    /// What was recorded in `store`. At the first look, that is what was `found`.
    pub fn load_or_record(
        store: Option<&Path>,
        root: &Path,
        provider: &str,
        found: &UserLevel,
    ) -> Self {
        // Worktrees share a store, and have other folders above them.
        let checkout = Hash(text::digest(root.as_os_str().as_encoded_bytes()));
        let record = store.map(|it| it.join(format!("user-files/{checkout:.16}.{provider}")));
        if let Some(bytes) = record.as_ref().and_then(|record| fs::read(record).ok()) {
            let mut json = serde_json::Deserializer::from_slice(&bytes);
            return Self(super::read_versions(&mut json).unwrap_or_default());
        }
        let versions = found.files.iter().map(|(path, file)| (path.clone(), version(file)));
        let first = Self(versions.collect());
        if let (Some(record), Ok(bytes)) = (record, serde_json::to_vec(&first.0)) {
            // A read-only store keeps none.
            _ = record.parent().map(fs::create_dir_all);
            _ = durable::write_file(&record, &bytes);
        }
        first
    }
}

/// The file's digest or, if it could not be read, one of the reason and its size.
pub(super) fn version(file: &File) -> Hash {
    let unread = || format!("{:?}", file.content.as_ref().err());
    file.digest().unwrap_or_else(|| Hash(text::digest(unread().as_bytes())))
}
