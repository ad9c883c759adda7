//! The `why` tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Axes, Context, Effect, Tool, given};
use crate::{BeliefProvenance, Result};

/// Of evidence and of history. Anyone can add to both, and a model's context is small.
const MAX_LISTED: usize = 20;
const MAX_QUOTE_CHARS: usize = 500;

/// Explains a belief: whether it is served and why, who wrote it and vouched for it, its evidence
/// and its history. A belief that `recall` would withhold is explained without its text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Why {
    /// The belief's id, or a unique start or end of it.
    #[serde(alias = "id")]
    belief_id: String,
    /// A context policy that the owner has granted to agents. The default is `default`.
    policy: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    notice: &'static str,
    #[serde(flatten)]
    axes: Axes,
    /// Null unless it is served.
    statement: Option<String>,
    /// Subject, relation and object, if it has them and is served.
    predicate: Option<[String; 3]>,
    served: bool,
    /// Why it is withheld.
    reason: Option<&'static str>,
    explanation: String,
    author: String,
    vouched_by: Option<String>,
    /// What it was adopted or promoted on comes first. A source `belief/ID` has its own `why`.
    evidence: Vec<Ground>,
    /// The latest events, oldest first.
    history: Vec<Event>,
    /// Whether there is more evidence or history than is listed.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Ground {
    source: String,
    quote: Option<String>,
    /// As its signer grades it.
    quality: &'static str,
    relation: &'static str,
    signed_by: String,
}

#[derive(Serialize, JsonSchema)]
struct Event {
    position: u64,
    time: String,
    signed_by: String,
    summary: String,
}

impl Tool for Why {
    const NAME: &str = "why";
    const TITLE: &str = "Explain a belief";
    const EFFECT: Effect = Effect::Reads;
    type Output = Output;

    fn call(self, context: &Context) -> Result<Output> {
        let provenance = context.agent.why(&self.belief_id, given(self.policy).as_deref())?;
        Ok(Output::of(provenance, context.agent.notice()?))
    }
}

impl Output {
    fn of(provenance: BeliefProvenance, notice: &'static str) -> Self {
        let BeliefProvenance { dossier, served, reason, explanation, mut evidence, .. } =
            provenance;
        evidence.sort_by_key(|ground| !ground.in_basis);
        let truncated = evidence.len().max(dossier.history.len()) > MAX_LISTED;
        let evidence = evidence.into_iter().take(MAX_LISTED).map(|ground| Ground {
            source: ground.source,
            quote: ground.quote.map(|quote| quote.chars().take(MAX_QUOTE_CHARS).collect()),
            quality: ground.quality.as_str(),
            relation: ground.relation.as_str(),
            signed_by: ground.principal,
        });
        let earlier = dossier.history.len().saturating_sub(MAX_LISTED);
        let history = dossier.history.into_iter().skip(earlier).map(|entry| Event {
            position: entry.position,
            time: entry.time,
            signed_by: entry.principal,
            summary: entry.summary,
        });
        Self {
            notice,
            axes: dossier.state.into(),
            statement: dossier.statement,
            predicate: dossier.predicate,
            served,
            reason,
            explanation,
            author: dossier.author,
            vouched_by: dossier.vouched_by,
            evidence: evidence.collect(),
            history: history.collect(),
            truncated,
        }
    }
}
