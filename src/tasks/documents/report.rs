//! `VerifyReport.v1`: what reading the cited spans again found.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// What reading the cited spans again found.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VerifyReport {
    pub version: ReportVersion,
    pub task_id: String,
    pub status: Verdict,
    /// Claims sampled. Those that neither passed nor failed could not be checked.
    pub checked: usize,
    pub passed: usize,
    pub failed: usize,
    #[serde(default)]
    pub failures: Vec<Failure>,
    /// The sample's seed, what could not be checked, and what to do next.
    #[serde(default)]
    pub recommendation: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub(crate) enum ReportVersion {
    #[serde(rename = "VerifyReport.v1")]
    V1,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Ok,
    Failed,
    Partial,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    pub claim_id: String,
    pub reason: String,
    /// The source and locator that failed.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub evidence: Map<String, Value>,
}
