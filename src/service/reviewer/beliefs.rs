//! Decisions on beliefs, and containment.

use ledger_format::{EventId, Status};

use super::Reviewer;
use crate::{
    BeliefState, Containment, Query, Result, Tally, Trace, TraceOptions,
    beliefs::{Promotion, gate_for, promotions},
    ledger::View,
    time,
};

impl Reviewer {
    /// Moves beliefs to `supported` and `normal`, all of them or none. Of their evidence it names only
    /// what each belief's id already fixes, and verifiers'. A notice names each belief that agents are
    /// still not served.
    pub fn promote(&self, beliefs: &[&str], reason: &str) -> Result<Vec<BeliefState>> {
        self.promote_as_shown(beliefs, &[], reason)
    }

    /// As [`Reviewer::promote`], given the [plan](crate::Description::plan) that was shown for each
    /// belief. It also names the evidence that was added later, and refuses if anything has changed.
    pub fn promote_as_shown(
        &self,
        beliefs: &[&str],
        plans: &[&str],
        reason: &str,
    ) -> Result<Vec<BeliefState>> {
        let promotion = Promotion { beliefs, plans, reason };
        self.write(|ledger, signer| {
            let promoted = ledger.write_promotion(signer, &promotion)?;
            ledger.read(|view| {
                promoted.iter().try_for_each(|it| self.tell_if_withheld(view, it.belief_id))
            })?;
            Ok(promoted)
        })
    }

    pub(super) fn tell_if_withheld(&self, view: &View, id: EventId) -> Result<()> {
        let belief = view.known_belief(id)?;
        let mut tallies = promotions(id).into_iter().map(|proposal| Tally::of(view, &proposal));
        if let Some(waiting) = tallies.rfind(|tally| !tally.effective) {
            self.service.tell(&waiting.describe());
            return Ok(());
        }
        if let Some(old) = view.claim_of(&belief)?.replaces.and_then(|old| view.belief(old))
            && old.successor == Some(id)
        {
            self.service.tell(&format!("belief {} replaces belief {}", id.short(), old.id.short()));
        }
        // There is no such gate where the default policy is not granted to agents.
        if let Ok(gate) = gate_for(view, None, &Query::default(), time::now())
            && let Err(reason) = gate.admit(&belief, &view.claim_of(&belief)?)
        {
            self.service
                .tell(&format!("belief {} is still withheld from agents ({reason})", id.short()));
        }
        Ok(())
    }

    /// Moves one axis of a belief.
    pub fn transition(&self, belief: &str, to: Status, reason: &str) -> Result<BeliefState> {
        if to == Status::Freshness(crate::Freshness::Fresh) && !reason.trim().is_empty() {
            self.confirm_sources(belief, reason)?;
        }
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
        self.write_at_once(|ledger, signer| ledger.quarantine(signer, targets, reason))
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
        self.write_at_once(|ledger, signer| {
            let key = Some(signer.public_key());
            let trace = ledger.inspect(key, |lens| Trace::of(ledger, lens, target, options))?;
            plan.iter().try_for_each(|id| trace.require_plan(id))?;
            ledger.contain(signer, &trace, reason).map(|()| trace)
        })
        .map(|trace| trace.compared_with_disk(self.service.root()))
    }
}
