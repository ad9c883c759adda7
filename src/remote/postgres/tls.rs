//! Certificates, from where libpq takes them.

use std::{
    error::Error as _,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    CertificateError, ClientConfig, RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Server, server::variable};
use crate::{Error, Result, platform};

const NAME_THE_AUTHORITY: &str =
    "set PGSSLROOTCERT to a PEM file with the authority that signed the server's certificate";
const REISSUE: &str = "use a host name that is in the server's certificate. If it has only a common name, or is its own authority, as PostgreSQL's manual makes it, reissue it: openssl req -x509 -nodes -days 365 -subj /CN=HOST -addext subjectAltName=DNS:HOST -addext basicConstraints=CA:FALSE -keyout server.key -out server.crt (add -CA root.crt -CAkey root.key if you have an authority)";

/// Checks the server's certificate and host name, and offers the client's certificate if there is one.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is the provider that this build has"
)]
pub(super) fn connector(server: &Server) -> Result<MakeRustlsConnect> {
    let failed = |cause: &dyn std::fmt::Display, hint| {
        let message = format!("cannot check the certificate of `{}`: {cause}", server.url);
        Error::unavailable("remote-failed", message, hint)
    };
    if variable("PGSSLCRL").or_else(|| variable("PGSSLCRLDIR")).is_some() {
        return Err(failed(&"revocation lists are not read", "unset PGSSLCRL and PGSSLCRLDIR"));
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file(server, "sslrootcert", "root.crt") {
        Some(path) if path != Path::new("system") => certificates(&path)?,
        _ => rustls_native_certs::load_native_certs().certs,
    });
    if roots.is_empty() {
        return Err(failed(&"no authority is trusted", NAME_THE_AUTHORITY));
    }
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(|cause| failed(&cause, NAME_THE_AUTHORITY))?
        .with_root_certificates(roots);
    let Some(certificate) = file(server, "sslcert", "postgresql.crt") else {
        return Ok(MakeRustlsConnect::new(config.with_no_client_auth()));
    };
    let path = file(server, "sslkey", "postgresql.key").unwrap_or_else(|| certificate.clone());
    let key = PrivateKeyDer::from_pem_file(&path).map_err(|cause| {
        Error::unreadable(&path, format!("{cause}; sslkey must name a PEM key with no passphrase"))
    })?;
    let key = provider.key_provider.load_private_key(key);
    // The server checks this pair. rustls would refuse the version 1 certificates that openssl makes.
    let identity = CertifiedKey::new(
        certificates(&certificate)?,
        key.map_err(|cause| Error::unreadable(&path, cause))?,
    );
    let identity = Arc::new(SingleCertAndKey::from(identity));
    Ok(MakeRustlsConnect::new(config.with_client_cert_resolver(identity)))
}

/// What to do about a failure, if it is one of TLS.
pub(super) fn advice(cause: &postgres::Error) -> Option<&'static str> {
    let inner = cause.source()?.downcast_ref::<io::Error>()?.get_ref()?;
    Some(match inner.downcast_ref::<rustls::Error>()? {
        rustls::Error::InvalidCertificate(
            CertificateError::NotValidForName
            | CertificateError::NotValidForNameContext { .. }
            | CertificateError::Other(_),
        ) => REISSUE,
        rustls::Error::AlertReceived(_) => "check the client's certificate, in sslcert and sslkey",
        _ => NAME_THE_AUTHORITY,
    })
}

/// The file that a setting names, or else libpq's default if it is there.
fn file(server: &Server, setting: &str, default: &str) -> Option<PathBuf> {
    let default = || Some(platform::postgres_folder()?.join(default));
    server.setting(setting).map(PathBuf::from).or_else(|| default().filter(|it| it.exists()))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = read.map_err(|cause| Error::unreadable(path, cause))?;
    Some(all)
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Error::unreadable(path, "it holds no certificate"))
}
