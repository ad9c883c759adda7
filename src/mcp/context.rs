//! What every tool works with: the agent, and the workers that it may choose.

use std::path::Path;

use crate::{
    Result,
    service::Agent,
    tasks::{Workers, Workspace},
};

pub(crate) struct Context {
    pub(super) agent: Agent,
    /// Read once, so that nothing an agent writes later can add a command to run.
    pub(super) workers: Result<Workers>,
}

impl Context {
    pub fn new(
        agent: &Agent,
        session: Option<String>,
        workers_file: Option<&Path>,
    ) -> Result<Self> {
        let session = session.unwrap_or_else(|| format!("mcp-{}", uuid::Uuid::now_v7()));
        let agent = agent.in_session(Some(session))?;
        let workspace = Workspace::confined(agent.service().root());
        let workers = workspace.and_then(|it| Workers::load(&it, workers_file));
        // A broken file that nobody named should fail tasks, and leave memory working.
        if let (Some(_), Err(error)) = (workers_file, &workers) {
            return Err(error.clone());
        }
        Ok(Self { agent, workers })
    }
}
