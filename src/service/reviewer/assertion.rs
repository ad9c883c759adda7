//! A reviewer states a fact.

use super::Reviewer;
use crate::{BeliefState, NewClaim, Result, beliefs::draft_assertion};

impl Reviewer {
    /// Claims something and vouches for it in one step, so that agents are served it at once. If the
    /// ledger already holds the statement, vouched for or as this reviewer's own, it gives that belief.
    pub fn assert(&self, claim: &NewClaim) -> Result<BeliefState> {
        let key = self.key;
        let existing =
            self.service.with(|ledger| ledger.read(|view| Ok(claim.existing(view, &key))))?;
        let belief = match existing {
            Some(belief) => {
                // Only the reviewer's own note can be both the answer and pending.
                if self.service.with(|it| it.read(|view| view.known_belief(belief)))?.is_pending() {
                    self.promote(&[&belief.to_string()], "stated by a reviewer")?;
                }
                belief
            }
            None => self.write(|ledger, signer| {
                let (groups, belief) = ledger.read(|view| {
                    draft_assertion(view, ledger.root(), &key, claim, |_, _| Vec::new())
                })?;
                ledger.write_all(signer, &groups)?;
                ledger.read(|view| self.tell_if_withheld(view, belief)).map(|()| belief)
            })?,
        };
        self.service.embed_arrivals();
        self.service.with(|ledger| ledger.state_of(belief))
    }
}
