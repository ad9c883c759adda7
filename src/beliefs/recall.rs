//! The gated read: who reads, under which policy, and in what order beliefs are considered.

use std::{cmp::Reverse, collections::HashSet};

use ledger_format::{Role, Scope, Sensitivity, Timestamp, Truth};

use super::{
    Answer, QueryMeaning, Ranked, Served,
    indexes::{Coverage, RecallIndexes, bounds_of},
    memories::Lookup,
    selection::Selection,
};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::View,
    rules::{Belief, Key, gate::Gate},
    text::search::Bounds,
    time,
};

const MAX_QUERY_BYTES: usize = 16_384;

/// How many matches are still judged, for their reasons, once the answer is full. Each costs
/// several reads of the store, which is most of a query's time.
const JUDGED_WHEN_FULL: usize = 10;

/// The same when there is room, but the policy serves none of the matches that remain.
const JUDGED_UNSERVABLE: usize = 50;

/// A belief that is only loosely like the query gets none but these first places. That keeps short
/// the answer to a question that nothing answers, and leaves room for an agent's own notes.
const PLACES_FOR_GUESSES: usize = 5;

/// What to recall.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Query {
    /// Words to rank by. With none, every belief in scope is accepted or rejected.
    pub text: Option<String>,
    /// Only this scope, and what is global. With none, every scope.
    pub scope: Option<Scope>,
    /// The name of a context policy granted to the reader's role. With none, `default`.
    pub policy: Option<String>,
    /// Lowers the policy's ceiling. It never raises it.
    pub max_sensitivity: Option<Sensitivity>,
    /// The most beliefs to accept.
    pub limit: Option<usize>,
    /// The most o200k tokens that the beliefs may take, each as its [`Served::line`].
    pub budget_tokens: Option<usize>,
    /// Reads the past: the [`Answer::log_size`] and time of the answer to be replayed. What is
    /// withheld today is served, with [`Served::withheld_now`], only to an enrolled key that is not an agent's.
    pub at: Option<(u64, Timestamp)>,
    pub(crate) meaning: QueryMeaning,
    /// Beliefs to serve as stale, since the files that they cite have changed.
    pub(crate) overtaken: HashSet<ledger_format::EventId>,
    /// With no words, judges no more beliefs than it takes to fill the answer. Not for the past.
    pub(crate) stops_when_full: bool,
    /// Set for an application's read of its memories.
    pub(crate) lookup: Option<Lookup>,
}

impl Query {
    /// The same query with what the user's model makes of its words. Hold no ledger meanwhile.
    pub(crate) fn with_meaning(&self) -> Self {
        let words = self.words().filter(|_| self.meaning.get().is_none());
        Self {
            meaning: words.map_or_else(|| self.meaning.clone(), QueryMeaning::of),
            ..self.clone()
        }
    }

    fn words(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| !text.trim().is_empty())
    }
}

impl Ledger {
    /// Reads beliefs through the gate. A reader with no enrolled key has an agent's policies.
    ///
    /// Whatever has been promoted comes before whatever has not. Within each, the best match comes
    /// first or, with no words to match, what a reviewer confirmed and then the newest.
    ///
    /// It ranks by keywords, since no model may run while the ledger is held.
    /// [`crate::service::Agent::recall`] also ranks by meaning.
    pub fn recall(&self, reader: Option<&Signer>, query: &Query) -> Result<Answer> {
        self.recall_with(&mut RecallIndexes::of(self), reader, query, Served::line)
    }

    /// As [`Ledger::recall`], for a caller that keeps the index open and lays beliefs out itself.
    pub(crate) fn recall_with(
        &self,
        indexes: &mut RecallIndexes,
        reader: Option<&Signer>,
        query: &Query,
        render: fn(&Served) -> String,
    ) -> Result<Answer> {
        self.require_undamaged()?;
        if let Some(moment) = query.at {
            let mut past = self.recall_past(moment, reader, query, render)?;
            if self.read(|view| key_of(view, reader))?.is_none_or(|key| key.is_agent()) {
                past.withhold_as_today();
            }
            return Ok(past);
        }
        let mut answer = self.read(|view| {
            answer(view, &gate_for(view, reader, query, time::now())?, query, indexes, render)
        })?;
        answer.note_unpulled(self.unpulled()?);
        Ok(answer)
    }

    /// What the gate served then, also if it withholds that today: the investigator's view.
    pub(crate) fn recall_past(
        &self,
        (size, then): (u64, Timestamp),
        reader: Option<&Signer>,
        query: &Query,
        render: fn(&Served) -> String,
    ) -> Result<Answer> {
        self.require_undamaged()?;
        // The key is judged as it stands today, so a revoked one cannot read by going back.
        let key = self.read(|view| key_of(view, reader))?;
        let mut past = self.read_at(size, |view| {
            let gate = gate_of(view, key.clone(), query, then)?;
            answer(view, &gate, query, &mut RecallIndexes::unsaved(self), render)
        })?;
        past.note_unpulled(self.unpulled()?);
        self.read(|view| {
            let today = gate_of(view, key, query, time::now());
            let buckets = [&mut past.accepted, &mut past.uncertainties, &mut past.contradictions];
            for served in buckets.into_iter().flatten() {
                let belief = view.known_belief(served.state.belief_id)?;
                let claim = view.claim_of(&belief)?;
                let was_contradicted = served.state.truth == Truth::Contradicted;
                served.withheld_now = match &today {
                    Ok(gate)
                        if was_contradicted && gate.admits_as_contradiction(&belief, &claim) =>
                    {
                        None
                    }
                    Ok(gate) => gate.admit(&belief, &claim).err(),
                    Err(_) => Some("policy"),
                };
            }
            Ok(past)
        })
    }
}

/// The gate for a reader, under the policy in force in `view`.
pub(crate) fn gate_for<'a>(
    view: &'a View,
    reader: Option<&Signer>,
    query: &Query,
    now: Timestamp,
) -> Result<Gate<'a>> {
    gate_of(view, key_of(view, reader)?, query, now)
}

fn key_of(view: &View, reader: Option<&Signer>) -> Result<Option<Key>> {
    let enrolled = reader.map(Signer::public_key).filter(|key| view.key(key).is_some());
    enrolled.map(|key| view.active_key(&key)).transpose()
}

fn gate_of<'a>(
    view: &'a View,
    key: Option<Key>,
    query: &Query,
    now: Timestamp,
) -> Result<Gate<'a>> {
    let (reader, roles) =
        key.map_or((String::new(), vec![Role::Agent]), |key| (key.principal, key.roles));
    let name = query.policy.as_deref().map_or("default", str::trim);
    let hint = "`credence policy show` lists the context policies and the roles that hold them";
    let named = view
        .policy()
        .terms
        .context_policies
        .into_iter()
        .find(|policy| policy.name.eq_ignore_ascii_case(name));
    let mut policy = named.ok_or_else(|| {
        Error::input("unknown-policy", format!("there is no context policy {name:?}"), hint)
    })?;
    if !roles.iter().any(|role| policy.roles.contains(role)) {
        return Err(Error::refused(
            "authority",
            format!("the context policy {name:?} is not granted to this key's role"),
            hint,
        ));
    }
    policy.max_sensitivity =
        policy.max_sensitivity.min(query.max_sensitivity.unwrap_or(Sensitivity::Secret));
    Ok(Gate { state: view, policy, reader, repo: view.repository.name(), now })
}

fn answer(
    view: &View,
    gate: &Gate,
    query: &Query,
    indexes: &mut RecallIndexes,
    render: fn(&Served) -> String,
) -> Result<Answer> {
    view.repository.require_known(view)?;
    let mut selection = Selection::new(view, gate, query, render);
    let (unexamined, ranked) = match (query.words(), &query.lookup) {
        (Some(text), _) => consider_matches(&mut selection, view, gate, indexes, text, query)?,
        (None, Some(lookup)) => {
            for belief in lookup.candidates(view, gate, indexes, query.scope.as_ref())? {
                if selection.is_full() {
                    break;
                }
                selection.consider(&belief);
            }
            (0, Ranked::default())
        }
        (None, None) if query.stops_when_full => {
            (super::foremost::consider(&mut selection, view, &gate.policy), Ranked::default())
        }
        (None, None) => {
            let mut beliefs: Vec<Belief> = view.rows().collect();
            beliefs.sort_unstable_by_key(|belief| {
                Reverse((belief.promoted_at.is_some(), belief.confirmed, belief.position))
            });
            beliefs.iter().for_each(|belief| selection.consider(belief));
            (0, Ranked::default())
        }
    };
    Ok(Answer { ranked, ..selection.finish(unexamined) })
}

/// Offers the matches in rank order, and says how many were never reached.
fn consider_matches(
    selection: &mut Selection,
    view: &View,
    gate: &Gate,
    indexes: &mut RecallIndexes,
    text: &str,
    query: &Query,
) -> Result<(usize, Ranked)> {
    if text.len() > MAX_QUERY_BYTES {
        let message = format!("the query has {} bytes; the limit is {MAX_QUERY_BYTES}", text.len());
        return Err(Error::input("too-large", message, "ask with a few words"));
    }
    let (policy, meaning) = (&gate.policy, &query.meaning);
    let keeps_every_guess = query.lookup.as_ref().is_some_and(Lookup::is_filtered);
    let bounds = Bounds { keeps_every_guess, ..bounds_of(query.scope.as_ref()) };
    let serves_unpromoted =
        policy.own_unverified || policy.truth.iter().any(|truth| *truth != Truth::Supported);
    let (mut judged_in_vain, mut seen) = (0, HashSet::new());
    let mut ranked = Ranked::default();
    for (coverage, may_serve) in [(Coverage::Promoted, true), (Coverage::All, serves_unpromoted)] {
        // To say what is withheld beside a good answer, words are enough.
        let used = meaning.get().filter(|_| may_serve || selection.accepted() < PLACES_FOR_GUESSES);
        let found = indexes.search(view, (coverage, policy.max_sensitivity), text, bounds, used);
        if may_serve {
            ranked = meaning.ranked(found.with_vector, found.without_vector);
        }
        let matches = found.hits.len();
        for hit in found.hits {
            let takes_guesses = may_serve && selection.accepted() < PLACES_FOR_GUESSES;
            if seen.contains(&hit.key) || hit.is_guess && !takes_guesses {
                continue;
            }
            let patience = if selection.is_full() { JUDGED_WHEN_FULL } else { JUDGED_UNSERVABLE };
            if !may_serve || selection.is_full() {
                if judged_in_vain >= patience {
                    // Each index holds all of the one before it, so all that were seen are among its matches.
                    return Ok((matches.saturating_sub(seen.len()), ranked));
                }
                judged_in_vain += 1;
            }
            seen.insert(hit.key);
            let belief = view.belief_at(hit.key);
            belief.iter().for_each(|belief| selection.consider_match(belief, hit.score));
        }
    }
    Ok((0, ranked))
}
