//! The beliefs that are most like a statement. Nothing here has been through the gate.

use std::cmp::Ordering;

use ledger_format::{EventId, Scope, Sensitivity};

use super::{Coverage, RecallIndexes, bounds_of, wording};
use crate::{
    ledger::View,
    model::Installed,
    rules::{Belief, Claim},
    text::search::{self, Likeness, Meaning},
};

/// How many of the best matches are compared word by word.
const COMPARED: usize = 24;

/// How many are read to find those, since the caller may pass over most.
const EXAMINED: usize = 500;

/// Below this score, two statements share no more than any two of one project.
const MIN_SCORE: f32 = 0.25;

pub(crate) struct Similar {
    pub belief: Belief,
    pub claim: Claim,
    pub statement: String,
    /// From 0 to 1.
    score: f32,
    pub likeness: Likeness,
}

impl RecallIndexes {
    /// The stored vector of a claim's statement. It loads no model, so the ledger may be held.
    pub fn stored_meaning(&mut self, claim: EventId, ceiling: Sensitivity) -> Option<Meaning> {
        let model_id = Installed::read().ok()??.id();
        let whole = self.vectors(&model_id, ceiling).get(&claim.0)?.to_values();
        Some(Meaning { model_id, whole, words: Vec::new() })
    }

    /// The beliefs like `statement` that `is_wanted`: repeats, then variants, then the rest, each
    /// by score. With no `meaning`, or for a belief with no vector, the words alone decide.
    pub fn similar(
        &mut self,
        view: &View,
        (coverage, ceiling): (Coverage, Sensitivity),
        (statement, scope): (&str, Option<&Scope>),
        meaning: Option<&Meaning>,
        is_wanted: impl Fn(&Belief, &Claim) -> bool,
    ) -> Vec<Similar> {
        let hits =
            self.search(view, (coverage, ceiling), statement, bounds_of(scope), meaning).hits;
        let vectors = meaning.map(|meaning| (self.vectors(&meaning.model_id, ceiling), meaning));
        let compare = |hit: search::Hit| {
            let belief = view.belief_at(hit.key)?;
            let claim = view.claim(belief.claim).filter(|claim| is_wanted(&belief, claim))?;
            let (other, _) = wording(view, &claim, ceiling)?;
            let cosine = vectors.and_then(|(vectors, meaning)| {
                Some(vectors.get(&belief.claim.0)?.cosine_with(&meaning.whole))
            });
            let (likeness, score) = search::compare(statement, &other, cosine);
            Some(Similar { belief, claim, statement: other, score, likeness })
        };
        let mut similar: Vec<_> = hits.take(EXAMINED).filter_map(compare).take(COMPARED).collect();
        similar.retain(|it| it.score >= MIN_SCORE || it.likeness != Likeness::Related);
        similar.sort_by(most_alike_first);
        similar
    }
}

fn most_alike_first(left: &Similar, right: &Similar) -> Ordering {
    right.likeness.cmp(&left.likeness).then(right.score.total_cmp(&left.score))
}
