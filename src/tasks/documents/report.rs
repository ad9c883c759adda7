//! `VerifyReport.v1`: what reading the cited spans again found.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// What reading the cited spans again found.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VerifyReport {
    pub(crate) version: ReportVersion,
    pub(crate) task_id: String,
    pub(crate) status: Verdict,
    /// Claims sampled. Those that neither passed nor failed could not be checked.
    pub(crate) checked: usize,
    pub(crate) passed: usize,
    pub(crate) failed: usize,
    #[serde(default)]
    pub(crate) failures: Vec<Failure>,
    /// The sample's seed, what could not be checked, and what to do next.
    #[serde(default)]
    pub(crate) recommendation: String,
}

impl VerifyReport {
    /// Whether every sampled claim could be checked, and held.
    pub fn is_ok(&self) -> bool {
        self.status == Verdict::Ok
    }

    /// The id of each claim that failed, and why.
    pub fn failed_claims(&self) -> impl Iterator<Item = (&str, &str)> {
        self.failures.iter().map(|failure| (failure.claim_id.as_str(), failure.reason.as_str()))
    }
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
