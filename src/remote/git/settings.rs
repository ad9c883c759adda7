//! What the project's own repository says about reaching a host and signing commits.

use std::{path::Path, process::Command};

use super::process::git;
use crate::remote::address::without_secret;

/// The settings that reach a host. CI checkouts keep their token there.
const ACCESS: &str = r"^(http|credential|url|ssh)\.|^core\.(sshcommand|askpass)$";
const SIGNING: &str = r"^(gpg|user|committer|author)\.|^commit\.gpgsign$";

/// Names and values, to be handed to a git that runs in the mirror.
pub(super) struct Settings(Vec<(String, String)>);

impl Settings {
    /// If one of the project's git remotes is `url` with a token in it, git is sent there instead.
    pub fn for_access(project: &Path, url: &str) -> Self {
        let mut settings =
            Self::listed(project, &["--local"], &format!(r"{ACCESS}|^remote\..*\.url$"));
        settings.0.retain_mut(|(name, value)| {
            let is_remote = name.starts_with("remote.");
            let holds_token = is_remote && without_secret(value).is_some_and(|it| it == url);
            if holds_token {
                (*name, *value) = (format!("url.{value}.insteadOf"), url.to_owned());
            }
            holds_token || !is_remote
        });
        settings
    }

    pub fn for_signing(project: &Path) -> Self {
        Self::listed(project, &[], SIGNING)
    }

    /// They go by the environment, since other users can read a command line.
    pub fn grant(&self, command: &mut Command) {
        let taken =
            std::env::var("GIT_CONFIG_COUNT").ok().and_then(|it| it.parse().ok()).unwrap_or(0_u16);
        for (index, (name, value)) in (usize::from(taken)..).zip(&self.0) {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), name)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
            command.env("GIT_CONFIG_COUNT", (index + 1).to_string());
        }
    }

    /// `text`, with each URL that holds a token put as it is stored.
    pub fn redact(&self, text: &str) -> String {
        let aliases =
            self.0.iter().filter_map(|(name, _)| name.strip_prefix("url.")?.split_once('@'));
        let secrets = aliases.filter_map(|(start, _)| start.split_once("://")).map(|it| it.1);
        secrets.fold(text.to_owned(), |text, secret| text.replace(&format!("{secret}@"), ""))
    }

    fn listed(project: &Path, scope: &[&str], pattern: &str) -> Self {
        let question = [&["config", "--includes", "--null"], scope, &["--get-regexp", pattern]];
        let listed = ask(project, &question.concat()).unwrap_or_default();
        let setting = |entry: &str| {
            let (name, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (name.to_owned(), value.to_owned())
        };
        Self(listed.split_terminator('\0').map(setting).collect())
    }
}

/// The URL of the project's git remote `name`, if it has one.
pub(in crate::remote) fn url_of_remote(project: &Path, name: &str) -> Option<String> {
    ask(project, &["config", "--get", &format!("remote.{name}.url")])
        .map(|url| url.trim().to_owned())
}

/// Asks the project's own repository, if there is one. From a folder below its top, git would take
/// for a repository any files that look like one, and a pull request can add those.
pub(super) fn ask(project: &Path, arguments: &[&str]) -> Option<String> {
    let top = project.ancestors().find(|folder| folder.join(".git").exists())?;
    let output = git(top).args(arguments).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
