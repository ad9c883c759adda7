//! What the programs that look after beliefs sign: the sweep, and probes.

use super::Reviewer;
use crate::{
    Result, Role, Sweep,
    beliefs::{Checkout, Unswept, draft_confirmation, require_role, watched_citations},
    ledger::Group,
    review::probe::Probed,
};

impl Reviewer {
    /// Marks beliefs stale or expired. The key needs the role `system`.
    pub fn sweep(&self) -> Result<Sweep> {
        let unswept = self.service.with(|ledger| ledger.read(Unswept::read))?;
        let sweep = unswept.compare_with(self.service.root());
        self.write(|ledger, signer| ledger.record_sweep(signer, sweep))
    }

    /// Says that a promoted belief still holds, if the files that it cites have changed.
    pub(super) fn confirm_sources(&self, belief: &str, reason: &str) -> Result<()> {
        let citations = self.service.with(|ledger| {
            ledger.read(|view| {
                let (belief, _) = view.find_belief(belief)?;
                let is_promoted = belief.promoted_at.is_some();
                Ok(if is_promoted { watched_citations(view, &belief) } else { Vec::new() })
            })
        })?;
        let changes = Checkout::at(self.service.root()).compare(&citations).changes;
        let Some(first) = changes.first() else { return Ok(()) };
        self.write(|ledger, signer| {
            let mut group = Group::default();
            ledger.read(|view| {
                require_role(view, &signer.public_key(), Role::Reviewer)?;
                let belief = view.known_belief(first.belief_id)?;
                draft_confirmation(&mut group, view, ledger.root(), &belief, &changes, reason)
            })?;
            ledger.write(signer, group)
        })
    }

    /// Runs the commands that signed policy binds to these beliefs or, with none named, to any. The
    /// store is free while each runs.
    pub(crate) fn probe(&self, beliefs: &[String]) -> Result<Vec<Probed>> {
        let bindings =
            self.write(|ledger, signer| ledger.bindings(signer, beliefs, self.service.pins()))?;
        let check = |binding: &crate::review::probe::Binding| {
            let runs = binding.run(self.service.root());
            self.write(|ledger, signer| ledger.record_probe(signer, binding, runs))
        };
        bindings.iter().map(check).collect()
    }
}
