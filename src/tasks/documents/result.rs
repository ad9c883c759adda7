//! `SubResult.v1`: short claims, the evidence for each, and what was and was not read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{filled, parse, within};
use crate::{Error, Result};

/// Each may mean reading a file. `task run` gives at most 2,400.
const CITATION_LIMIT: usize = 10_000;

/// Short claims, the evidence for each, and what was and was not read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SubResult {
    pub(crate) version: ResultVersion,
    #[schemars(length(min = 1))]
    pub(crate) task_id: String,
    pub(crate) status: RunStatus,
    pub(crate) answers: Vec<Answer>,
    pub(crate) coverage: Coverage,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) followups: Vec<Followup>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum ResultVersion {
    #[serde(rename = "SubResult.v1")]
    V1,
}

/// `ok` has no known gaps. `tool_error` means that the worker failed on every shard.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunStatus {
    Ok,
    Partial,
    ToolError,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Answer {
    #[schemars(length(min = 1))]
    pub question: String,
    pub summary: String,
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub claim_id: String,
    #[schemars(length(min = 1))]
    pub claim: String,
    #[schemars(range(min = 0, max = 1))]
    pub confidence: f64,
    #[schemars(length(min = 1))]
    pub evidence: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub notes: String,
}

/// A place in a source, with a quote from it or its hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("anyOf" = [{"required": ["quote"]}, {"required": ["quote_hash"]}]))]
pub(crate) struct Evidence {
    #[schemars(length(min = 1))]
    pub source: String,
    pub locator: Locator,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub quote: Option<String>,
    /// `sha256:HEX` of the cited span or, beside a quote, of that quote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String", pattern("^sha256:"))]
    pub quote_hash: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Locator {
    /// Counted from 1, both ends included.
    LineRange {
        path: String,
        #[schemars(range(min = 1))]
        start: u64,
        #[schemars(range(min = 1))]
        end: u64,
    },
    SymbolRange {
        path: String,
        symbol: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "SymbolKind")]
        kind: Option<SymbolKind>,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        signature_hint: String,
    },
    ToolCall {
        tool: String,
        #[schemars(pattern("^sha256:"))]
        args_hash: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "RerunHint")]
        rerun_hint: Option<RerunHint>,
    },
    /// Counted from 0, the end left out.
    ByteRange { path: String, start: u64, end: u64 },
    /// An RFC 9535 query into the file `source`.
    JsonPath { source: String, path: String },
    /// Frames of one stack trace in the evidence's `source`, joined by ` > ` or line breaks.
    StackSignature { signature: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SymbolKind {
    Function,
    Method,
    Class,
    Struct,
    Enum,
    Const,
    Var,
    Type,
    Module,
}

/// For the reader alone: Credence never runs a call again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum RerunHint {
    WebFetch {
        url: String,
        prompt: String,
    },
    WebSearch {
        query: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        allowed_domains: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        blocked_domains: Vec<String>,
    },
    Unknown {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        note: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Coverage {
    pub inputs_scanned: Vec<Scanned>,
    #[serde(default)]
    pub known_gaps: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scanned {
    pub source: String,
    pub method: String,
    pub scope: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub counts: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Followup {
    pub need: String,
    pub suggested_next_task: String,
}

impl SubResult {
    /// Reads and checks the JSON document.
    pub fn parse(text: &str) -> Result<Self> {
        let result: Self = parse(text, invalid)?;
        result.check()?;
        Ok(result)
    }

    /// The text of each claim, in order. Serialize the result to get the citations too.
    pub fn statements(&self) -> impl Iterator<Item = &str> {
        self.answers.iter().flat_map(|answer| &answer.claims).map(|claim| claim.claim.as_str())
    }

    /// What was not read or not covered. With none, the result is complete.
    pub fn known_gaps(&self) -> &[String] {
        &self.coverage.known_gaps
    }

    /// Every claim in order, with its id or else its place in the document.
    pub(in crate::tasks) fn claims(&self) -> impl Iterator<Item = (String, &Claim)> {
        self.answers.iter().enumerate().flat_map(|(outer, answer)| {
            answer.claims.iter().enumerate().map(move |(inner, claim)| {
                if claim.claim_id.is_empty() {
                    (format!("answers[{outer}].claims[{inner}]"), claim)
                } else {
                    (claim.claim_id.clone(), claim)
                }
            })
        })
    }

    /// What the schema asks and the types do not say. Faulty evidence fails only its own claim.
    pub(in crate::tasks) fn check(&self) -> Result<()> {
        filled("task_id", &self.task_id).map_err(invalid)?;
        let citations = self.claims().map(|(_, claim)| claim.evidence.len().max(1)).sum();
        within("the number of citations", citations, 0, CITATION_LIMIT).map_err(invalid)?;
        self.claims().try_for_each(|(id, claim)| {
            filled("claim", &claim.claim)
                .and(within("confidence", claim.confidence, 0.0, 1.0))
                .map_err(|cause| invalid(format!("in {id}, {cause}")))
        })
    }
}

fn invalid(cause: String) -> Error {
    Error::input(
        "invalid-result",
        format!("the result is not a valid SubResult.v1: {cause}"),
        "pass what `credence task run` printed; `credence task schema sub-result` lists the fields",
    )
}

impl Evidence {
    /// The file that the locator points into. A tool call has none.
    pub(in crate::tasks) fn path(&self) -> Option<&str> {
        match &self.locator {
            Locator::LineRange { path, .. }
            | Locator::SymbolRange { path, .. }
            | Locator::ByteRange { path, .. }
            | Locator::JsonPath { source: path, .. } => Some(path),
            Locator::StackSignature { .. } => Some(&self.source),
            Locator::ToolCall { .. } => None,
        }
    }
}

impl std::fmt::Display for SymbolKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
