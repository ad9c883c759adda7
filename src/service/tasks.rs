//! Tasks turn a large input into a few claims, each with a citation that a program can check.
//!
//! ```no_run
//! use credence::service::{Service, tasks::TaskSpec};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let agent = Service::open(".")?.project_agent()?;
//! let spec = TaskSpec::parse(&std::fs::read_to_string("spec.json")?)?;
//! let tasks = agent.tasks()?;
//! let result = tasks.run(&spec, &Default::default())?;
//! result.statements().for_each(|claim| println!("{claim}"));
//! agent.ingest_task(&tasks, &result, Default::default())?;
//! # Ok(()) }
//! ```

use std::{io::Read, path::Path};

use super::{Agent, Service};
pub use crate::tasks::{
    Adopted, IngestOptions, Ingested, Risk, RunOptions, SavedOutput, SubResult, TaskSpec,
    VerifyOptions, VerifyReport, Worker, Workers,
};
use crate::{
    Result,
    tasks::{self, Checked, Workspace},
};

/// Runs and checks tasks under the project's settings as they were when it was made. It needs no
/// ledger, and never holds the store.
#[derive(Debug, Clone)]
pub struct Tasks(Workspace);

impl Service {
    /// Tasks for a person, whose spec may name inputs outside the project.
    pub fn tasks(&self) -> Result<Tasks> {
        Workspace::open(self.root()).map(Tasks)
    }
}

impl Agent {
    /// Tasks that read nothing outside the project, whatever a spec names.
    pub fn tasks(&self) -> Result<Tasks> {
        self.require_unscoped("tasks")?;
        Workspace::confined(self.service().root()).map(Tasks)
    }

    /// Checks every citation of a result, and proposes the claims that did not fail as beliefs.
    /// The store is taken only once the sources have been read.
    pub fn ingest_task(
        &self,
        tasks: &Tasks,
        result: &SubResult,
        mut options: IngestOptions,
    ) -> Result<Ingested> {
        let checked = Checked::new(&tasks.0, result, options.spec.take())?;
        options.session = self.session_id().map(str::to_owned);
        self.write(|ledger, signer| checked.record(ledger, signer, &options))
    }
}

impl Tasks {
    /// Reads the spec's inputs. Whatever could not be read is a known gap of the result, not an error.
    pub fn run(&self, spec: &TaskSpec, options: &RunOptions) -> Result<SubResult> {
        tasks::run(&self.0, spec, options)
    }

    /// Reads a result's citations again, and compares each with its quote or hash.
    pub fn verify(&self, result: &SubResult, options: &VerifyOptions) -> Result<VerifyReport> {
        tasks::verify(&self.0, result, options)
    }

    /// Keeps the output of a call to `tool`, so that a task can read and cite it.
    pub fn save_tool_output(
        &self,
        tool: &str,
        arguments: &serde_json::Value,
        output: impl Read,
    ) -> Result<SavedOutput> {
        self.0.save_tool_output(tool, arguments, output)
    }

    /// The workers of `file`, or else of the user's `workers.toml`. An agent's tasks refuse a file
    /// inside the project.
    pub fn workers(&self, file: Option<&Path>) -> Result<Workers> {
        Workers::load(&self.0, file)
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.0
    }
}
