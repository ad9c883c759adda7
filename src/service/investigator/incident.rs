//! What a source led to, and what a note's session had read.

use ledger_format::Sensitivity;

use super::Investigator;
use crate::{Reading, Result, Trace, TraceOptions};

impl Investigator {
    /// Follows a file, URL, belief, key or session to all that it led to.
    pub fn trace(&self, target: &str, options: &TraceOptions) -> Result<Trace> {
        let trace = self.inspect(|ledger, lens| Trace::of(ledger, lens, target, options))?;
        Ok(trace.compared_with_disk(self.service.root()))
    }

    /// The trace as one HTML page that prints, with text up to a sensitivity. It quotes `checkpoint`,
    /// a signed head of this ledger, so that a reader can check it.
    pub fn incident_report(
        &self,
        target: &str,
        options: &TraceOptions,
        up_to: Sensitivity,
        checkpoint: &str,
    ) -> Result<String> {
        let trace = self.trace(target, options)?;
        self.past_the_gate("a report", |ledger| {
            ledger.inspect(None, |lens| Ok(trace.report(lens, up_to, checkpoint)))
        })
    }

    /// What the session that wrote a belief had fetched, searched for and called by then.
    pub fn read_before(&self, belief: &str) -> Result<Reading> {
        self.past_the_gate("a session's record", |ledger| {
            ledger.read(|view| Ok(Reading::before(view, &view.find_belief(belief)?.1)))
        })
    }
}
