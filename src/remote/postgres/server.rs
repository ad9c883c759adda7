//! A database's URL, and the credentials and TLS that go with it.

use std::{collections::HashMap, time::Duration};

use percent_encoding::percent_decode_str;
use postgres::{
    Config,
    config::{ChannelBinding, Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{password, tls};
use crate::{
    Result,
    remote::address::{bad_url, password_in_url},
};

/// The parameters that the `postgres` crate does not know, or would take more loosely than libpq.
const TLS_PARAMETERS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];

#[derive(Clone)]
pub(in crate::remote) struct Server {
    pub url: String,
    config: Config,
    tls: HashMap<String, String>,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut tls, mut others) = (HashMap::new(), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=').filter(|(name, _)| TLS_PARAMETERS.contains(name)) {
                Some((name, value)) => {
                    let value = percent_decode_str(value).decode_utf8_lossy();
                    tls.insert(name.to_owned(), value.into_owned());
                }
                None => others.push(parameter),
            }
        }
        let parsed = format!("{base}?{}", others.join("&")).parse::<Config>();
        let config =
            parsed.map_err(|_| bad_url("its port or one of its parameters is not valid"))?;
        if config.get_password().is_some() {
            return Err(password_in_url());
        } else if config.get_hosts().is_empty() {
            return Err(bad_url("it names no host"));
        }
        let server = Self { url: url.to_owned(), config, tls };
        server.uses_tls().map(|_| server)
    }

    /// What to connect with. There is no TLS connector where the connection is plain.
    pub fn connector(&self, patience: Duration) -> Result<(Config, Option<MakeRustlsConnect>)> {
        let mut config = self.config.clone();
        if let Some(user) =
            variable("PGUSER").filter(|_| config.get_user().is_none_or(str::is_empty))
        {
            config.user(&user);
        }
        if let Some(password) = variable("PGPASSWORD").or_else(|| password::from_file(&config)) {
            config.password(password);
        }
        if variable("PGCHANNELBINDING").is_some_and(|binding| binding == "require") {
            config.channel_binding(ChannelBinding::Require);
        }
        // These end a connection that was given up on.
        config
            .connect_timeout(patience)
            .tcp_user_timeout(patience)
            .keepalives_idle(patience.max(Duration::from_secs(1)));
        config.application_name("credence");
        let tls = self.uses_tls()?.then(|| tls::connector(self)).transpose()?;
        config.ssl_mode(if tls.is_some() { SslMode::Require } else { SslMode::Disable });
        Ok((config, tls))
    }

    /// A TLS parameter from the URL or, as in libpq, from its environment variable.
    pub(super) fn setting(&self, name: &str) -> Option<String> {
        self.tls.get(name).cloned().or_else(|| variable(&format!("PG{}", name.to_uppercase())))
    }

    /// TLS is required unless the server is on this machine or the mode is `disable`.
    /// There is no mode that encrypts without checking the certificate, or that falls back.
    fn uses_tls(&self) -> Result<bool> {
        let hosts = self.config.get_hosts();
        let is_local = hosts.iter().all(is_local)
            && self.config.get_hostaddrs().iter().all(|address| address.is_loopback());
        match self.setting("sslmode").as_deref() {
            // PostgreSQL offers no TLS on a socket file.
            _ if is_local && !hosts.iter().any(|host| matches!(host, Host::Tcp(_))) => Ok(false),
            Some("disable") => Ok(false),
            Some("require" | "verify-ca" | "verify-full") => Ok(true),
            None | Some("allow" | "prefer") => {
                Ok(!is_local || self.tls.keys().any(|name| name != "sslmode"))
            }
            Some(_) => Err(bad_url("its sslmode, or PGSSLMODE, is not one that PostgreSQL has")),
        }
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

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        for (url, mode) in [
            ("postgres://db.example.invalid/team", true),
            ("postgres://db.example.invalid/team?sslmode=prefer", true),
            ("postgres://localhost,db.example.invalid/team", true),
            ("postgres://localhost/team?hostaddr=192.0.2.1", true),
            ("postgres://localhost/team?sslmode=verify-full", true),
            ("postgres://db.example.invalid/team?sslmode=disable", false),
            ("postgres://127.0.0.1:5433/team", false),
            ("postgres://[::1]/team", false),
        ] {
            assert_eq!(Server::parse(url).unwrap().uses_tls().unwrap(), mode, "{url}");
        }
    }
}
