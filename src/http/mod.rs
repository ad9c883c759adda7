//! `credence serve`: the agents' API and the review app, over HTTP.

mod agents;
mod app;
mod connections;
mod memory_tools;
mod openapi;
mod rate;
mod reply;
mod request;
mod reviewers;
mod routes;
mod site;

use std::{net::SocketAddr, sync::Arc};

use agents::Agents;
use connections::Listeners;
use reviewers::Reviewers;
use routes::Routes;
pub(crate) use site::PublicUrl;
use site::Site;

use crate::{
    Result,
    service::{Reviewer, Service, new_secret},
};

/// Whom a server is for.
pub(crate) enum Audience {
    /// Agents that have a token, and reviewers who have a passkey.
    Team { public_url: Option<PublicUrl>, host_names: Vec<String>, requests_per_second: u32 },
    /// The program that started it, as the project's agent, until that closes standard input.
    Parent,
    /// The one person whose key this is, who comes by a link that works once.
    Sitting { reviewer: Reviewer, on_signed: fn(&str) },
}

/// A server that is bound, and does not answer yet.
pub(crate) struct Server {
    pub url: String,
    /// The parent's token, or the secret of the sitting's link.
    pub secret: Option<String>,
    service: Service,
    listeners: Listeners,
    routes: Routes,
    stops_with_input: bool,
}

impl Server {
    pub fn bind(service: &Service, address: SocketAddr, audience: Audience) -> Result<Self> {
        service.ledger_id()?;
        let listeners = Listeners::bind(address)?;
        let (secret, stops_with_input) = (new_secret(), matches!(audience, Audience::Parent));
        let mut site = Site::at(listeners.address);
        let (agents, reviewers, secret) = match audience {
            Audience::Team { public_url, host_names, requests_per_second } => {
                site = site.known_as(public_url, host_names);
                let agents = Agents::with_tokens(service, requests_per_second)?;
                (Some(agents), Some(Reviewers::with_passkeys(service, &site.url)), None)
            }
            Audience::Parent => (Some(Agents::of_parent(service, &secret)?), None, Some(secret)),
            Audience::Sitting { reviewer, on_signed } => (
                None,
                Some(Reviewers::for_sitting(service, &secret, reviewer, on_signed)),
                Some(secret),
            ),
        };
        let (url, service) = (site.url.clone(), service.clone());
        let routes = Routes::new(site, agents, reviewers);
        Ok(Self { url, secret, service, listeners, routes, stops_with_input })
    }

    pub fn address(&self) -> SocketAddr {
        self.listeners.address
    }

    /// Answers until it is told to stop, then finishes the requests under way and closes the store.
    /// `announce` is called once a signal would stop it in that way.
    pub fn run(self, announce: impl FnOnce() -> Result<()>) -> Result<()> {
        let served = self.listeners.serve(Arc::new(self.routes), self.stops_with_input, announce);
        self.service.close();
        served
    }
}
