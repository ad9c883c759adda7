//! Tells an agent that its new note is much like a belief that it could have recalled.

use super::{Agent, Open};
use crate::{
    NearRepeat, NewClaim, Query, Remembered, Result,
    beliefs::{Coverage, admit_with_text, gate_for},
    rules::{Belief, Claim, gate},
    text::search::Likeness,
    time,
};

const MAX_NEAR_REPEATS: usize = 3;

impl Agent {
    /// They pass the gate and are logged like any other belief that is served.
    pub(super) fn near_repeats(
        &self,
        open: &mut Open,
        claim: &NewClaim,
        remembered: &Remembered,
    ) -> Result<Vec<NearRepeat>> {
        let (own, indexes) = (remembered.state, &mut open.indexes);
        let found = open.ledger.read(|view| {
            // An agent with no default policy is told of nothing.
            let Ok(gate) = gate_for(view, self.signer.as_deref(), &Query::default(), time::now())
            else {
                return Ok(Vec::new());
            };
            let is_wanted = |belief: &Belief, its: &Claim| {
                belief.id != own.belief_id
                    && gate::is_in_scope(its, Some(&claim.scope))
                    && admit_with_text(view, &gate, belief, its).is_ok()
            };
            let among = (Coverage::Promoted, gate.policy.max_sensitivity);
            let meaning = indexes.stored_meaning(own.claim_id, among.1);
            let like = (claim.statement.as_str(), Some(&claim.scope));
            Ok(indexes.similar(view, among, like, meaning.as_ref(), is_wanted))
        })?;
        let near =
            found.into_iter().filter(|it| it.likeness != Likeness::Related).take(MAX_NEAR_REPEATS);
        let near: Vec<_> = near
            .map(|it| NearRepeat {
                belief_id: it.belief.id,
                statement: it.statement,
                likeness: it.likeness,
            })
            .collect();
        self.log_receipt(&mut open.ledger, near.iter().map(|it| it.belief_id), []).map(|()| near)
    }
}
