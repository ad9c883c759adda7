//! A database's URL, and the credentials and TLS that go with it.

use std::{path::PathBuf, time::Duration};

use postgres::{
    Config,
    config::{Host, SslMode},
};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{
    Error, Result,
    remote::address::{bad_url, password_in_url},
};

#[derive(Clone)]
pub(in crate::remote) struct Server {
    pub url: String,
    config: Config,
    authorities: Option<PathBuf>,
}

impl Server {
    /// TLS is required unless the server is on this machine or the URL says `sslmode=disable`.
    /// There is no mode that encrypts without checking the certificate, or that falls back.
    pub fn parse(url: &str) -> Result<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut authorities, mut others) = (None, None, Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", "disable")) => mode = Some(SslMode::Disable),
                Some(("sslmode", "require" | "verify-ca" | "verify-full")) => {
                    mode = Some(SslMode::Require)
                }
                Some(("sslmode", "allow" | "prefer") | ("sslrootcert", "system")) => {}
                Some(("sslrootcert", path)) => authorities = Some(PathBuf::from(path)),
                _ => others.push(parameter),
            }
        }
        let parsed = format!("{base}?{}", others.join("&")).parse::<Config>();
        let mut config =
            parsed.map_err(|_| bad_url("its port or one of its parameters is not valid"))?;
        if config.get_password().is_some() {
            return Err(password_in_url());
        } else if config.get_hosts().is_empty() {
            return Err(bad_url("it names no host"));
        }
        let is_local = config.get_hosts().iter().all(is_local)
            && config.get_hostaddrs().iter().all(|address| address.is_loopback());
        let default =
            if is_local && authorities.is_none() { SslMode::Disable } else { SslMode::Require };
        config.ssl_mode(mode.unwrap_or(default));
        Ok(Self { url: url.to_owned(), config, authorities })
    }

    pub fn config(&self, patience: Duration) -> Config {
        let mut config = self.config.clone();
        if let Some(user) =
            variable("PGUSER").filter(|_| config.get_user().is_none_or(str::is_empty))
        {
            config.user(&user);
        }
        if let Some(password) = variable("PGPASSWORD") {
            config.password(password);
        }
        // These end a connection that was given up on.
        config
            .connect_timeout(patience)
            .tcp_user_timeout(patience)
            .keepalives_idle(patience.max(Duration::from_secs(1)));
        config.application_name("credence");
        config
    }

    /// None where the connection is plain.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is the provider that this build has"
    )]
    pub fn tls(&self) -> Result<Option<MakeRustlsConnect>> {
        if self.config.get_ssl_mode() == SslMode::Disable {
            return Ok(None);
        }
        // Without this, rustls panics in a program that links a second provider and has chosen neither.
        _ = rustls::crypto::ring::default_provider().install_default();
        let failed = |cause: String| {
            let hint = "set PGSSLROOTCERT to a PEM file with the authority that signed the server's certificate";
            Error::unavailable(
                "remote-failed",
                format!("cannot check the certificate of `{}`: {cause}", self.url),
                hint,
            )
        };
        let named = variable("PGSSLROOTCERT").filter(|path| path != "system").map(PathBuf::from);
        let Some(path) = self.authorities.clone().or(named) else {
            let system = MakeRustlsConnect::with_native_certs();
            return system
                .map(|(tls, _)| Some(tls))
                .map_err(|_| failed("this system trusts no authority".to_owned()));
        };
        let mut roots = RootCertStore::empty();
        let certificates = CertificateDer::pem_file_iter(&path)
            .map_err(|cause| Error::unreadable(&path, cause))?;
        if roots.add_parsable_certificates(certificates.flatten()).0 == 0 {
            return Err(failed(format!("`{}` holds no certificate", path.display())));
        }
        Ok(Some(MakeRustlsConnect::new(
            ClientConfig::builder().with_root_certificates(roots).with_no_client_auth(),
        )))
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        for (url, mode) in [
            ("postgres://db.example.invalid/team", SslMode::Require),
            ("postgres://db.example.invalid/team?sslmode=prefer", SslMode::Require),
            ("postgres://localhost,db.example.invalid/team", SslMode::Require),
            ("postgres://localhost/team?hostaddr=192.0.2.1", SslMode::Require),
            ("postgres://localhost/team?sslmode=verify-full", SslMode::Require),
            ("postgres://db.example.invalid/team?sslmode=disable", SslMode::Disable),
            ("postgres://127.0.0.1:5433/team", SslMode::Disable),
            ("postgres://[::1]/team", SslMode::Disable),
        ] {
            assert_eq!(Server::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }
}
