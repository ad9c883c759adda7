//! `credence serve`

use std::{net::SocketAddr, sync::Arc};

use serde_json::json;

use crate::{
    Result,
    cli::{
        Outcome, Session,
        output::{print_text, warn},
    },
    http::{Audience, PublicUrl, Server},
    project::recorded_reviewer_key,
    service::{Options, Service},
};

/// A passkey is tied to a port, so this must not change.
const USUAL_ADDRESS: &str = "127.0.0.1:7733";
pub(in crate::cli) const ANY_LOOPBACK_PORT: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 0);

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The address and port, or only the port; 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = USUAL_ADDRESS, value_parser = parse_address)]
    listen: SocketAddr,
    /// Where browsers reach it through a proxy, such as https://credence.example.com
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Also answer to this name, such as host.docker.internal; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most requests that one token may make in a second
    #[arg(long, value_name = "COUNT", default_value_t = 5_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_rate: u32,
    /// For a program that starts it: use this folder's own ledger, starting one if need be; print a token as JSON; stop when standard input closes
    #[arg(long, conflicts_with_all = ["listen", "public_url", "allow_host", "max_rate"])]
    private: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { listen, public_url, allow_host, max_rate, private } = arguments;
    crate::progress::disable();
    if private {
        return serve_parent().map(|()| Outcome::Done);
    }
    if !listen.ip().is_loopback() {
        warn(
            "other machines can reach this server, and it has no TLS; keep it on a private network, or behind a proxy that has",
        );
    }
    let audience =
        Audience::Team { public_url, host_names: allow_host, requests_per_second: max_rate };
    let server = Server::bind(session.service()?, listen, audience)?;
    let announcement = match session.json {
        true => json!({"url": server.url, "address": server.address()}).to_string(),
        false => format!(
            "Serving at {}\nReviewers open that in a browser. Agents need a token: credence token new NAME\nCtrl-C stops it.",
            server.url
        ),
    };
    server.run(|| print_text(&announcement)).map(|()| Outcome::Done)
}

fn serve_parent() -> Result<()> {
    let is_new = Service::found_if_absent(".".as_ref())?.is_some();
    let service =
        Service::open_with(".", Options { on_notice: Some(Arc::new(warn)), ..Options::default() })?;
    let server = Server::bind(&service, ANY_LOOPBACK_PORT, Audience::Parent)?;
    let announcement = json!({
        "url": format!("http://{}", server.address()),
        "token": server.secret,
        "is_new": is_new,
        "reviewer_key": recorded_reviewer_key(service.ledger_id()?).map(|it| it.display().to_string()),
    });
    // The model is then ready by the time that the first call needs it.
    _ = std::thread::Builder::new().spawn(crate::model::Model::load);
    server.run(|| print_text(&announcement.to_string()))
}

fn parse_address(typed: &str) -> Result<SocketAddr, &'static str> {
    let typed = typed.trim();
    let port = typed.strip_prefix("localhost").unwrap_or(typed).trim_start_matches(':').parse();
    let address =
        port.map(|port| SocketAddr::new(ANY_LOOPBACK_PORT.ip(), port)).or_else(|_| typed.parse());
    address.map_err(|_| "expected a port, or an IP address and a port, such as 127.0.0.1:7733")
}
