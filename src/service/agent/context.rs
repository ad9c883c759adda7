//! What an agent does with context files.

use ledger_format::{FileRef, Hash};

use super::Agent;
use crate::{
    Result,
    context::{
        Reviews, Survey,
        tiers::{Found, Library, Loaded},
    },
};

/// What a hook needs of the ledger to judge the files on disk.
pub(crate) struct HookPolicy {
    pub ledger_id: Hash,
    pub reviews: Reviews,
    pub is_strict: bool,
    pub takes_actions: bool,
    pub quarantined_sources: Vec<String>,
}

impl Agent {
    /// Ranks the approved skills, rules, agents, commands and references for a task.
    pub fn find_context(&self, task: &str, limit: usize) -> Result<Found> {
        let found = self.with_library(|library| library.find(task, limit))?;
        self.log_files(found.results.iter().map(|result| result.file())).map(|()| found)
    }

    /// An asset, whole or one section, if a reviewer's checked signature covers the bytes that it has now.
    pub fn load_context(&self, id: &str, section: Option<&str>) -> Result<Loaded> {
        let loaded = self.with_library(|library| library.load(id, section))?;
        self.log_files([loaded.file()]).map(|()| loaded)
    }

    /// Signs the labels that have changed into the ledger, and says how many there were.
    pub(crate) fn record_labels(&self, survey: &Survey) -> Result<usize> {
        self.write(|ledger, signer| ledger.record_labels(signer, survey))
    }

    pub(crate) fn hook_policy(&self) -> Result<HookPolicy> {
        self.with(|ledger| {
            ledger.read(|view| {
                Ok(HookPolicy {
                    ledger_id: view.ledger_id,
                    reviews: Reviews::of(view, view.repository)?,
                    is_strict: view.policy().terms.strict_hooks,
                    takes_actions: view.takes_actions(),
                    quarantined_sources: view.quarantined_sources(),
                })
            })
        })
    }

    /// Reads and hashes the files afresh, with the store free for others.
    fn with_library<T>(&self, read: impl FnOnce(&Library) -> Result<T>) -> Result<T> {
        self.service.check_copy_age(false)?;
        self.service.with_library(read)
    }

    /// Logs a receipt for files that its session has been given.
    pub(crate) fn log_files(&self, files: impl IntoIterator<Item = FileRef>) -> Result<()> {
        match self.session {
            Some(_) => self.with(|ledger| self.log_receipt(ledger, [], files)),
            None => Ok(()),
        }
    }
}
