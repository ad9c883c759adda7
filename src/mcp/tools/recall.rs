//! The `recall` tool.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Axes, Context, Effect, Tool, given, parsed};
use crate::{Answer, EventId, LeftOut, Level, Query, Result, Served, text::compact_json};

const DEFAULT_LIMIT: usize = 10;
const DEFAULT_BUDGET_TOKENS: usize = 6_000;

/// Leaves room under 25,000 tokens, where Claude Code cuts a result off.
const MAX_BUDGET_TOKENS: usize = 20_000;

/// Ids that come without text. Each costs about 25 tokens.
const MAX_IDS_LISTED: usize = 10;

/// Returns the reviewed beliefs that best match a few words, each with its state, who vouched for
/// it and its sources, and says what was withheld or left out. Call it before you start on a task.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Recall {
    /// Plain words. With none, the newest beliefs come first.
    query: Option<String>,
    /// LEVEL:ID, such as `project:api`: only that scope, and what is global.
    scope: Option<String>,
    /// A context policy that the owner has granted to agents. The default is `default`.
    policy: Option<String>,
    /// The most beliefs to return. The default is 10.
    limit: Option<usize>,
    /// The most tokens that the beliefs may take. The default is 6000, and the most 20000.
    budget_tokens: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    notice: &'static str,
    /// What this copy of the ledger may lack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
    /// Best first, with rivals next to each other.
    accepted: Vec<Shown>,
    /// Beliefs on the same subjects that were found to be false.
    contradictions: Vec<Shown>,
    /// The ids of the accepted beliefs whose confidence is under one half.
    uncertainties: Vec<String>,
    /// The ids of beliefs that disagree. Nothing has chosen between them.
    conflicts: Vec<Vec<String>>,
    /// How many the gate withheld, for each reason.
    withheld: BTreeMap<&'static str, usize>,
    /// The first ten that were withheld or did not fit.
    rejected: Vec<Rejected>,
    left_out: LeftOut,
    #[serde(flatten)]
    ranked: crate::Ranked,
    policy: String,
    log_size: u64,
    root: String,
    evaluated_at: String,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    statement: String,
    /// About 1 for the same words. Under 0.2 it may not bear on the query at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cautions: Vec<&'static str>,
    #[serde(flatten)]
    axes: Axes,
    /// Left out if it is global.
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    author: String,
    vouched_by: Option<String>,
    /// The first three; `why` gives more.
    sources: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Rejected {
    belief_id: String,
    reason: &'static str,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const TITLE: &str = "Recall reviewed beliefs";
    const EFFECT: Effect = Effect::Reads;
    type Output = Output;

    fn call(self, context: &Context) -> Result<Output> {
        let budget = self.budget_tokens.unwrap_or(DEFAULT_BUDGET_TOKENS).min(MAX_BUDGET_TOKENS);
        let query = Query {
            text: self.query,
            scope: parsed("scope", self.scope)?,
            policy: given(self.policy),
            limit: Some(self.limit.unwrap_or(DEFAULT_LIMIT)),
            budget_tokens: Some(budget),
            ..Query::default()
        };
        // The score comes after the budget is spent, so room is kept for it.
        let render =
            |served: &Served| compact_json(&Shown { score: Some(0.55), ..Shown::of(served) });
        let answer = context.agent.recall_fitted(&query, render, |answer| {
            let Some(limit) = context.reply_limit_bytes.get() else { return };
            while compact_json(&Output::of(answer.clone())).len() > *limit
                && let Some(last) = answer.accepted.pop()
            {
                answer.uncertainties.retain(|it| it.state.belief_id != last.state.belief_id);
                answer.left_out.budget += 1;
            }
        })?;
        context.agent.service().embed_in_background(answer.ranked.missing_vectors);
        Ok(Output::of(answer))
    }
}

impl Output {
    fn of(answer: Answer) -> Self {
        let ids =
            |ids: &[EventId]| ids.iter().take(MAX_IDS_LISTED).map(EventId::to_string).collect();
        let rejected = answer.rejected.iter().take(MAX_IDS_LISTED);
        Self {
            notice: answer.notice,
            caveats: answer.caveats.clone(),
            accepted: answer.accepted.iter().map(Shown::of).collect(),
            contradictions: answer.contradictions.iter().map(Shown::of).collect(),
            uncertainties: answer
                .uncertainties
                .iter()
                .map(|it| it.state.belief_id.to_string())
                .collect(),
            conflicts: answer.conflicts.iter().map(|conflict| ids(&conflict.beliefs)).collect(),
            withheld: answer.withheld(),
            rejected: rejected
                .map(|it| Rejected { belief_id: it.belief_id.to_string(), reason: it.reason })
                .collect(),
            left_out: answer.left_out,
            ranked: answer.ranked,
            policy: answer.policy,
            log_size: answer.log_size,
            root: answer.root.to_string(),
            evaluated_at: answer.evaluated_at,
        }
    }
}

impl Shown {
    fn of(served: &Served) -> Self {
        Self {
            statement: served.statement.clone(),
            score: served.score,
            cautions: served.cautions(),
            axes: served.state.into(),
            scope: (served.scope.level != Level::Global).then(|| served.scope.to_string()),
            author: served.author.clone(),
            vouched_by: served.vouched_by.clone(),
            sources: served.first_sources().to_vec(),
        }
    }
}
