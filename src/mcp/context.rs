//! What every tool works with: the agent, and the workers that it may choose.

use std::{
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use crate::{
    Result,
    activity::CallKey,
    service::{Agent, tasks::Workers},
};

#[derive(Clone)]
pub(crate) struct Context {
    pub agent: Agent,
    /// The agent in the session that called last. None if the server was told its session.
    caller: Option<Arc<Mutex<Agent>>>,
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
        let is_told = session.is_some();
        let session = session.unwrap_or_else(|| format!("mcp-{}", uuid::Uuid::now_v7()));
        let agent = agent.in_session(Some(session))?;
        let workers = agent.tasks().and_then(|tasks| tasks.workers(workers_file));
        // A broken file that nobody named should fail tasks, and leave memory working.
        if let (Some(_), Err(error)) = (workers_file, &workers) {
            return Err(error.clone());
        }
        let caller = (!is_told).then(|| Arc::new(Mutex::new(agent.clone())));
        Ok(Self { agent, caller, workers, reply_limit_bytes: OnceLock::new() })
    }

    /// The same workers, for another agent that is in a session already.
    pub fn for_agent(&self, agent: Agent) -> Self {
        Self {
            agent,
            caller: None,
            workers: self.workers.clone(),
            reply_limit_bytes: OnceLock::new(),
        }
    }

    /// The same, in the session whose hook announced this call. One server may answer many sessions.
    pub(super) fn for_call(&self, call: &CallKey) -> Result<Self> {
        let announced = self.caller.as_ref().zip(self.agent.service().session_of_call(call));
        let Some((caller, session)) = announced else { return Ok(self.clone()) };
        let mut caller = caller.lock().unwrap_or_else(PoisonError::into_inner);
        *caller = caller.in_session(Some(session))?;
        Ok(Self { agent: caller.clone(), ..self.clone() })
    }
}
