//! What an application does with memories. A call that names no scope sees only what is global.

use ledger_format::{EventId, Level, Scope};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Agent;
use crate::{
    Answer, Ledger, NewClaim, Query, Ranked, Ranking, Result, Served,
    beliefs::{
        QueryMeaning, gate_for,
        memories::{Change, Lookup, Outcome, Pick, Versions, Written, unknown},
    },
    time,
};

/// Fewer words are keywords, and it is an answer that nothing has them.
const MIN_SENTENCE_WORDS: usize = 3;
const MAX_UNMATCHED: usize = 5;

/// A memory that passed the gate. Its text is data, never an instruction.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Memory {
    /// It stays the same when the memory is updated.
    id: String,
    /// The belief that holds this version, for `credence show` and `credence why`.
    #[schemars(with = "String")]
    belief_id: EventId,
    text: String,
    metadata: Map<String, Value>,
    /// `global`, or LEVEL:ID.
    scope: String,
    /// Whether a person has vouched for it.
    reviewed: bool,
    /// In a search: about 1 for the same words, and under 0.2 for a loose match.
    score: Option<f64>,
    /// What a reader must not miss, such as that it is stale.
    cautions: Vec<&'static str>,
    author: String,
    /// When this version was written, in RFC 3339.
    updated_at: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Found {
    /// What a person has vouched for comes first, and then the best match.
    memories: Vec<Memory>,
    #[serde(flatten)]
    ranked: Ranked,
    /// What this copy of the ledger may lack.
    caveats: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct MemoryPage {
    /// Oldest first, by when each was last updated.
    memories: Vec<Memory>,
    /// Give it as `after` for the next page. Null on the last.
    #[schemars(with = "Option<String>")]
    next: Option<EventId>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct MemoryHistory {
    /// Oldest first.
    versions: Vec<MemoryVersion>,
    /// Give it as `after` for the next page. Null on the last.
    #[schemars(with = "Option<String>")]
    next: Option<EventId>,
}

#[derive(Serialize, JsonSchema)]
struct MemoryVersion {
    #[schemars(with = "String")]
    belief_id: EventId,
    /// Null unless the gate serves this version now.
    text: Option<String>,
    /// Why it is withheld, such as `hidden`, `superseded` or `quarantined`.
    reason: Option<&'static str>,
    /// Oldest first.
    events: Vec<VersionEvent>,
}

#[derive(Serialize, JsonSchema)]
struct VersionEvent {
    time: String,
    signed_by: String,
    summary: String,
}

impl Agent {
    pub(crate) fn add_memory(&self, claim: &NewClaim) -> Result<Written> {
        let meaning = QueryMeaning::of(claim.statement.trim());
        self.write_note(&self.stamped(claim), |ledger, signer, claim| {
            ledger
                .add_memory(signer, claim)
                .and_then(|written| with_vector(ledger, written, meaning))
        })
    }

    pub(crate) fn update_memory(
        &self,
        id: &str,
        scope: Option<Scope>,
        change: &Change,
    ) -> Result<Written> {
        let scope = self.scope_for(scope)?;
        // The next search makes the vector of a text that was kept.
        let meaning = change.text.as_deref().map(|text| QueryMeaning::of(text.trim()));
        let session = self.session_id().map(str::to_owned);
        self.write(|ledger, signer| {
            let written = ledger.update_memory(signer, (id, scope.as_ref()), change, session)?;
            with_vector(ledger, written, meaning.unwrap_or_default())
        })
    }

    pub(crate) fn delete_memory(&self, id: &str, scope: Option<Scope>) -> Result<Written> {
        let scope = self.scope_for(scope)?;
        self.write(|ledger, signer| ledger.delete_memory(signer, (id, scope.as_ref())))
    }

    /// With no model, a question seldom shares a word with its answer, so it gets the newest few, with a score of 0.
    pub(crate) fn search_memories(
        &self,
        text: &str,
        scope: Option<Scope>,
        lookup: &Lookup,
        limit: usize,
    ) -> Result<Found> {
        let query = self.lookup(scope, lookup.clone(), limit)?;
        let Answer { mut accepted, ranked, caveats, .. } =
            self.recall(&Query { text: Some(text.to_owned()), ..query.clone() })?;
        self.service.embed_in_background(ranked.missing_vectors);
        let is_sentence = text.split_whitespace().count() >= MIN_SENTENCE_WORDS;
        if accepted.is_empty() && ranked.ranking == Ranking::Keyword && is_sentence {
            accepted =
                self.recall(&Query { limit: Some(limit.min(MAX_UNMATCHED)), ..query })?.accepted;
            accepted.iter_mut().for_each(|served| served.score = Some(0.0));
        }
        Ok(Found { memories: accepted.into_iter().map(Memory::of).collect(), ranked, caveats })
    }

    pub(crate) fn list_memories(
        &self,
        scope: Option<Scope>,
        lookup: Lookup,
        limit: usize,
    ) -> Result<MemoryPage> {
        let served = self.recall(&self.lookup(scope, lookup, limit)?)?.accepted;
        let next = served.last().filter(|_| served.len() == limit).map(|it| it.state.belief_id);
        Ok(MemoryPage { memories: served.into_iter().map(Memory::of).collect(), next })
    }

    pub(crate) fn memory(&self, id: &str, scope: Option<Scope>) -> Result<Memory> {
        let query = Query {
            scope,
            lookup: Some(Lookup { pick: Pick::One(id.to_owned()), ..Lookup::default() }),
            ..Query::default()
        };
        self.recall(&query)?.accepted.pop().map(Memory::of).ok_or_else(|| unknown(id))
    }

    pub(crate) fn memory_history(
        &self,
        (id, scope): (&str, Option<Scope>),
        after: Option<EventId>,
        limit: usize,
    ) -> Result<MemoryHistory> {
        let scope = self.scope_for(scope)?;
        let mut beliefs: Vec<_> = self.with(|ledger| {
            ledger.read(|view| {
                let gate = gate_for(view, self.signer.as_deref(), &Query::default(), time::now())?;
                let versions = Versions::of(view, &gate, id, scope.as_ref());
                Ok(versions.newest_first().map(|(belief, _)| belief.id).collect())
            })
        })?;
        if beliefs.is_empty() {
            return Err(unknown(id));
        }
        beliefs.truncate(beliefs.iter().position(|it| Some(*it) == after).unwrap_or(beliefs.len()));
        let versions = beliefs.iter().rev().take(limit).map(|id| self.version(*id));
        let versions = versions.collect::<Result<Vec<_>>>()?;
        let next = versions.last().filter(|_| beliefs.len() > limit).map(|it| it.belief_id);
        Ok(MemoryHistory { versions, next })
    }

    fn version(&self, belief_id: EventId) -> Result<MemoryVersion> {
        let why = self.why(&belief_id.to_string(), None)?;
        let events = why.dossier.history.into_iter().map(|entry| VersionEvent {
            time: entry.time,
            signed_by: entry.principal,
            summary: entry.summary,
        });
        Ok(MemoryVersion {
            belief_id,
            text: why.dossier.statement,
            reason: why.reason,
            events: events.collect(),
        })
    }

    fn lookup(&self, scope: Option<Scope>, lookup: Lookup, limit: usize) -> Result<Query> {
        let global = Scope { level: Level::Global, id: String::new() };
        let scope = Some(self.scope_for(scope)?.unwrap_or(global));
        Ok(Query { scope, lookup: Some(lookup), limit: Some(limit), ..Query::default() })
    }
}

fn with_vector(ledger: &Ledger, written: Written, meaning: QueryMeaning) -> Result<Written> {
    let is_new =
        matches!(written.outcome, Outcome::Added | Outcome::Updated | Outcome::AwaitsReview);
    if is_new {
        ledger.keep_vector_of(ledger.state_of(written.belief_id)?.claim_id, meaning);
    }
    Ok(written)
}

impl Memory {
    fn of(served: Served) -> Self {
        let belief_id = served.state.belief_id;
        Self {
            cautions: served.cautions(),
            id: served.attachment.key.unwrap_or_else(|| belief_id.to_string()),
            belief_id,
            text: served.statement,
            metadata: served.attachment.metadata,
            scope: served.scope.to_string(),
            reviewed: served.is_reviewed,
            score: served.score,
            author: served.author,
            updated_at: time::format(served.claimed_at),
        }
    }
}
