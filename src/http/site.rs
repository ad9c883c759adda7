//! The names by which the server may be reached. Any other is a page in somebody's browser trying to reach it.

use std::{
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use hyper::{
    HeaderMap, StatusCode, Uri,
    header::{HOST, ORIGIN},
    http::uri::Authority,
};

use super::{reply::Failure, request::header};

/// Where browsers reach a server that stands behind a proxy, spelled as they spell an origin.
#[derive(Clone)]
pub(crate) struct PublicUrl {
    origin: String,
    host: String,
}

pub(super) struct Site {
    /// The origin of the review app, to which passkeys are tied.
    pub url: String,
    host_names: Vec<String>,
}

impl Site {
    pub fn at(address: SocketAddr) -> Self {
        // A browser makes no passkey for an IP address.
        let has_localhost = ["127.0.0.1", "::1"].contains(&address.ip().to_string().as_str());
        let url = match (has_localhost || address.ip().is_unspecified(), address.port()) {
            (true, 80) => "http://localhost".to_owned(),
            (true, port) => format!("http://localhost:{port}"),
            (false, _) => format!("http://{address}"),
        };
        Self { url, host_names: vec!["localhost".to_owned()] }
    }

    pub fn known_as(mut self, public_url: Option<PublicUrl>, host_names: Vec<String>) -> Self {
        self.host_names.extend(host_names);
        if let Some(PublicUrl { origin, host }) = public_url {
            self.url = origin;
            self.host_names.push(host);
        }
        self
    }

    /// A page can point a name of its own at this machine, but not an IP address, so any address passes.
    pub fn check(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let authority = header(headers, HOST).and_then(|host| host.parse::<Authority>().ok());
        let is_known = |host: &str| {
            is_address(host) || self.host_names.iter().any(|it| it.eq_ignore_ascii_case(host))
        };
        let Some(authority) =
            authority.filter(|it| !it.as_str().contains('@') && is_known(it.host()))
        else {
            let hint = "use its address, or start it with --allow-host NAME or --public-url URL";
            return Err(Failure::new(
                StatusCode::FORBIDDEN,
                "host",
                "this server does not go by that name",
                hint,
            ));
        };
        let is_own = |origin: &_| *origin == self.url || *origin == format!("http://{authority}");
        if !headers.get_all(ORIGIN).iter().all(is_own) {
            let hint = "open the address that the server printed; behind a proxy, start it with --public-url URL";
            return Err(Failure::new(
                StatusCode::FORBIDDEN,
                "origin",
                "a page of another site sent this",
                hint,
            ));
        }
        Ok(())
    }

    /// Whether the browser came by the numeric form of `localhost`, where passkeys do not work.
    pub fn is_misspelled(&self, headers: &HeaderMap) -> bool {
        let port = self.url.strip_prefix("http://localhost");
        let host = header(headers, HOST).zip(port).and_then(|(host, port)| host.strip_suffix(port));
        matches!(host, Some("127.0.0.1" | "[::1]"))
    }
}

fn is_address(host: &str) -> bool {
    host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>().is_ok()
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let expected = "expected a URL with no path, such as https://credence.example.com";
        let url: Uri = typed.trim().to_ascii_lowercase().parse().map_err(|_| expected)?;
        let (Some(scheme @ ("http" | "https")), Some(host), "/", None) =
            (url.scheme_str(), url.host(), url.path(), url.query())
        else {
            return Err(expected);
        };
        let usual_port = if scheme == "https" { 443 } else { 80 };
        let port = url.port_u16().filter(|port| *port != usual_port).map(|port| format!(":{port}"));
        Ok(Self {
            origin: format!("{scheme}://{host}{}", port.unwrap_or_default()),
            host: host.to_owned(),
        })
    }
}
