//! Copies of approved bytes, so that a reviewer can be shown what has changed since.
//!
//! They stay in the local store and out of the ledger, because settings files hold secrets.

use std::{fs, path::PathBuf};

use ledger_format::Hash;

use crate::{
    Ledger,
    context::inventory::{self, Content, File},
    store::durable,
};

impl Ledger {
    /// The bytes with this digest, if they were approved on this machine and are intact.
    pub(crate) fn approved_bytes(&self, digest: Hash) -> Option<Vec<u8>> {
        let content = Content::new(inventory::read(&self.copies()?.join(digest.to_string())).ok()?);
        (content.digest == digest).then_some(content.bytes)
    }

    /// A copy is a convenience and is checked when read, so it is not synced and cannot fail an approval.
    pub(crate) fn keep_copy(&self, file: &File) {
        let (Some(folder), Ok(content)) = (self.copies(), &file.content) else { return };
        let path = folder.join(content.digest.to_string());
        if durable::make_folder(&folder).is_err() || fs::write(path, &content.bytes).is_err() {
            tracing::warn!(
                path = file.path,
                "no copy was kept, so `review` cannot show what changes"
            );
        }
    }

    fn copies(&self) -> Option<PathBuf> {
        self.folder().map(|folder| folder.0.join("approved"))
    }
}
