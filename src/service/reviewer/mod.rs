//! The reviewer's handle.

mod assertion;
mod beliefs;
mod files;
mod governance;
mod inbox;
mod listing;
mod people;
mod prepared;
mod tokens;
mod upkeep;
mod user_files;
mod waiting;

use std::sync::Arc;

pub use inbox::{PreparedDecisions, SignedDecisions};
use ledger_format::{PublicKey, Role};

use super::Service;
use crate::{Error, Ledger, Result, Signer, beliefs::require_role};

/// Signs decisions: a reviewer's, an owner's, or those of a probe or the sweep.
#[derive(Debug, Clone)]
pub struct Reviewer {
    service: Service,
    key: PublicKey,
    /// None if the key signs elsewhere.
    signer: Option<Arc<Signer>>,
}

impl Reviewer {
    pub(super) fn new(service: Service, key: PublicKey, signer: Option<Signer>) -> Self {
        Self { service, key, signer: signer.map(Arc::new) }
    }

    /// The key that its decisions are signed with.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// Whether signing may ask a person for a touch or a confirmation, so that decisions are best gathered.
    pub fn asks_to_sign(&self) -> bool {
        self.signer.as_deref().is_none_or(Signer::can_wait)
    }

    fn signer(&self) -> Result<&Signer> {
        self.signer.as_deref().ok_or_else(|| {
            let hint = "prepare the decisions, have that key sign them, and submit them";
            Error::input("no-key", format!("key {} signs elsewhere", self.key), hint)
        })
    }

    /// Under `--auto-sync`, it pulls first, and what `work` has signed is then published.
    fn write<T>(&self, work: impl FnOnce(&mut Ledger, &Signer) -> Result<T>) -> Result<T> {
        self.service.pull_before_deciding();
        self.write_at_once(work)
    }

    /// As [`Self::write`] with no pull, for containment, which must not wait for a slow remote.
    fn write_at_once<T>(&self, work: impl FnOnce(&mut Ledger, &Signer) -> Result<T>) -> Result<T> {
        let signer = self.signer()?;
        let mut has_written = false;
        let outcome = self.service.with(|ledger| {
            let before = ledger.size();
            work(ledger, signer).inspect(|_| has_written = ledger.size() > before)
        });
        if has_written {
            self.publish();
        }
        outcome
    }

    fn publish(&self) {
        self.service.publish(self.signer.as_deref());
    }
}

impl Service {
    /// Refuses, before any key is unlocked, unless this one holds `role`.
    pub(crate) fn require_role(&self, key: &PublicKey, role: Role) -> Result<()> {
        let check = || self.with(|ledger| ledger.read(|view| require_role(view, key, role)));
        // A newcomer's enrolment may be among the news.
        check().or_else(|_| {
            self.pull_before_deciding();
            check()
        })
    }
}
