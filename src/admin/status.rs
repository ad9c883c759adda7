//! A summary of the ledger.

use std::path::PathBuf;

use ledger_format::{Hash, Truth};
use serde::Serialize;

use super::Tally;
use crate::{
    Ledger, Result,
    rules::{
        FileHistory, Key, OpenReport, Violation,
        classes::{Class, Counted},
    },
    store::Folder,
};

/// What a ledger holds, and what waits for a person.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LedgerStatus {
    /// The ledger's id.
    pub ledger_id: Hash,
    /// The format in force.
    pub format: u32,
    /// The version of the rules in force.
    pub rules: u32,
    /// This checkout's name among the ledger's repositories.
    pub repo: Option<String>,
    /// The number of events.
    pub events: u64,
    /// Their Merkle root.
    pub root: Hash,
    /// The keys that have not been revoked.
    pub keys: usize,
    /// All beliefs.
    pub beliefs: usize,
    /// Those that are `supported`.
    pub supported: usize,
    /// Those that no reviewer has looked at.
    pub review_pending: usize,
    /// Those that are `quarantined` or `malicious`.
    pub quarantined: usize,
    /// Reports that no reviewer has dismissed.
    pub reports: usize,
    /// Paths with an approved version.
    pub approved_files: usize,
    /// Violations that no owner has acknowledged.
    pub violations: usize,
    /// Proposals that are short of their quorum.
    pub waiting_for_votes: Vec<Tally>,
    /// Where it is stored.
    pub paths: Paths,
}

/// The files of a ledger.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Paths {
    /// The log, in the line format.
    pub journal: PathBuf,
    /// The database's folder.
    pub sled: PathBuf,
    /// The project's agent key.
    pub agent_key: PathBuf,
}

impl Ledger {
    /// Counts what the ledger holds.
    pub fn status(&self) -> Result<LedgerStatus> {
        let folder = self.folder().cloned().unwrap_or(Folder(PathBuf::new()));
        self.read(|view| {
            let classes: Vec<Counted> = view.rows().collect();
            let count = |is_wanted: fn(&Class) -> bool| {
                classes.iter().filter(|it| is_wanted(&it.class)).map(|it| it.beliefs as usize).sum()
            };
            Ok(LedgerStatus {
                ledger_id: view.ledger_id,
                format: view.format(),
                rules: view.versions().rules,
                repo: view.repository.name().map(str::to_owned),
                events: view.head.size,
                root: view.head.root,
                keys: view.rows::<Key>().filter(|key| key.revoked_at.is_none()).count(),
                beliefs: count(|_| true),
                supported: count(|class| class.truth == Truth::Supported),
                review_pending: count(|class| class.is_pending),
                quarantined: count(|class| class.is_quarantined),
                reports: view.rows::<OpenReport>().count(),
                approved_files: view
                    .rows::<FileHistory>()
                    .filter(|file| file.is_approved_anywhere())
                    .count(),
                violations: view
                    .rows::<Violation>()
                    .filter(|violation| !violation.acknowledged)
                    .count(),
                waiting_for_votes: Tally::all_waiting(view),
                paths: Paths::of(&folder),
            })
        })
    }
}

impl Paths {
    pub(crate) fn of(folder: &Folder) -> Self {
        Self { journal: folder.journal(), sled: folder.sled(), agent_key: folder.agent_key() }
    }
}
