//! Reporting a belief to the reviewers, and closing such reports.

use ledger_format::{Dismiss, Report};

use super::{BeliefState, reason_sensitivity};
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, View, require_reason},
    rules::{Belief, Claim},
};

impl Ledger {
    /// Asks the reviewers to look at a belief. It moves no axis.
    pub fn report(&mut self, signer: &Signer, belief: &str, reason: &str) -> Result<BeliefState> {
        require_reason(reason)?;
        let (belief, claim) = self.read(|view| view.find_belief(belief))?;
        self.write(
            signer,
            Group::of(|texts| Report {
                belief: belief.id,
                reason: texts.add(reason, reason_sensitivity(&claim)),
            }),
        )?;
        Ok(BeliefState::of(&belief))
    }

    /// Closes the open reports on a belief.
    pub fn dismiss_reports(
        &mut self,
        signer: &Signer,
        belief: &str,
        reason: &str,
    ) -> Result<BeliefState> {
        require_reason(reason)?;
        let (belief, claim) = self.read(|view| view.find_belief(belief))?;
        let mut group = Group::default();
        self.read(|view| {
            draft_dismissal(&mut group, view, &belief, &claim, reason);
            Ok(())
        })?;
        if !group.is_empty() {
            self.write(signer, group)?;
        }
        Ok(BeliefState::of(&belief))
    }
}

/// Adds the event that closes the open reports on a belief, if there are any.
pub(crate) fn draft_dismissal(
    group: &mut Group,
    view: &View,
    belief: &Belief,
    claim: &Claim,
    reason: &str,
) {
    let reports: Vec<_> = view.open_reports(belief.id).iter().map(|report| report.id).collect();
    if !reports.is_empty() {
        group.push(|texts| Dismiss {
            belief: belief.id,
            reports,
            reason: texts.add(reason, reason_sensitivity(claim)),
        });
    }
}
