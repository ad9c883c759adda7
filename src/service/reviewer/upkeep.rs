//! What the programs that look after beliefs sign: the sweep, and probes.

use super::Reviewer;
use crate::{Result, Sweep, review::probe::Probed};

impl Reviewer {
    /// Marks beliefs stale or expired. The key needs the role `system`.
    pub fn sweep(&self) -> Result<Sweep> {
        self.write(|ledger, signer| ledger.sweep(signer))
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
