//! The investigator's handle: who is reading, and so which text they are shown.

mod context;
mod history;
mod incident;
mod ledger;

use ledger_format::PublicKey;

use super::Service;
use crate::{Error, Ledger, Result, forensics::Lens};

/// Reads and audits history, and signs nothing. With an agent's key it shows only what the gate admits.
#[derive(Debug, Clone)]
pub struct Investigator {
    pub(super) service: Service,
    key: Option<PublicKey>,
}

impl Investigator {
    pub(super) fn new(service: Service, key: Option<PublicKey>) -> Self {
        Self { service, key }
    }

    /// Reads through the lens that the key calls for.
    fn inspect<T>(&self, read: impl FnOnce(&Ledger, &Lens) -> Result<T>) -> Result<T> {
        self.service.with(|ledger| ledger.inspect(self.key, |lens| read(ledger, lens)))
    }

    /// For work that has no form which keeps to the gate.
    fn past_the_gate<T>(&self, what: &str, read: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        self.service.with(|ledger| {
            if ledger.inspect(self.key, |lens| Ok(lens.is_gated()))? {
                let message =
                    format!("{what} reads past the gate, so it is not for an agent's key");
                let hint = "use `credence recall` or `credence why`, or ask a reviewer";
                return Err(Error::refused("authority", message, hint));
            }
            read(ledger)
        })
    }
}
