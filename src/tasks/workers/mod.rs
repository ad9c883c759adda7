//! The three workers: built in, a command, and an OpenAI-compatible endpoint.

mod builtin;
mod command;
mod config;
mod endpoint;
mod external;
mod job;
mod recipe;
mod reply;
mod request;
mod shards;

pub use config::Workers;
pub(super) use external::External;
pub(super) use job::{FoundClaim, Job, ReadOutcome, WorkerOutput};
pub(crate) use recipe::Recipe;
pub(super) use reply::Reply;
pub(super) use request::Request;

use super::filter::LineFilter;

/// What reads a task's inputs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Worker {
    /// Matches words and counts lines, with no model.
    #[default]
    Builtin,
    /// A command or an endpoint, from [`Workers::get`].
    External(Box<External>),
}

impl Worker {
    pub(super) fn read(&self, job: Job<'_>) -> WorkerOutput {
        match self {
            Self::Builtin => builtin::read(job),
            Self::External(worker) => shards::read(worker, job),
        }
    }

    /// As coverage gives it.
    pub(super) fn method(&self, filter: &LineFilter) -> String {
        match self {
            Self::External(worker) => format!("read by worker {}", worker.name),
            Self::Builtin if filter.windows.is_empty() => "keyword scan".into(),
            Self::Builtin => "keyword and time-window scan".into(),
        }
    }
}
