//! Decisions on beliefs, and containment.

use ledger_format::Status;

use super::Reviewer;
use crate::{
    BeliefState, Containment, Query, Result, Trace, TraceOptions, beliefs::gate_for, time,
};

impl Reviewer {
    /// Moves beliefs to `supported` and `normal`, all of them or none. A notice names each that
    /// agents are still not served.
    pub fn promote(&self, beliefs: &[&str], reason: &str) -> Result<Vec<BeliefState>> {
        self.write(|ledger, signer| {
            let promoted = ledger.promote(signer, beliefs, reason)?;
            ledger.read(|view| {
                // There is no such gate where the default policy is not granted to agents.
                let Ok(gate) = gate_for(view, None, &Query::default(), time::now()) else {
                    return Ok(());
                };
                for state in &promoted {
                    let belief = view.known_belief(state.belief_id)?;
                    if let Err(reason) = gate.admit(&belief, &view.claim_of(&belief)?) {
                        let id = belief.id.short();
                        self.service
                            .tell(&format!("belief {id} is still withheld from agents ({reason})"));
                    }
                }
                Ok(())
            })?;
            Ok(promoted)
        })
    }

    /// Moves one axis of a belief.
    pub fn transition(&self, belief: &str, to: Status, reason: &str) -> Result<BeliefState> {
        self.write(|ledger, signer| ledger.transition(signer, belief, to, reason))
    }

    /// Marks a belief as replaced by another.
    pub fn supersede(&self, belief: &str, by: &str, reason: &str) -> Result<BeliefState> {
        self.write(|ledger, signer| ledger.supersede(signer, belief, by, reason))
    }

    /// Hides a belief.
    pub fn retract(&self, belief: &str, reason: &str) -> Result<BeliefState> {
        self.write(|ledger, signer| ledger.retract(signer, belief, reason))
    }

    /// Closes the open reports on a belief.
    pub fn dismiss_reports(&self, belief: &str, reason: &str) -> Result<BeliefState> {
        self.write(|ledger, signer| ledger.dismiss_reports(signer, belief, reason))
    }

    /// Quarantines beliefs and files. See [`crate::Ledger::quarantine`].
    pub fn quarantine(&self, targets: &[&str], reason: &str) -> Result<Vec<Containment>> {
        self.write(|ledger, signer| ledger.quarantine(signer, targets, reason))
    }

    /// Votes to lift the quarantines on beliefs and files. See [`crate::Ledger::clear`].
    pub fn clear(&self, targets: &[&str], reason: &str) -> Result<Vec<Containment>> {
        self.write(|ledger, signer| ledger.clear(signer, targets, reason))
    }

    /// Traces `target`, and quarantines all that it led to. With the `plan` of an earlier trace, it
    /// refuses unless that is just what the trace listed.
    pub fn contain(
        &self,
        target: &str,
        options: &TraceOptions,
        plan: Option<&str>,
        reason: &str,
    ) -> Result<Trace> {
        self.write(|ledger, signer| {
            let key = Some(signer.public_key());
            let trace =
                ledger.inspect(key, |lens| Trace::of(lens, ledger.root(), target, options))?;
            plan.iter().try_for_each(|id| trace.require_plan(id))?;
            ledger.contain(signer, &trace, reason).map(|()| trace)
        })
    }
}
