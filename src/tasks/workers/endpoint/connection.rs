//! Where a request goes, with which key, and whose certificates are trusted.

use std::{net::IpAddr, sync::Arc, time::Duration};

use ureq::http::{Response, Uri};
use ureq::{
    Agent, Body,
    tls::{Certificate, RootCerts, TlsConfig},
};

use crate::tasks::workers::recipe::Recipe;

pub(super) fn post(
    agent: &Agent,
    recipe: &Recipe,
    key: Option<&str>,
    body: &str,
) -> Result<Response<Body>, ureq::Error> {
    let (base, query) = recipe.url.split_at(recipe.url.find('?').unwrap_or(recipe.url.len()));
    let base = base.trim_end_matches('/').trim_end_matches("/chat/completions");
    let mut request =
        agent.post(format!("{base}/chat/completions{query}")).content_type("application/json");
    if let Some(key) = key {
        request = request.header("authorization", format!("Bearer {key}"));
        // Azure takes its keys in a header of its own, and only a JSON Web Token as a bearer.
        let is_azure = query.contains("api-version=") || host(recipe).ends_with(".azure.com");
        if is_azure && !key.starts_with("eyJ") {
            request = request.header("api-key", key);
        }
    }
    request.send(body)
}

/// Follows no redirect, so that input and key reach only the address that the operator gave.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
pub(super) fn agent(recipe: &Recipe) -> Result<Agent, String> {
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(roots(recipe)?);
    let config = Agent::config_builder()
        .timeout_global(Some(Duration::from_secs(recipe.timeout_seconds)))
        .http_status_as_error(false)
        .max_redirects(0)
        .max_idle_connections(0)
        .tls_config(tls.build());
    let host = host(recipe);
    let is_local = host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback());
    Ok(if is_local { config.proxy(None) } else { config }.build().into())
}

/// The worker's own `ca_file`; else the system's store or `SSL_CERT_FILE`; else Mozilla's list.
fn roots(recipe: &Recipe) -> Result<RootCerts, String> {
    let found = match &recipe.ca_file {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file), None),
        None if recipe.url.starts_with("https:") => rustls_native_certs::load_native_certs(),
        None => return Ok(RootCerts::WebPki),
    };
    match (&recipe.ca_file, found.certs.is_empty()) {
        (_, false) => {
            Ok(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into())
        }
        (Some(file), true) => Err(format!("no certificate can be read from `{}`", file.display())),
        (None, true) => Ok(RootCerts::WebPki),
    }
}

fn host(recipe: &Recipe) -> String {
    recipe.url.parse::<Uri>().ok().and_then(|url| url.host().map(String::from)).unwrap_or_default()
}
