//! `credence task run`

use std::path::PathBuf;

use super::read_document;
use crate::{
    Error, Result,
    cli::{Outcome, output::print_text},
    service::tasks::{RunOptions, TaskSpec, Tasks, Worker},
    tasks::{Recipe, RunStatus},
    text::compact_json,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A TaskSpec.v1 file, or - for standard input
    spec: PathBuf,
    /// A worker from the workers file [default: builtin]
    #[arg(long, value_name = "NAME", conflicts_with = "unnamed")]
    worker: Option<String>,
    /// The workers file [default: credence/workers.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    workers: Option<PathBuf>,
    /// Run the critic pass, whatever the spec's trigger
    #[arg(long)]
    critic: bool,
    /// The worker that criticises [default: the one that reads]
    #[arg(long, value_name = "NAME")]
    critic_worker: Option<String>,
    #[command(flatten)]
    unnamed: UnnamedWorker,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A worker for this run only")]
struct UnnamedWorker {
    /// A program that takes each shard on standard input; split into words, never given to a shell
    #[arg(long, group = "unnamed")]
    command: Option<String>,
    /// An OpenAI-compatible endpoint, as in http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL", group = "unnamed")]
    endpoint: Option<String>,
    /// The endpoint's model
    #[arg(long, requires = "endpoint")]
    model: Option<String>,
    /// The environment variable that holds the endpoint's key
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    api_key_env: Option<String>,
    /// The endpoint's model takes images
    #[arg(long, requires = "endpoint")]
    images: bool,
    /// How long one request may take
    #[arg(long, value_name = "SECONDS", requires = "unnamed", default_value_t = Recipe::default().timeout_seconds)]
    timeout: u64,
    /// How many shards are read at once
    #[arg(long, value_name = "N", requires = "unnamed", default_value_t = Recipe::default().jobs)]
    jobs: usize,
    /// How much text a shard holds
    #[arg(long, value_name = "N", requires = "unnamed", default_value_t = Recipe::default().shard_bytes)]
    shard_bytes: usize,
    /// Input beyond this many shards becomes a gap
    #[arg(long, value_name = "N", requires = "unnamed", default_value_t = Recipe::default().max_shards)]
    max_shards: usize,
}

pub(super) fn run(arguments: Arguments, tasks: &Tasks) -> Result<Outcome> {
    let spec = TaskSpec::parse(&read_document(&arguments.spec)?)?;
    let named = |name: &str| tasks.workers(arguments.workers.as_deref())?.get(Some(name));
    let options = RunOptions {
        worker: arguments
            .worker
            .as_deref()
            .map_or_else(|| arguments.unnamed.into_worker(), named)?,
        criticise: arguments.critic,
        critic: arguments.critic_worker.as_deref().map(named).transpose()?,
    };
    let result = tasks.run(&spec, &options)?;
    // On one line, because indentation would spend a third of the token budget.
    print_text(&compact_json(&result))?;
    Ok(Outcome::passed(result.status != RunStatus::ToolError))
}

impl UnnamedWorker {
    fn into_worker(self) -> Result<Worker> {
        if self.command.is_none() && self.endpoint.is_none() {
            return Ok(Worker::Builtin);
        }
        let command = shlex::split(&self.command.unwrap_or_default()).ok_or_else(|| {
            Error::input("invalid-worker", "--command has an unclosed quote", "close it")
        })?;
        let recipe = Recipe {
            command,
            url: self.endpoint.unwrap_or_default(),
            model: self.model.unwrap_or_default(),
            api_key_env: self.api_key_env.unwrap_or_default(),
            images: self.images,
            timeout_seconds: self.timeout,
            jobs: self.jobs,
            shard_bytes: self.shard_bytes,
            max_shards: self.max_shards,
            ..Recipe::default()
        };
        Worker::unnamed(recipe)
    }
}
