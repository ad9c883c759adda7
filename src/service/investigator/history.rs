//! What happened, and what it led to.

use ledger_format::{Scope, Sensitivity};

use super::Investigator;
use crate::{
    Answer, At, BeliefProvenance, Difference, Dossier, Entry, Erasure, FileProvenance, LogFilter,
    Proof, Provenance, Query, Result, Served, Signer, Snapshot, Timeline,
    context::Reach,
    forensics::{BeliefPage, Browsing, Erased},
    service::Open,
};

impl Investigator {
    /// Lists events, oldest first.
    pub fn log(&self, filter: &LogFilter) -> Result<Vec<Entry>> {
        self.inspect(|ledger, lens| ledger.log_through(lens, filter))
    }

    /// A belief, all that could be served with it, and every event about it.
    pub fn show(&self, belief: &str) -> Result<Dossier> {
        self.inspect(|_, lens| Dossier::of(lens, belief))
    }

    /// Explains a belief, or a file named from the project's root.
    pub fn why(&self, belief_or_path: &str) -> Result<Provenance> {
        let belief = self.inspect(|_, lens| BeliefProvenance::like(lens, belief_or_path))?;
        if let Some(belief) = belief {
            return Ok(Provenance::Belief(Box::new(belief)));
        }
        let (root, survey) = (self.service.root(), self.service.survey(&Reach::default())?);
        self.inspect(|_, lens| FileProvenance::of(lens, root, &survey, belief_or_path))
            .map(Provenance::File)
    }

    /// What was believed at a position or time.
    pub fn replay(&self, at: At) -> Result<Snapshot> {
        self.inspect(|ledger, lens| Snapshot::of(ledger, lens, at))
    }

    /// What changed between two positions or times.
    pub fn diff(&self, from: At, to: At) -> Result<Difference> {
        self.inspect(|ledger, lens| Difference::of(ledger, lens, from, to))
    }

    /// What recall served to `reader` then, also if it is withheld today. A reader whose key has been
    /// revoked since, as happens in an incident, counts as any agent.
    pub fn recall_at(&self, at: At, reader: Option<&Signer>, query: &Query) -> Result<Answer> {
        let query = query.with_meaning();
        self.past_the_gate("this recall", |ledger| {
            let (moment, reader) = ledger.read(|view| {
                let is_active = |it: &&Signer| view.active_key(&it.public_key()).is_ok();
                Ok((at.resolve(view)?, reader.filter(is_active)))
            })?;
            ledger.recall_past(moment, reader, &query, Served::line)
        })
    }

    /// The whole history as one page, with text up to a sensitivity.
    pub fn timeline(&self, up_to: Sensitivity) -> Result<Timeline> {
        self.past_the_gate("the timeline", |ledger| ledger.timeline(self.service.pins(), up_to))
    }

    /// What the timeline's page draws, as JSON.
    pub(crate) fn timeline_data(&self, up_to: Sensitivity) -> Result<String> {
        self.past_the_gate("the timeline", |it| Ok(it.timeline_data(self.service.pins(), up_to)?.0))
    }

    pub(crate) fn browse(&self, browsing: &Browsing) -> Result<BeliefPage> {
        self.past_the_gate("this list", |_| Ok(()))?;
        self.service.with_open(|Open { ledger, indexes, .. }| {
            ledger.inspect(None, |lens| Ok(browsing.page(lens, indexes)))
        })
    }

    /// What erasing all of a scope's beliefs would take away.
    pub fn plan_scope_erasure(&self, scope: &Scope) -> Result<Erasure> {
        self.past_the_gate("an erasure", |ledger| ledger.plan_erasing(Erased::Scope(scope)))
    }

    /// What erasing a belief or an event would take away.
    pub fn plan_erasure(&self, target: &str) -> Result<Erasure> {
        self.past_the_gate("an erasure", |ledger| ledger.plan_erasure(target))
    }

    /// A proof that an event is in the log of a checkpoint, with its text up to a sensitivity.
    pub fn prove_inclusion(
        &self,
        event: &str,
        checkpoint: &str,
        up_to: Option<Sensitivity>,
    ) -> Result<Proof> {
        self.inspect(|_, lens| Proof::of_inclusion(lens, event, checkpoint, up_to))
    }

    /// A proof that the log has only grown from one checkpoint to another.
    pub fn prove_consistency(&self, older: &str, newer: &str) -> Result<Proof> {
        self.service.with(|ledger| ledger.prove_consistency(older, newer))
    }
}
