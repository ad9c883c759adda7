//! Fetches a published model from Hugging Face, or from the mirror that `HF_ENDPOINT` names.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use ledger_embed::FILES;
use ureq::{
    Agent,
    tls::{Certificate, RootCerts, TlsConfig},
};

use super::catalogue::{PUBLISHER, Published};
use crate::{Error, Result, progress};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const CONNECT_LIMIT: Duration = Duration::from_secs(30);
const RESPONSE_LIMIT: Duration = Duration::from_secs(300);
const FILE_LIMIT: Duration = Duration::from_secs(2 * 3_600);

/// Writes the model's files into `folder`. The caller checks their digests.
pub(super) fn download(model: &Published, folder: &Path) -> Result<()> {
    let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|it| !it.trim().is_empty());
    let endpoint = endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT).trim().trim_end_matches('/');
    let agent = agent();
    let bar = progress::bar(model.name, model.files.iter().map(|(_, bytes)| bytes).sum());
    for (name, (_, bytes)) in FILES.into_iter().zip(model.files) {
        let path = folder.join(name);
        let mut file = File::create(&path).map_err(|cause| Error::io("write", &path, cause))?;
        let url = format!("{endpoint}/{PUBLISHER}/{}/resolve/main/{name}", model.name);
        let body = agent.get(url).call().map_err(|cause| failed(name, cause))?.into_body();
        // One byte more than is due is enough to fail the digest.
        let mut body = bar.wrap_read(body.into_reader().take(bytes + 1));
        io::copy(&mut body, &mut file).map_err(|cause| failed(name, cause))?;
    }
    Ok(())
}

/// Trusts what the system trusts, since a company's proxy or mirror has a certificate of its own.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
fn agent() -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    Agent::config_builder()
        .tls_config(tls.root_certs(RootCerts::from(roots)).build())
        .timeout_connect(Some(CONNECT_LIMIT))
        .timeout_recv_response(Some(RESPONSE_LIMIT))
        .timeout_recv_body(Some(FILE_LIMIT))
        .build()
        .into()
}

fn failed(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::unavailable(
        "download-failed",
        format!("cannot download {name}: {cause}"),
        "check the network and try again, set HF_ENDPOINT to a mirror, or give a folder that holds the model",
    )
}
