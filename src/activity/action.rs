//! One thing that a session took in or wrote: its name and digest, never its content.

use std::sync::LazyLock;

use ledger_core::gate::sources::Address;
use ledger_format::{Hash, Timestamp};
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{text::credentials, time};

const MAX_NAME_BYTES: usize = 2_048;
/// No known form of token is shorter.
const MIN_TOKEN_BYTES: usize = 20;

/// Something that a session did. An `activity` event's text is a JSON list of these.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// What it did.
    pub kind: ActionKind,
    /// The URL, the search terms, the tool, or the file's path.
    pub name: String,
    /// Of what the tool returned, or of the file once written. None for a file that holds secrets,
    /// is very large, or was gone by then.
    #[serde(default, deserialize_with = "digest_in_hex")]
    pub digest: Option<Hash>,
    /// When, by the clock of the agent's machine, in RFC 3339.
    pub time: String,
}

/// What a session can be seen to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionKind {
    /// It fetched a URL.
    Fetch,
    /// It searched the web.
    Search,
    /// It wrote a file.
    Write,
    /// It called a tool of another server or service. A kind that a later release adds reads as this.
    #[serde(other)]
    Tool,
}

impl Action {
    pub(crate) fn now(kind: ActionKind, name: &str, digest: Option<Hash>) -> Self {
        let mut name = match kind {
            ActionKind::Write => name.to_owned(),
            ActionKind::Fetch => without_credentials(name),
            ActionKind::Search | ActionKind::Tool => {
                name.split_whitespace().map(word_without_credentials).collect::<Vec<_>>().join(" ")
            }
        };
        name.truncate((0..=MAX_NAME_BYTES).rfind(|end| name.is_char_boundary(*end)).unwrap_or(0));
        Self { kind, name, digest, time: time::format(time::now()) }
    }

    /// Whether it brought text from outside into the session.
    pub fn is_intake(&self) -> bool {
        self.kind != ActionKind::Write
    }

    pub(crate) fn timestamp(&self) -> Option<Timestamp> {
        time::parse_date(&self.time)
    }
}

impl ActionKind {
    /// What the session did, as in "it fetched NAME".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Fetch => "fetched",
            Self::Search => "searched for",
            Self::Write => "wrote",
            Self::Tool => "called",
        }
    }
}

fn digest_in_hex<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Hash>, D::Error> {
    Option::<String>::deserialize(from)?
        .map(|hex| hex.parse().map_err(de::Error::custom))
        .transpose()
}

/// The actions in an `activity` event's text; none if that is not a list of them.
pub(crate) fn actions_in(text: &str) -> Option<Vec<Action>> {
    serde_json::from_str(text).ok()
}

/// What stands in a name for a credential.
pub(crate) const CUT: &str = "REDACTED";

/// A URL without its login, its fragment, and the parameters that may be credentials. Tokens of a
/// known form are cut wherever they stand, also from text that is no URL.
pub(crate) fn without_credentials(text: &str) -> String {
    // A password may hold `/` or `#`, and one URL another. A port is no password.
    static LOGIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"://[^ /@:]*:[0-9]*[^ @0-9/?#][^ @]*@").ok());
    // The addresses of Slack's and Discord's webhooks, and of Telegram's bots, are their secrets.
    static SECRET_PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(hooks\.slack\.com/[a-z]+/|/api/webhooks/[0-9]+/)[^?]+|(/)bot[0-9]+:[^/?]+")
            .ok()
    });
    let text = replaced(&LOGIN, text, "://");
    let Some(Address { scheme, host, path, query }) = Address::parse(&text) else {
        return without_tokens(&text);
    };
    let (path, parameters) = path.split_at(path.find(';').unwrap_or(path.len()));
    let page = replaced(&SECRET_PATH, &[host, path].concat(), &format!("${{1}}${{2}}{CUT}"));
    let colon = if scheme.is_empty() { "" } else { "://" };
    let parameters = without_secret_parameters(&[parameters, query].concat());
    without_tokens(&format!("{scheme}{colon}{page}{parameters}"))
}

/// A word of a search or a command, which may be a URL, a part of one, or `NAME=VALUE`.
fn word_without_credentials(word: &str) -> String {
    let word = without_credentials(word);
    match word.find('?').or(word.contains('=').then_some(0)) {
        Some(0) => without_secret_parameters(&format!("&{word}")).split_off(1),
        Some(at) => format!("{}{}", &word[..at], without_secret_parameters(&word[at..])),
        None => word,
    }
}

fn without_secret_parameters(parameters: &str) -> String {
    static PARAMETER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let by_name =
            "[^=&;]*(?i-u:token|key|secret|sig|pass|pw|auth|cred|code|sess|jwt|ticket)[^=&;]*=";
        Regex::new(&format!(
            "([?&;]{by_name})[^&;]*|([?&;](?:[^=&;]*=)?)[A-Za-z0-9_.~%+/=-]{{32,}}"
        ))
        .ok()
    });
    replaced(&PARAMETER, parameters, &format!("${{1}}${{2}}{CUT}"))
}

/// Empty if there is no `pattern`, so that nothing is recorded uncut.
fn replaced(pattern: &Option<Regex>, text: &str, with: &str) -> String {
    pattern.as_ref().map(|it| it.replace_all(text, with).into_owned()).unwrap_or_default()
}

fn without_tokens(text: &str) -> String {
    const BREAKS: [char; 6] = ['/', '?', '&', '=', ';', ' '];
    let parts = text.split_inclusive(BREAKS).map(|part| {
        let word = part.trim_end_matches(BREAKS);
        let is_token = word.len() >= MIN_TOKEN_BYTES && !credentials::detect(word).is_empty();
        if is_token { format!("{CUT}{}", &part[word.len()..]) } else { part.to_owned() }
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commands_or_a_searchs_words_lose_their_credentials() {
        let words = "gh https://u:hush@a.example/r repos/a?access_token=hush password=hush why?";
        for kind in [ActionKind::Tool, ActionKind::Search] {
            assert_eq!(
                Action::now(kind, words, None).name,
                "gh https://a.example/r repos/a?access_token=REDACTED password=REDACTED why?"
            );
        }
    }

    #[test]
    fn credentials_are_cut_and_the_page_is_kept() {
        let cases = [
            ("https://me:hunter2@a.example/p?id=3#access_token=x", "https://a.example/p?id=3"),
            ("https://a.example/?q=b&API_Key=x&p=2", "https://a.example/?q=b&API_Key=REDACTED&p=2"),
            (
                "https://a.example/f?X-Amz-Signature=1",
                "https://a.example/f?X-Amz-Signature=REDACTED",
            ),
            ("https://a.example/f;jsessionid=1?a=b", "https://a.example/f;jsessionid=REDACTED"),
            (
                "https://a.example/?t=0123456789abcdef0123456789abcdef",
                "https://a.example/?t=REDACTED",
            ),
            ("https://u:hush/1@a.example/b", "https://a.example/b"),
            ("https://u:hush#1@a.example/b", "https://a.example/b"),
            ("https://a.example:8080/@me", "https://a.example:8080/@me"),
            (
                "https://a.example/?to=ftp://u:hush@b&pw=x",
                "https://a.example/?to=ftp://b&pw=REDACTED",
            ),
            (
                "https://hooks.slack.com/services/T1/B2/x",
                "https://hooks.slack.com/services/REDACTED",
            ),
            ("https://a.example/api/webhooks/12/x", "https://a.example/api/webhooks/12/REDACTED"),
            ("https://a.example/bot12:x/getMe", "https://a.example/REDACTED/getMe"),
            ("https://a.example/keys/token.html", "https://a.example/keys/token.html"),
        ];
        for (url, kept) in cases {
            assert_eq!(without_credentials(url), kept);
        }
        let url = format!("https://a.example/ghp_{}/x", "Zk3Qv8Lm2Xc7Rt5Bn9Wd4Hs6Jy1Pf0Ga8Ue2");
        assert_eq!(without_credentials(&url), "https://a.example/REDACTED/x");
    }
}
