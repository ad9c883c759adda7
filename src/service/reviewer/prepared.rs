//! What a reviewer whose key signs elsewhere can do besides deciding on the inbox.

use ledger_format::Target;

use super::{PreparedDecisions, Reviewer, SignedDecisions};
use crate::{
    Enrolment, Result,
    beliefs::draft_quarantine,
    ledger::{Group, View, require_reason},
};

impl Reviewer {
    pub(crate) fn prepare_quarantine(
        &self,
        target: Target,
        reason: &str,
    ) -> Result<PreparedDecisions> {
        require_reason(reason)?;
        self.prepare_group(|view| Ok(draft_quarantine(view, &[target], reason)))
    }

    pub(crate) fn prepare_enrolment(&self, enrolment: &Enrolment) -> Result<PreparedDecisions> {
        self.service.pull_before_deciding();
        self.prepare_group(|view| Ok(enrolment.draft(view, &self.key)?.0))
    }

    /// None if its key signs elsewhere.
    pub(crate) fn sign(&self, prepared: &PreparedDecisions) -> Result<Option<SignedDecisions>> {
        self.signer.as_deref().map(|signer| prepared.sign(signer)).transpose()
    }

    fn prepare_group(
        &self,
        draft: impl FnOnce(&View) -> Result<Group>,
    ) -> Result<PreparedDecisions> {
        self.service.with(|ledger| {
            let group = ledger.read(draft)?;
            Ok(PreparedDecisions {
                events: ledger.prepare(self.key, &[group])?,
                decisions: Vec::new(),
            })
        })
    }
}
