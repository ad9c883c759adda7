//! Actions that are not in the log yet, and their way into it.
//!
//! Each tool call is a file of its own in the store's folder, so parallel hooks need no lock, and a
//! session that is killed loses nothing.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use ledger_format::{Activity, Hash, MAX_CONTENT_BYTES, Sensitivity};
use serde::{Deserialize, Serialize};

use super::Action;
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, View},
};

/// Present while the ledger, when a hook last read it, took no actions.
const OFF_MARKER: &str = "actions-off";

pub(crate) struct Spool {
    folder: PathBuf,
    off_marker: PathBuf,
}

/// What one session did, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub session: Option<String>,
    pub actions: Vec<Action>,
    #[serde(skip)]
    files: Vec<PathBuf>,
}

impl Spool {
    pub fn in_store(store: &Path) -> Self {
        Self { folder: store.join("actions"), off_marker: store.join(OFF_MARKER) }
    }

    pub fn is_on(&self) -> bool {
        !self.off_marker.exists()
    }

    /// Remembers whether the ledger takes actions, for the hooks that do not open it.
    pub fn switch(&self, is_on: bool) {
        if is_on {
            _ = fs::remove_file(&self.off_marker);
        } else if self.is_on() {
            _ = fs::write(&self.off_marker, "");
            _ = fs::remove_dir_all(&self.folder);
        }
    }

    /// Keeps the actions of one call, and gives the number of that session's calls that wait.
    pub fn add(&self, session: Option<&str>, actions: Vec<Action>) -> io::Result<usize> {
        let prefix = format!("{:.16}-", Hash::of(&[session.unwrap_or_default().as_bytes()]));
        let batch = Batch { session: session.map(str::to_owned), actions, files: Vec::new() };
        _ = fs::create_dir(&self.folder);
        let file = self.folder.join(format!("{prefix}{}", uuid::Uuid::now_v7()));
        fs::write(file, serde_json::to_vec(&batch)?)?;
        let names = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.file_name());
        Ok(names.filter(|name| name.to_string_lossy().starts_with(&prefix)).count())
    }

    /// All that waits, by session. A file that is still being written is left for the next time.
    pub fn batches(&self) -> Vec<Batch> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.sort_unstable();
        let mut batches: BTreeMap<_, Batch> = BTreeMap::new();
        for file in files {
            let call = fs::read(&file).ok().and_then(|it| serde_json::from_slice(&it).ok());
            let Some(Batch { session, actions, .. }) = call else { continue };
            let batch = batches.entry(session.clone()).or_default();
            batch.session = session;
            batch.actions.extend(actions);
            batch.files.push(file);
        }
        batches.into_values().collect()
    }
}

impl View<'_> {
    /// Whether this ledger records what sessions fetch and write.
    pub(crate) fn takes_actions(&self) -> bool {
        self.format() >= 2 && self.settings().record_actions
    }
}

impl Ledger {
    /// The actions that hooks on this machine have seen, and that are still to be logged.
    pub(crate) fn waiting_actions(&self, view: &View) -> Vec<Batch> {
        self.spool().filter(|_| view.takes_actions()).map(|it| it.batches()).unwrap_or_default()
    }

    /// Logs the waiting batches that `is_due` picks. If the ledger takes no actions, they are dropped.
    pub(crate) fn log_actions(
        &mut self,
        signer: &Signer,
        is_due: impl Fn(&Batch) -> bool,
    ) -> Result<()> {
        for batch in self.spool().iter().flat_map(Spool::batches).filter(is_due) {
            if self.read(|view| Ok(view.takes_actions()))? {
                let mut group = Group::default();
                for text in as_texts(&batch.actions) {
                    let session = batch.session.clone();
                    group.push(|texts| Activity {
                        session,
                        actions: texts.add(&text, Sensitivity::Internal),
                    });
                }
                self.write(signer, group)?;
            }
            // A crash here logs the batch twice, and readers drop the repeats.
            batch.files.iter().for_each(|file| _ = fs::remove_file(file));
        }
        Ok(())
    }

    fn spool(&self) -> Option<Spool> {
        Some(Spool::in_store(self.agent_key_path()?.parent()?))
    }
}

/// JSON lists, each of which fits in one piece of text.
fn as_texts(actions: &[Action]) -> Vec<String> {
    let mut lists: Vec<String> = Vec::new();
    for action in actions.iter().filter_map(|action| serde_json::to_string(action).ok()) {
        match lists
            .last_mut()
            .filter(|it| it.len() + action.len() + "[,]".len() <= MAX_CONTENT_BYTES)
        {
            Some(list) => *list += &format!(",{action}"),
            None => lists.push(action),
        }
    }
    lists.iter().map(|list| format!("[{list}]")).collect()
}
