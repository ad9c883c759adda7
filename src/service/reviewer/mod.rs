//! The reviewer's handle.

mod beliefs;
mod files;
mod governance;
mod upkeep;

use std::sync::Arc;

use ledger_format::Role;

use super::Service;
use crate::{Ledger, Result, Signer, beliefs::require_role};

/// Signs decisions: a reviewer's, an owner's, or those of a probe or the sweep.
#[derive(Debug, Clone)]
pub struct Reviewer {
    service: Service,
    signer: Arc<Signer>,
}

impl Reviewer {
    pub(super) fn new(service: Service, signer: Signer) -> Self {
        Self { service, signer: Arc::new(signer) }
    }

    fn write<T>(&self, work: impl FnOnce(&mut Ledger, &Signer) -> Result<T>) -> Result<T> {
        self.service.with(|ledger| work(ledger, &self.signer))
    }
}

impl Service {
    /// Refuses, before any key is unlocked, unless this one holds `role`.
    pub(crate) fn require_role(&self, key: &ledger_format::PublicKey, role: Role) -> Result<()> {
        self.with(|ledger| ledger.read(|view| require_role(view, key, role)))
    }
}
