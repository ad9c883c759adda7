//! The steps of a recall. The model runs, and cited files are read, while the store is free.

use ledger_format::Freshness;

use super::{Agent, Open};
use crate::{
    Answer, Query, Ranking, Result, Served,
    beliefs::{Checkout, WatchedCitation, watched_citations},
    ledger::View,
};

/// What is added to every prompt must be short, and seldom beside the point.
const MOST_FOR_A_PROMPT: usize = 3;
const MIN_HYBRID_SCORE: f64 = 0.15;
const MIN_KEYWORD_SCORE: f64 = 0.12;
const MIN_SHARE_OF_BEST: f64 = 0.6;

/// A prompt may be a pasted log. What it asks is mostly at its start.
const PROMPT_CHARS: usize = 1_000;

enum Attempt {
    Served(Answer),
    CitesFiles(Answer, Vec<WatchedCitation>),
}

impl Agent {
    /// As [`Agent::recall`], for a caller that lays beliefs out with `render`, and takes out with
    /// `fit` what it has no room for, so that the receipt names only what the model gets.
    pub(crate) fn recall_fitted(
        &self,
        query: &Query,
        render: fn(&Served) -> String,
        fit: impl FnOnce(&mut Answer),
    ) -> Result<Answer> {
        let scope = self.scope_for(query.scope.clone())?;
        let mut query = Query { scope, ..query.with_meaning() };
        let copy_age = self.service.check_copy_age(false)?;
        let read = |open: &mut Open, query: &Query| -> Result<Answer> {
            let reader = self.signer.as_deref();
            let mut answer = open.ledger.recall_with(&mut open.indexes, reader, query, render)?;
            answer.caveats.extend(copy_age.clone());
            if answer.accepted.is_empty() && query.text.is_some() {
                answer.caveats.extend(open.ledger.missing_text_notice()?);
            }
            Ok(answer)
        };
        let mut fit = Some(fit);
        let mut serve = |open: &mut Open, mut answer: Answer| -> Result<Answer> {
            fit.take().into_iter().for_each(|fit| fit(&mut answer));
            let served = answer.accepted.iter().chain(&answer.contradictions);
            let ids: Vec<_> = served.map(|it| it.state.belief_id).collect();
            self.log_receipt(&mut open.ledger, ids.iter().copied(), [])?;
            self.note_given(&open.ledger, &ids);
            Ok(answer)
        };
        let attempt = self.with_open(|open| {
            let answer = read(open, &query)?;
            let citations = match query.at {
                None => open.ledger.read(|view| Ok(citations_in(view, &answer)))?,
                Some(_) => Vec::new(),
            };
            if citations.is_empty() {
                serve(open, answer).map(Attempt::Served)
            } else {
                Ok(Attempt::CitesFiles(answer, citations))
            }
        })?;
        let (answer, citations) = match attempt {
            Attempt::Served(answer) => return Ok(answer),
            Attempt::CitesFiles(answer, citations) => (answer, citations),
        };
        let changes = Checkout::for_recall(self.service.root()).compare(&citations).changes;
        query.overtaken = changes.iter().map(|change| change.belief_id).collect();
        self.with_open(|open| {
            // The mark of staleness counts against the budget, and a new event may be a quarantine.
            let holds = query.overtaken.is_empty() && open.ledger.head().root == answer.root;
            let answer = if holds { answer } else { read(open, &query)? };
            serve(open, answer)
        })
    }

    /// The few approved beliefs that bear on `prompt`, that this session has not been given, and
    /// whose lines fit in `budget_bytes`.
    pub(crate) fn recall_for_prompt(&self, prompt: &str, budget_bytes: usize) -> Result<Answer> {
        let text = prompt.trim().chars().take(PROMPT_CHARS).collect();
        let query = Query { text: Some(text), limit: Some(MOST_FOR_A_PROMPT), ..Query::default() };
        let (given, mut room) = (self.given(), budget_bytes);
        self.recall_fitted(&query, Served::line, |answer| {
            answer.contradictions.clear();
            answer.accepted.retain(|belief| belief.vouched_by.is_some() && !belief.own_unverified);
            let best = answer.accepted.iter().filter_map(|belief| belief.score).fold(0.0, f64::max);
            let is_hybrid = answer.ranked.ranking == Ranking::Hybrid;
            let floor = if is_hybrid { MIN_HYBRID_SCORE } else { MIN_KEYWORD_SCORE };
            answer.accepted.retain(|belief| {
                // A rival has no score of its own, and comes along with the belief that it disputes.
                let bears = belief.score.unwrap_or(best) >= floor.max(best * MIN_SHARE_OF_BEST);
                let is_due = bears && !given.contains(&belief.state.belief_id);
                let left = room.checked_sub(belief.line().len() + 1).filter(|_| is_due);
                room = left.unwrap_or(room);
                left.is_some()
            });
        })
    }
}

fn citations_in(view: &View, answer: &Answer) -> Vec<WatchedCitation> {
    let fresh = answer.accepted.iter().filter(|it| it.state.freshness == Freshness::Fresh);
    let beliefs = fresh.filter_map(|it| view.belief(it.state.belief_id));
    beliefs.flat_map(|belief| watched_citations(view, &belief)).collect()
}
