//! What an agent does with beliefs.

use ledger_format::{EventId, Retrieval, Truth};

use super::Agent;
use crate::{
    Answer, At, BeliefProvenance, BeliefState, Citation, Ledger, NewClaim, Query, Remembered,
    Result, Served,
    beliefs::{framing, gate_for, screen},
    forensics::Lens,
    review::Inbox,
    rules::Rule,
    time,
};

/// Evidence that was logged.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct AddedEvidence {
    /// The event of each piece.
    pub evidence_ids: Vec<EventId>,
    /// The strong poisoning signals in it. No promotion names a piece that carries one.
    pub signals: Vec<String>,
}

impl Agent {
    /// Proposes a belief. See [`crate::Ledger::remember`].
    /// The answer names up to three served beliefs that say nearly the same, unless other calls are
    /// queueing: that search costs several writes, and the reviewer is shown such beliefs anyway.
    pub fn remember(&self, claim: &NewClaim) -> Result<Remembered> {
        let remembered = self.remember_with_vector(claim)?;
        if remembered.existing || !remembered.review_pending || self.service.0.lease.is_crowded() {
            return Ok(remembered);
        }
        // The note is written, so a failure here must not look like its loss.
        let similar = self.with_open(|open| self.near_repeats(open, claim, &remembered));
        Ok(Remembered { similar: similar.unwrap_or_default(), ..remembered })
    }

    fn remember_with_vector(&self, claim: &NewClaim) -> Result<Remembered> {
        let meaning = crate::beliefs::QueryMeaning::of(claim.statement.trim());
        self.write_note(&self.stamped(claim), |ledger, signer, claim| {
            let remembered = ledger.remember(signer, claim)?;
            if !remembered.existing {
                ledger.keep_vector_of(remembered.state.claim_id, meaning);
            }
            Ok(remembered)
        })
    }

    /// Records a claim and its evidence without adopting it.
    pub fn claim(&self, claim: &NewClaim) -> Result<EventId> {
        self.write_note(&self.stamped(claim), Ledger::claim)
    }

    /// Adds evidence to a claim, or to a belief's claim. It is served only once a reviewer has seen it.
    pub fn add_evidence(&self, claim: &str, citations: &[Citation]) -> Result<AddedEvidence> {
        let signals = screen(citations.iter().flat_map(Citation::texts));
        let evidence_ids =
            self.write(|ledger, signer| ledger.add_evidence(signer, claim, citations))?;
        Ok(AddedEvidence { evidence_ids, signals })
    }

    /// Makes a claim a belief. See [`crate::Ledger::adopt`].
    pub fn adopt(&self, claim: &str, truth: Truth, retrieval: Retrieval) -> Result<Remembered> {
        self.write(|ledger, signer| ledger.adopt(signer, claim, truth, retrieval))
    }

    /// Hides a belief of its own that has not been promoted.
    pub fn retract(&self, belief: &str, reason: &str) -> Result<BeliefState> {
        self.require_in_scope(belief)?;
        self.write(|ledger, signer| ledger.retract(signer, belief, reason)).map_err(|error| {
            let hint = "an agent can `credence report` the belief; a reviewer adds --reviewer";
            if error.is_refusal_by(Rule::Authority) {
                error.reworded(str::to_owned, hint)
            } else {
                error
            }
        })
    }

    /// Asks the reviewers to look at a belief.
    pub fn report(&self, belief: &str, reason: &str) -> Result<BeliefState> {
        self.require_in_scope(belief)?;
        self.write(|ledger, signer| ledger.report(signer, belief, reason))
    }

    /// Reads beliefs through the gate. See [`crate::Ledger::recall`].
    pub fn recall(&self, query: &Query) -> Result<Answer> {
        self.recall_fitted(query, Served::line, |_| {})
    }

    /// What was served at a moment of the past, less what is withheld today.
    pub fn recall_at(&self, at: At, query: &Query) -> Result<Answer> {
        let at = self.with(|ledger| ledger.read(|view| at.resolve(view)))?;
        self.recall(&Query { at: Some(at), ..query.clone() })
    }

    /// Explains a belief under a context policy, by default `default`. One that recall would withhold
    /// is explained without its text.
    pub fn why(&self, belief: &str, policy: Option<&str>) -> Result<BeliefProvenance> {
        self.require_in_scope(belief)?;
        let query = Query { policy: policy.map(str::to_owned), ..Query::default() };
        self.with(|ledger| {
            let provenance = ledger.read(|view| {
                let gate = gate_for(view, self.signer.as_deref(), &query, time::now())?;
                BeliefProvenance::of(&Lens::through(view, gate), belief)
            })?;
            let cited = provenance.cited.iter().map(|cited| &cited.standing);
            let shown = cited.filter(|it| it.statement.is_some()).map(|it| it.state.belief_id);
            let own = provenance.served.then_some(provenance.dossier.state.belief_id);
            self.log_receipt(ledger, shown.chain(own), [])?;
            Ok(provenance)
        })
    }

    /// How many beliefs are in the reviewers' inbox, as far as the ledger alone can tell.
    pub(crate) fn beliefs_waiting(&self) -> Result<usize> {
        self.with(|ledger| {
            ledger.read(|view| Ok(Inbox::of_ledger(view, self.service.root()).beliefs_waiting()))
        })
    }

    /// The sentence that goes with beliefs wherever a model reads them.
    pub(crate) fn notice(&self) -> Result<&'static str> {
        self.with(|ledger| ledger.unpulled().map(framing))
    }

    pub(super) fn stamped(&self, claim: &NewClaim) -> NewClaim {
        let session = claim.session.clone().or_else(|| self.session_id().map(str::to_owned));
        NewClaim { session, ..claim.clone() }
    }
}
