//! What every tool works with: the agent, and the workers that it may choose.

use std::{path::Path, sync::OnceLock};

use crate::{
    Result,
    service::{Agent, tasks::Workers},
};

pub(crate) struct Context {
    pub(super) agent: Agent,
    /// Read once, so that nothing an agent writes later can add a command to run.
    pub(super) workers: Result<Workers>,
    /// The longest reply that the client hands to its model whole, if it is known to cut them.
    pub(super) reply_limit_bytes: OnceLock<usize>,
}

impl Context {
    pub fn new(
        agent: &Agent,
        session: Option<String>,
        workers_file: Option<&Path>,
    ) -> Result<Self> {
        let session = session.unwrap_or_else(|| format!("mcp-{}", uuid::Uuid::now_v7()));
        let agent = agent.in_session(Some(session))?;
        let workers = agent.tasks().and_then(|tasks| tasks.workers(workers_file));
        // A broken file that nobody named should fail tasks, and leave memory working.
        if let (Some(_), Err(error)) = (workers_file, &workers) {
            return Err(error.clone());
        }
        Ok(Self { agent, workers, reply_limit_bytes: OnceLock::new() })
    }
}
