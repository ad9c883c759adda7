//! The beliefs that a session has in its context, so that a prompt's hook does not repeat them.
//!
//! Receipts cannot tell: a policy may turn them off, and a client may drop what it was given. This
//! list is only a courtesy, so a failure to keep it costs a repetition and is no error.

use std::{
    collections::HashSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use ledger_format::{EventId, Hash};

use super::Agent;
use crate::{
    Ledger,
    store::{Folder, durable},
};

const KEPT_FOR: Duration = Duration::from_secs(7 * 86_400);

impl Agent {
    /// Replaces the list, as when the session's context is new. Lists of old sessions are deleted.
    pub(crate) fn set_given(&self, beliefs: &[EventId]) {
        let Some(own) = self.list_of_given() else { return };
        let lists = own.parent().and_then(|folder| fs::read_dir(folder).ok());
        for list in lists.into_iter().flatten().flatten() {
            let age = crate::time::file_age(list.metadata());
            if list.path() == own || age > Some(KEPT_FOR) {
                _ = fs::remove_file(list.path());
            }
        }
        append(&own, beliefs);
    }

    pub(crate) fn given(&self) -> HashSet<EventId> {
        let bytes = self.list_of_given().and_then(|list| fs::read(list).ok()).unwrap_or_default();
        bytes.as_chunks().0.iter().copied().map(EventId).collect()
    }

    pub(super) fn note_given(&self, ledger: &Ledger, beliefs: &[EventId]) {
        let list = ledger.folder().and_then(|store| self.list_in(store));
        list.iter().for_each(|list| append(list, beliefs));
    }

    fn list_of_given(&self) -> Option<PathBuf> {
        self.list_in(&self.service.project().existing_store().ok()?.1)
    }

    fn list_in(&self, store: &Folder) -> Option<PathBuf> {
        let name = Hash::of(&[self.session_id()?.as_bytes()]).to_string();
        Some(store.derived().join("given").join(name))
    }
}

fn append(list: &Path, beliefs: &[EventId]) {
    if beliefs.is_empty() {
        return;
    }
    let bytes: Vec<_> = beliefs.iter().flat_map(|id| id.0).collect();
    _ = list.parent().map(durable::make_folder);
    _ = fs::File::options()
        .create(true)
        .append(true)
        .open(list)
        .and_then(|mut it| it.write_all(&bytes));
}
