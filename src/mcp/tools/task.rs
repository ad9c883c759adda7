//! The tools for evidence tasks. The ledger is never held while inputs are read.

use std::sync::Arc;

use rmcp::model;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Context, Effect, Tool, given, parsed};
use crate::{
    Result,
    service::tasks::{
        IngestOptions, Ingested, Risk, RunOptions, SubResult, TaskSpec, VerifyOptions, VerifyReport,
    },
};

/// Reads large files, logs or diffs of this project for you, and returns a few short claims, each
/// with a citation, and what was not covered. Quotes in the result are unreviewed data.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    spec: TaskSpec,
    /// Who reads the inputs. The default, `builtin`, matches keywords and uses no model.
    worker: Option<String>,
    /// Has the claims criticised, whatever the spec says.
    #[serde(default)]
    critic: bool,
}

/// Reads a sample of a result's citations again, and checks each against its quote or hash.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Verify {
    /// As `task_run` returned it.
    result: SubResult,
    /// Sets the share that is sampled. By default it is the spec's.
    risk: Option<Risk>,
    /// Checks every claim.
    #[serde(default)]
    all: bool,
}

/// Checks every citation of a result, and proposes the claims that did not fail as beliefs. None
/// is served until a person has reviewed it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ingest {
    /// As `task_run` returned it.
    result: SubResult,
    /// As for `remember`.
    scope: Option<String>,
    /// As for `remember`.
    sensitivity: Option<String>,
}

impl Tool for Run {
    const NAME: &str = "task_run";
    const TITLE: &str = "Run an evidence task";
    const EFFECT: Effect = Effect::Adds;
    const IS_LENGTHY: bool = true;
    type Output = SubResult;

    fn call(self, context: &Context) -> Result<SubResult> {
        let tasks = context.agent.tasks()?;
        let worker = context.workers.clone()?.get(given(self.worker).as_deref())?;
        let options = RunOptions { worker, criticise: self.critic, critic: None };
        tasks.run(&self.spec, &options)
    }

    fn adapt(listing: &mut model::Tool, context: Option<&Context>) {
        let workers = context.and_then(|context| context.workers.as_ref().ok());
        let names = workers.map(|workers| workers.names()).unwrap_or_default();
        // Any worker but the built-in one may send the inputs to a model elsewhere.
        listing
            .annotations
            .iter_mut()
            .for_each(|it| it.open_world_hint = Some(names.len() > 1 || context.is_none()));
        let properties = Arc::make_mut(&mut listing.input_schema).get_mut("properties");
        if let Some(properties) = properties.filter(|_| !names.is_empty()) {
            properties["worker"]["enum"] = json!(names);
        }
    }
}

impl Tool for Verify {
    const NAME: &str = "task_verify";
    const TITLE: &str = "Check a task's citations";
    const EFFECT: Effect = Effect::Adds;
    const IS_LENGTHY: bool = true;
    type Output = VerifyReport;

    fn call(self, context: &Context) -> Result<VerifyReport> {
        let options = VerifyOptions { risk: self.risk, all: self.all, ..VerifyOptions::default() };
        context.agent.tasks()?.verify(&self.result, &options)
    }
}

impl Tool for Ingest {
    const NAME: &str = "task_ingest";
    const TITLE: &str = "Propose a task's claims";
    const EFFECT: Effect = Effect::Adds;
    const IS_LENGTHY: bool = true;
    type Output = Ingested;

    fn call(self, context: &Context) -> Result<Ingested> {
        let options = IngestOptions {
            scope: parsed("scope", self.scope)?,
            sensitivity: parsed("sensitivity", self.sensitivity)?,
            ..IngestOptions::default()
        };
        context.agent.ingest_task(&context.agent.tasks()?, &self.result, options)
    }
}
