//! What the gate said of each belief at every position and time, so that the page only looks it up.

use std::collections::{HashMap, HashSet};

use ledger_format::{
    Body, Clear, EventId, Freshness, Quarantine, Record, Retrieval, Security, Source, Target,
    Timestamp, Truth,
};
use serde::Serialize;

use crate::{
    forensics::{Judge, Lens},
    rules::{Belief, State},
    web::readable,
};

/// A belief from one position on.
#[derive(Serialize)]
pub(super) struct Step(u64, Condition);

#[derive(PartialEq, Serialize)]
struct Condition {
    axes: (Truth, Retrieval, Security, Freshness),
    /// A place in [`Verdicts::wordings`].
    verdict: usize,
    /// The times from which other verdicts hold, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    later: Vec<(i64, usize)>,
}

/// Why a belief is withheld, if it is, and the verdict as a sentence.
pub(super) type Wording = (Option<&'static str>, String);

#[derive(Default)]
pub(super) struct Verdicts {
    pub steps: HashMap<EventId, Vec<Step>>,
    pub wordings: Vec<Wording>,
    places: HashMap<Wording, usize>,
    /// The claims whose evidence cites each thing. Taint travels only along these.
    citing: HashMap<Cited, Vec<EventId>>,
    /// The claims that the open group names.
    named: Vec<EventId>,
    /// Whether the open group may bear on any belief.
    names_all: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Cited {
    Belief(EventId),
    File(String),
}

impl Verdicts {
    /// Takes in the event at `position`, and the `state` just after it.
    pub fn take(&mut self, lens: &Lens, state: &State, position: u64, record: &Record) {
        let Some(body) = record.body().filter(|_| lens.view.outcome(position).is_none()) else {
            return;
        };
        self.note(state, body);
        if record.envelope().following > 0 || self.named.is_empty() && !self.names_all {
            return;
        }
        let past = lens.view.with_state(state);
        let mut judge = Judge::at(lens, &past, Timestamp(0));
        for belief in self.take_affected(state) {
            let verdicts = judge.verdicts_over_time(&belief).into_iter();
            let mut verdicts = verdicts.map(|(time, reason)| {
                (time.0, self.place((reason, judge.explain(&belief, reason))))
            });
            let Some((_, verdict)) = verdicts.next() else { continue };
            let axes = (belief.truth, belief.retrieval, belief.security, belief.freshness);
            let condition = Condition { axes, verdict, later: verdicts.collect() };
            let steps = self.steps.entry(belief.id).or_default();
            if steps.last().is_none_or(|Step(_, last)| *last != condition) {
                steps.push(Step(position, condition));
            }
        }
    }

    fn note(&mut self, state: &State, body: &Body) {
        let claim_of = |belief: &EventId| state.belief(*belief).map(|belief| belief.claim);
        match body {
            Body::Evidence(evidence) => {
                let cited = match &evidence.source {
                    Source::Belief(id) => Some(Cited::Belief(*id)),
                    Source::File(path) => Some(Cited::File(path.clone())),
                    _ => None,
                };
                if let Some(cited) = cited {
                    self.citing.entry(cited).or_default().push(evidence.claim);
                }
                self.named.push(evidence.claim);
            }
            Body::Adopt(adopt) => self.named.push(adopt.claim),
            Body::Transition(transition) => self.named.extend(claim_of(&transition.belief)),
            Body::Quarantine(Quarantine { target, .. }) | Body::Clear(Clear { target, .. }) => {
                match target {
                    // An adoption that lost a race stands for another belief.
                    Target::Belief(id) if state.belief(*id).is_some() => {
                        self.named.extend(claim_of(id))
                    }
                    Target::File(file) => {
                        let citing = self.citing.get(&Cited::File(file.path.clone()));
                        self.named.extend(citing.into_iter().flatten());
                    }
                    _ => self.names_all = true,
                }
            }
            Body::Erase(erase) => self.named.extend(&erase.events),
            Body::Claim(_)
            | Body::Report(_)
            | Body::Dismiss(_)
            | Body::Approve(_)
            | Body::Retire(_)
            | Body::Withdraw(_)
            | Body::Labels(_)
            | Body::Refusal(_)
            | Body::Merge(_)
            | Body::Receipt(_)
            | Body::Activity(_)
            | Body::Cover(_)
            | Body::Task(_) => {}
            _ => self.names_all = true,
        }
    }

    /// The beliefs that the group named, and all that cite them at any depth.
    fn take_affected(&mut self, state: &State) -> Vec<Belief> {
        let mut unread = std::mem::take(&mut self.named);
        if std::mem::take(&mut self.names_all) {
            return state.rows().collect();
        }
        let (mut seen, mut affected) = (HashSet::new(), Vec::new());
        while let Some(claim) = unread.pop() {
            if seen.insert(claim)
                && let Some(belief) = state.claim(claim).and_then(|it| state.belief(it.belief?))
            {
                unread.extend(self.citing.get(&Cited::Belief(belief.id)).into_iter().flatten());
                affected.push(belief);
            }
        }
        affected
    }

    fn place(&mut self, wording: Wording) -> usize {
        *self.places.entry(wording).or_insert_with_key(|(reason, sentence)| {
            self.wordings.push((*reason, readable(sentence)));
            self.wordings.len() - 1
        })
    }
}
