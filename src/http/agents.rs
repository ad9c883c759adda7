//! The agents' API: a token's agent calls a tool, as plain JSON or over MCP.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use http_body_util::Full;
use hyper::{HeaderMap, StatusCode};
use ledger_format::Hash;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};

use super::{
    memory_tools,
    rate::RateLimit,
    reply::{self, Failure, Reply},
    request::{self, Request},
};
use crate::{
    Result,
    mcp::{self, Context, tools::Entry},
    service::{Agent, Service},
};

pub(super) const SESSION_HEADER: &str = "Credence-Session";

/// A session that is forgotten only logs its receipts again.
const MAX_SESSIONS_KEPT: usize = 1_024;

pub(super) struct Agents {
    service: Service,
    /// Has the project's own agent, and the workers that every agent may choose.
    context: Context,
    mcp_tools: Arc<[Entry]>,
    memory_tools: Vec<Entry>,
    /// The digest of the one token that counts, if the server is private.
    parents_token: Option<Hash>,
    /// By the digest of the token, and the session that the caller named.
    sessions: Mutex<HashMap<(Hash, Option<String>), Agent>>,
    rate: RateLimit<Hash>,
}

impl Agents {
    pub fn with_tokens(service: &Service, requests_per_second: u32) -> Result<Self> {
        service.pull_at_start();
        let context = Context::new(&service.project_agent()?, Some(new_session_id()), None)?;
        Ok(Self {
            service: service.clone(),
            mcp_tools: mcp::tools::all(Some(&context)).into(),
            memory_tools: memory_tools::all(),
            context,
            parents_token: None,
            sessions: Mutex::default(),
            rate: RateLimit::new(requests_per_second),
        })
    }

    pub fn of_parent(service: &Service, token: &str) -> Result<Self> {
        Ok(Self {
            parents_token: Some(Hash::of(&[token.as_bytes()])),
            ..Self::with_tokens(service, u32::MAX)?
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Entry> {
        self.mcp_tools.iter().chain(&self.memory_tools)
    }

    pub async fn call(
        self: &Arc<Self>,
        name: &str,
        request: Request<'_>,
    ) -> Result<Reply, Failure> {
        let context = self.context_of(request.headers())?;
        let (agents, name, body) =
            (self.clone(), name.to_owned(), request::read(request.into_body()).await?);
        request::apart(move || {
            let tool = agents
                .tools()
                .find(|tool| tool.listing.name == name)
                .ok_or_else(Failure::no_route)?;
            Ok(reply::json(&tool.call(&context, request::parse(&body)?)?))
        })
        .await
    }

    /// Each request stands alone, so that each is judged by its own token.
    pub async fn speak_mcp(&self, request: Request<'_>) -> Result<Reply, Failure> {
        let (context, tools) = (self.context_of(request.headers())?, self.mcp_tools.clone());
        let (head, body) = request.into_parts();
        let request = hyper::Request::from_parts(head, Full::new(request::read(body).await?));
        // The site has checked the host already.
        let settings = StreamableHttpServerConfig::default().disable_allowed_hosts();
        let settings = settings.with_legacy_session_mode(false).with_json_response(true);
        let server = move || Ok(mcp::Server::of(context.clone(), tools.clone()));
        let transport =
            StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), settings);
        Ok(transport.handle(request).await)
    }

    /// It reads a few small files, and takes no turn with the store.
    fn context_of(&self, headers: &HeaderMap) -> Result<Context, Failure> {
        let token = request::bearer(headers).ok_or_else(no_token)?;
        let digest = Hash::of(&[token.as_bytes()]);
        let is_alive = match self.parents_token {
            Some(parents) => parents == digest,
            None => self.service.token_file(token)?.exists(),
        };
        if !is_alive {
            return Err(no_token());
        }
        self.rate.count(digest)?;
        let named = headers
            .get(SESSION_HEADER)
            .map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
        let key = (digest, named.filter(|id| !id.is_empty()));
        if let Some(agent) = self.sessions().get(&key) {
            return Ok(self.context.for_agent(agent.clone()));
        }
        let agent = match self.parents_token {
            Some(_) => self.context.agent.clone(),
            None => self.service.agent_of_token(token)?.ok_or_else(no_token)?,
        };
        let agent = agent.in_session(Some(key.1.clone().unwrap_or_else(new_session_id)))?;
        let mut sessions = self.sessions();
        if sessions.len() >= MAX_SESSIONS_KEPT {
            sessions.clear();
        }
        sessions.insert(key, agent.clone());
        Ok(self.context.for_agent(agent))
    }

    fn sessions(&self) -> MutexGuard<'_, HashMap<(Hash, Option<String>), Agent>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn new_session_id() -> String {
    format!("http-{}", uuid::Uuid::now_v7())
}

fn no_token() -> Failure {
    let hint = "send `Authorization: Bearer TOKEN`, with a token from `credence token new NAME`";
    Failure::new(StatusCode::UNAUTHORIZED, "token", "the token is missing, wrong or revoked", hint)
}
