//! Every change of a belief's axes or a file's label, as the rules made it.

use std::collections::HashMap;

use ledger_format::{Body, Clear, EventId, Quarantine, Target};

use super::{FileLabel, Versions};
use crate::{
    BeliefState, Ledger, Result,
    ledger::View,
    rules::{Belief, State},
};

/// Each change is at the last position of its group, since that is where a group takes effect.
#[derive(Default)]
pub(super) struct History {
    pub beliefs: Vec<(u64, BeliefState)>,
    pub labels: Vec<(u64, FileLabel)>,
}

impl History {
    /// Asks the replayed state, because an event alone does not tell whether a vote reached its
    /// quorum or what a revocation withdrew.
    pub fn of(ledger: &Ledger, present: &View) -> Result<Self> {
        let (mut history, mut versions) = (Self::default(), Versions::default());
        let (mut beliefs, mut paths) = (Vec::new(), Vec::new());
        let (mut last_states, mut last_labels) = (HashMap::new(), HashMap::new());
        ledger.walk(|state, position, record| {
            let Some(body) = record.body().filter(|_| present.outcome(position).is_none()) else {
                return;
            };
            beliefs.extend(moved_by(state, record.envelope().id, body));
            paths.extend(versions.note(body));
            if record.envelope().following > 0 {
                return;
            }
            for belief in beliefs.drain(..).filter_map(|id| state.belief(id)) {
                let now = BeliefState::of(&belief);
                if last_states.insert(belief.id, now) != Some(now) {
                    history.beliefs.push((position, now));
                }
            }
            for now in paths.drain(..).filter_map(|path| versions.label(state, &path)) {
                if last_labels.insert(now.path.clone(), now.clone()).as_ref() != Some(&now) {
                    history.labels.push((position, now));
                }
            }
        })?;
        Ok(history)
    }
}

fn moved_by(state: &State, event: EventId, body: &Body) -> Vec<EventId> {
    match body {
        Body::Adopt(_) => vec![event],
        Body::Transition(transition) => vec![transition.belief],
        Body::Quarantine(Quarantine { target: Target::Belief(id), .. })
        | Body::Clear(Clear { target: Target::Belief(id), .. }) => vec![*id],
        Body::Revoke(_) => state.rows::<Belief>().map(|belief| belief.id).collect(),
        _ => Vec::new(),
    }
}
