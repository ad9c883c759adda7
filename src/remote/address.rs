//! The URLs that a remote may have. None can make git run a command, and none holds a password.

use std::path::Path;

use ledger_format::Hash;

use super::{
    backend::Remote,
    git::{self, Git},
    postgres::{Postgres, Server},
};
use crate::{Error, Result, platform};

const GIT_SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const MAX_URL_BYTES: usize = 2_048;
/// Hosts take an access token in place of the user name. Tokens are this long, and few names are.
const MIN_TOKEN_BYTES: usize = 24;

/// A URL that passed the checks, and so may be shown.
pub(super) enum Address {
    Git(String),
    Postgres(Box<Server>),
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        // No message here quotes the URL, which may hold a secret.
        if url.is_empty() || url.len() > MAX_URL_BYTES || url.chars().any(char::is_control) {
            return Err(bad_url("it is empty, too long, or holds a control character"));
        }
        let (scheme, rest) =
            url.split_once("://").map_or((None, url), |(scheme, rest)| (Some(scheme), rest));
        let has_password =
            !is_path(url) && rest.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'));
        if has_password || url.to_lowercase().contains("password=") {
            return Err(password_in_url());
        }
        let first = url.split('/').next().unwrap_or_default();
        let names_a_helper = first.split('[').next().is_some_and(|start| start.contains("::"));
        let host = rest.split('/').next().unwrap_or_default();
        match scheme {
            Some("https" | "http") if host.rsplit_once('@').is_some_and(|it| is_token(it.0)) => {
                Err(password_in_url())
            }
            Some("postgres" | "postgresql") => Ok(Self::Postgres(Box::new(Server::parse(url)?))),
            _ if names_a_helper => Err(bad_url("a git remote helper could run any command")),
            _ if host.split(['@', '[']).any(|part| part.starts_with('-')) => {
                Err(bad_url("it could be read as an option"))
            }
            Some(scheme) if !GIT_SCHEMES.contains(&scheme) => {
                Err(bad_url("its scheme is not known"))
            }
            _ => Ok(Self::Git(url.to_owned())),
        }
    }

    /// Makes no connection yet. `mirror` is where a git remote keeps its objects.
    pub fn remote(self, ledger: Hash, project: &Path, mirror: &Path) -> Result<Box<dyn Remote>> {
        Ok(match self {
            Self::Git(url) => Box::new(Git::new(url, project, mirror)?),
            Self::Postgres(server) => Box::new(Postgres::new(*server, ledger)?),
        })
    }
}

/// What a user typed, as a checked URL that means the same from every folder. It may be the name of
/// one of the project's git remotes.
pub(crate) fn resolve_url(typed: &str, project: &Path) -> Result<String> {
    let typed = typed.trim();
    let mut url = match typed.split_once("://") {
        Some((scheme, rest)) => format!("{}://{rest}", scheme.to_lowercase()),
        None => typed.to_owned(),
    };
    Address::parse(&url)?;
    let mut path = Path::new(&url).to_owned();
    if let Some(named) =
        (!url.contains(['/', ':'])).then(|| git::url_of_remote(project, &url)).flatten()
    {
        (path, url) = (project.join(&named), without_secret(&named).unwrap_or(named));
    }
    if is_path(&url) {
        let whole = platform::real_path(&path).or_else(|_| std::path::absolute(&path));
        url = whole.map_err(|cause| Error::unreadable(&path, cause))?.display().to_string();
    }
    Address::parse(&url).map(|_| url)
}

/// An HTTP URL less its password or token. None if it has neither.
pub(super) fn without_secret(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").filter(|it| matches!(it.0, "https" | "http"))?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    (user.contains(':') || is_token(user))
        .then(|| format!("{scheme}://{}", &rest[user.len() + 1..]))
}

fn is_token(user: &str) -> bool {
    user.len() >= MIN_TOKEN_BYTES && !user.contains("%40")
}

/// Git's own test: a colon before the first slash makes it a URL or `host:path`, unless it
/// follows a drive letter on Windows.
fn is_path(url: &str) -> bool {
    Path::new(url).is_absolute() || url.split('/').next().is_some_and(|first| !first.contains(':'))
}

pub(super) fn bad_url(cause: &str) -> Error {
    Error::input(
        "bad-remote",
        format!("that URL cannot be a remote: {cause}"),
        "give a git URL (https, ssh, git, file, HOST:PATH or a path), or postgres://USER@HOST/DATABASE",
    )
}

pub(super) fn password_in_url() -> Error {
    Error::input(
        "bad-remote",
        "that URL holds a password or token, and the remote's URL is written to a file that is committed",
        "take it out: PostgreSQL's goes in PGPASSWORD or ~/.pgpass, and git asks its credential helper",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_urls_that_teams_use() {
        for url in [
            "https://git.example.invalid/team/app.git",
            "https://team@git.example.invalid:8443/app",
            "ssh://git@[::1]:2222/app.git",
            "git@git.example.invalid:team/app.git",
            "file:///srv/app.git",
            "/srv/a:b@c/app.git",
            "postgres://writer@db.example.invalid:5433/team?sslmode=verify-full",
            "postgresql:///team?host=/run/postgresql",
        ] {
            assert!(Address::parse(url).is_ok(), "{url}");
        }
    }

    #[test]
    fn refuses_commands_options_and_passwords_without_quoting_them() {
        for url in [
            "ext::sh -c hunter2",
            "ext::hunter2 https://example.invalid",
            "fd::hunter2",
            "hunter2://example.invalid/app",
            "--upload-pack=hunter2",
            "ssh://-oProxyCommand=hunter2/app",
            "git@-oProxyCommand=hunter2:app",
            "https://example.invalid/app\nhunter2",
            "https://me:hunter2@example.invalid/app",
            "https://token_hunter2hunter2hunter2@example.invalid/app",
            "postgres://me:hunter2@example.invalid/team",
            "postgres://me:hunter2/@x@example.invalid/team",
            "postgres://example.invalid/team?password=hunter2",
            "postgres://example.invalid/team?pass%77ord=hunter2",
            "host=example.invalid password=hunter2",
        ] {
            let error = Address::parse(url).err().unwrap_or_else(|| panic!("{url}"));
            assert_eq!(error.code(), "bad-remote");
            assert!(!error.message().contains("hunter2"), "{error}");
        }
    }
}
