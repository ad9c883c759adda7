//! `TaskSpec.v1`: what to read, what to ask, and how much may come back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{PATH_LIMIT_BYTES, ResultVersion, filled, parse, within};
use crate::{Error, Result};

const TASK_ID_LIMIT_CHARS: usize = 128;
const INPUT_LIMIT: usize = 10_000;
/// Of questions, and of things to cover.
const ITEM_LIMIT: usize = 200;
const ITEM_LIMIT_CHARS: usize = 4096;

/// What to read, what to ask, and how much may come back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskSpec {
    pub(crate) version: SpecVersion,
    #[schemars(length(min = 1, max = 128))]
    pub(crate) task_id: String,
    #[schemars(length(min = 1))]
    pub(crate) objective: String,
    #[schemars(length(min = 1))]
    pub(crate) inputs: Vec<Input>,
    #[schemars(length(min = 1), inner(length(min = 1)))]
    pub(crate) questions: Vec<String>,
    /// What the reading must include. Whatever it does not becomes a known gap.
    #[serde(default)]
    pub(crate) must_cover: Vec<MustCover>,
    pub(crate) constraints: Constraints,
    pub(crate) output_schema: ResultVersion,
    pub(crate) risk_level: Risk,
    #[serde(default)]
    pub(crate) map_reduce: MapReduce,
    #[serde(default)]
    pub(crate) critic: Critic,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum SpecVersion {
    #[serde(rename = "TaskSpec.v1")]
    V1,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Input {
    /// A file, a folder or a glob, from the project's root. Gzip and PDF files are read as text.
    File {
        #[schemars(length(min = 1))]
        path: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        hint: String,
    },
    Pdf {
        #[schemars(length(min = 1))]
        path: String,
    },
    /// Needs a worker that takes images.
    Image {
        #[schemars(length(min = 1))]
        path: String,
    },
    /// What `head` changed since it left `base`.
    GitDiff {
        #[serde(default = "main_branch")]
        base: String,
        #[serde(default = "checked_out")]
        head: String,
        #[serde(default)]
        paths: Vec<String>,
    },
    /// The saved output of a `WebFetch` call. Nothing is fetched.
    WebFetch {
        #[schemars(length(min = 1))]
        url: String,
        #[schemars(length(min = 1))]
        prompt: String,
    },
    /// The saved output of a `WebSearch` call. Nothing is searched.
    WebSearch {
        #[schemars(length(min = 2))]
        query: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        allowed_domains: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        blocked_domains: Vec<String>,
    },
    /// The saved output of any other tool call. Nothing is called.
    Mcp {
        #[schemars(length(min = 1))]
        tool: String,
        #[serde(default)]
        args: Map<String, Value>,
    },
}

fn main_branch() -> String {
    "main".into()
}

fn checked_out() -> String {
    "HEAD".into()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MustCover {
    #[serde(rename = "type")]
    pub kind: CoverKind,
    /// For a time window, `FROM ~ TO`, as in `2026-01-20 ~ 2026-01-22 18:00`.
    #[schemars(length(min = 1))]
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CoverKind {
    TimeWindow,
    Keyword,
    PathGlob,
    Module,
    Note,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Constraints {
    /// For the whole result, in o200k tokens.
    #[schemars(range(min = 200, max = 8000))]
    pub max_output_tokens: usize,
    #[schemars(range(min = 1, max = 200))]
    pub max_claims: usize,
    #[schemars(range(min = 1, max = 10))]
    pub evidence_per_claim_min: usize,
    #[schemars(range(min = 40, max = 2000))]
    pub quote_max_chars: usize,
}

impl Default for Constraints {
    fn default() -> Self {
        Self {
            max_output_tokens: 1200,
            max_claims: 25,
            evidence_per_claim_min: 1,
            quote_max_chars: 240,
        }
    }
}

impl Constraints {
    pub fn check(&self) -> Result<(), String> {
        within("max_output_tokens", self.max_output_tokens, 200, 8000)?;
        within("max_claims", self.max_claims, 1, 200)?;
        within("evidence_per_claim_min", self.evidence_per_claim_min, 1, 10)?;
        within("quote_max_chars", self.quote_max_chars, 40, 2000)
    }
}

/// Sets the share of claims that verification samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they would change the published schema")]
pub enum Risk {
    Low,
    #[default]
    Medium,
    High,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MapReduce {
    /// If false, inputs share shards, and one worker runs at a time.
    pub enabled: bool,
    pub strategy: Strategy,
}

impl Default for MapReduce {
    fn default() -> Self {
        Self { enabled: true, strategy: Strategy::ByInput }
    }
}

/// What gets shards and a coverage entry of its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", value(rename_all = "snake_case"))]
pub(crate) enum Strategy {
    ByInput,
    ByFile,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Critic {
    pub enabled: bool,
    pub trigger: Trigger,
    #[schemars(range(min = 0, max = 1))]
    pub confidence_threshold: f64,
}

impl Default for Critic {
    fn default() -> Self {
        Self { enabled: true, trigger: Trigger::OnConflict, confidence_threshold: 0.6 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", value(rename_all = "snake_case"))]
pub(crate) enum Trigger {
    OnConflict,
    OnLowConfidence,
    Manual,
}

impl TaskSpec {
    /// Reads and checks the JSON document.
    pub fn parse(text: &str) -> Result<Self> {
        let spec: Self = parse(text, Self::invalid)?;
        spec.check().map_err(Self::invalid)?;
        Ok(spec)
    }

    pub(in crate::tasks) fn invalid(cause: String) -> Error {
        Error::input(
            "invalid-spec",
            format!("the task is not a valid TaskSpec.v1: {cause}"),
            "correct it; `credence task new` writes a valid one, and `credence task schema task-spec` lists the fields",
        )
    }

    /// The values of one kind in `must_cover`.
    pub(in crate::tasks) fn required(&self, kind: CoverKind) -> impl Iterator<Item = &str> {
        self.must_cover.iter().filter(move |item| item.kind == kind).map(|item| item.value.trim())
    }

    /// What the schema asks and the types do not say.
    pub fn check(&self) -> Result<(), String> {
        filled("task_id", &self.task_id)?;
        within("the length of task_id", self.task_id.chars().count(), 1, TASK_ID_LIMIT_CHARS)?;
        filled("objective", &self.objective)?;
        if self.inputs.is_empty() || self.questions.is_empty() {
            return Err("it needs at least one input and one question".into());
        }
        self.inputs.iter().try_for_each(Input::check)?;
        within("the number of inputs", self.inputs.len(), 1, INPUT_LIMIT)?;
        within("the number of questions", self.questions.len(), 1, ITEM_LIMIT)?;
        within("the length of must_cover", self.must_cover.len(), 0, ITEM_LIMIT)?;
        let questions = self.questions.iter().map(|question| ("questions[]", question));
        let values = self.must_cover.iter().map(|item| ("must_cover[].value", &item.value));
        for (name, text) in questions.chain(values) {
            filled(name, text)?;
            within(&format!("the length of {name}"), text.chars().count(), 1, ITEM_LIMIT_CHARS)?;
        }
        within("confidence_threshold", self.critic.confidence_threshold, 0.0, 1.0)?;
        self.constraints.check()
    }
}

impl Input {
    fn check(&self) -> Result<(), String> {
        match self {
            Self::File { path, .. } | Self::Pdf { path } | Self::Image { path } => filled(
                "path", path,
            )
            .and(within("the length of path", path.len(), 1, PATH_LIMIT_BYTES)),
            Self::GitDiff { .. } => Ok(()),
            Self::WebFetch { url, prompt } => filled("url", url).and(filled("prompt", prompt)),
            Self::WebSearch { query, .. } if query.chars().count() < 2 => {
                Err("`query` needs at least two characters".into())
            }
            Self::WebSearch { .. } => Ok(()),
            Self::Mcp { tool, .. } => filled("tool", tool),
        }
    }
}
