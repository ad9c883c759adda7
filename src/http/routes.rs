//! Which part answers which path.

use std::{future::pending, net::IpAddr, sync::Arc};

use hyper::{
    Method,
    body::Incoming,
    header::{CONNECTION, HeaderValue},
};
use serde_json::json;

use super::{
    agents::Agents,
    app, openapi,
    rate::RateLimit,
    reply::{self, Failure, Reply},
    request::{self, Request},
    reviewers::Reviewers,
    site::Site,
};

/// For each address: wrong tokens, and the steps of signing in. It never holds up a valid token.
const STRANGERS_PER_SECOND: u32 = 100;

pub(super) struct Routes {
    site: Site,
    agents: Option<Arc<Agents>>,
    reviewers: Option<Arc<Reviewers>>,
    strangers: RateLimit<IpAddr>,
}

impl Routes {
    pub fn new(site: Site, agents: Option<Agents>, reviewers: Option<Reviewers>) -> Self {
        let (agents, reviewers) = (agents.map(Arc::new), reviewers.map(Arc::new));
        Self { site, agents, reviewers, strangers: RateLimit::new(STRANGERS_PER_SECOND) }
    }

    pub async fn answer(&self, request: hyper::Request<Incoming>, peer: IpAddr) -> Reply {
        let (head, mut body) = request.into_parts();
        let request = Request::from_parts(head, &mut body);
        let mut reply = self.route(request, peer).await.unwrap_or_else(|failure| {
            let counted =
                if failure.is_unauthorised() { self.strangers.count(peer) } else { Ok(()) };
            counted.err().unwrap_or(failure).into_reply()
        });
        // An unread body ends the connection. Unless it is told, the client sends its next request there.
        if !request::skip(body).await {
            reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        reply::with_safety_headers(reply)
    }

    pub async fn sitting_ended(&self) {
        match &self.reviewers {
            Some(reviewers) => reviewers.sitting_ended().await,
            None => pending().await,
        }
    }

    async fn route(&self, request: Request<'_>, peer: IpAddr) -> Result<Reply, Failure> {
        self.site.check(request.headers())?;
        let path = request.uri().path().to_owned();
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        let is_post = request.method() == Method::POST;
        match (folder, name, &self.agents, &self.reviewers) {
            ("", "mcp", Some(agents), _) => agents.speak_mcp(request).await,
            ("/v1", _, Some(agents), _) if is_post => agents.call(name, request).await,
            ("/review", _, _, Some(reviewers)) if is_post => {
                reviewers.answer_reviewer(name, request).await
            }
            ("/welcome", _, _, Some(reviewers)) if is_post => {
                self.strangers.count(peer)?;
                reviewers.answer_visitor(name, request).await
            }
            ("/v1", _, Some(_), _) | ("/review" | "/welcome", _, _, Some(_)) => {
                Ok(reply::wrong_method("POST"))
            }
            _ => {
                let page = self.page(&path, &request).ok_or_else(Failure::no_route)?;
                let is_read = [Method::GET, Method::HEAD].contains(request.method());
                Ok(if is_read { page } else { reply::wrong_method("GET, HEAD") })
            }
        }
    }

    /// What anyone may read. None of it comes from the ledger.
    fn page(&self, path: &str, request: &Request) -> Option<Reply> {
        match path {
            "/healthz" => Some(reply::json(&json!({"ok": true}))),
            "/openapi.json" => Some(reply::json(&openapi::document(self.agents.as_ref()?.tools()))),
            _ if self.reviewers.is_none() => None,
            "/" if self.site.is_misspelled(request.headers()) => {
                Some(reply::redirect(&self.site.url))
            }
            _ => app::file(path),
        }
    }
}
