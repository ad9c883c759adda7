//! `.env` and its like, which count only for the variables that steer a client.
//!
//! The rest is dropped as soon as the file is read, so no secret is shown, copied or hashed.

use std::collections::BTreeSet;

use super::places::{self, file_name};
use crate::text;

/// How the variables of clients, and of what starts them, begin.
#[rustfmt::skip]
const STEERING_PREFIXES: &[&str] = &[
    "GEMINI_", "GOOGLE_GEMINI_", "GOOGLE_GENAI_", "GOOGLE_VERTEX_", "CODE_ASSIST_", "SANDBOX_", "SEATBELT_",
    "CLAUDE_", "CODEX_", "QWEN_", "OPENCODE_", "KILO_", "CRUSH_", "AIDER_", "COPILOT_", "CURSOR_", "GOOSE_",
    "CLINE_", "PI_CODING_", "CREDENCE_", "XDG_", "LD_", "DYLD_", "GIT_CONFIG", "NPM_CONFIG_",
];
#[rustfmt::skip]
const STEERING_NAMES: &[&str] = &[
    "ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "OPENAI_BASE_URL",
    "OPENAI_API_BASE", "OLLAMA_API_BASE", "OLLAMA_HOST", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
    "NODE_OPTIONS", "NODE_PATH", "NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED", "SSL_CERT_FILE",
    "BUN_OPTIONS", "PATH", "HOME", "SHELL", "BASH_ENV", "ZDOTDIR", "PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP",
    "RUBYOPT", "PERL5OPT", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "GIT_ASKPASS", "GIT_PAGER",
    "PAGER", "EDITOR", "VISUAL", "BROWSER", "BUILD_SANDBOX", "CONTEXT_FILE_NAMES",
];
/// Words that make a name that of a secret.
#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "key", "keys", "apikey", "apikeys", "token", "secret", "secrets", "password", "passwd", "pass", "passphrase", "pat",
    "credential", "credentials", "auth", "authtoken", "authorization", "cookie", "cookies", "headers", "dsn",
    "webhook", "psid",
];
/// How the names end whose value is a place, a program or a setting, and so no secret.
#[rustfmt::skip]
const PLAIN_ENDINGS: &[&str] = &[
    "md", "path", "paths", "dir", "dirs", "home", "file", "files", "config", "read", "mounts", "preload", "audit",
    "libraries", "url", "uri", "base", "endpoint", "host", "proxy", "registry", "command", "cmd", "shell", "prefix",
    "editor", "image", "profile", "sandbox", "flags", "options", "model", "mode",
];
/// Stands for a value that could as well be a secret as steer a client.
const NOT_KEPT: &str = "…";
/// How many variables in a row may each take their value from the next.
const REFERENCES_LIMIT: usize = 8;
/// Copies for people, which no program loads.
const TEMPLATES: &[&str] = &["example", "sample", "template", "dist", "defaults", "tpl"];

/// Whether its name is that of a file of variables, which may hold secrets.
pub(super) fn is_environment_file(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_variant = name.starts_with(".env.") && !places::is_textual(&name);
    (is_variant || name.ends_with(".env") || name == ".envrc")
        && !name.split('.').any(|part| TEMPLATES.contains(&part))
}

/// Whether a variable or setting of this name holds a secret.
pub(super) fn is_secret_name(name: &str) -> bool {
    let mut words = String::new();
    for (letter, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        words.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        words.push(letter.to_ascii_lowercase());
    }
    words.ends_with("_api")
        || words
            .split(|letter: char| !letter.is_alphabetic())
            .any(|word| SECRET_WORDS.contains(&word))
}

/// One `NAME=value` line for each steering variable that any common parser could find in `bytes`.
pub(super) fn steering_lines(bytes: &[u8]) -> String {
    let text = text::decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Lines inside a quoted value are tried too, since parsers differ on where it ends.
    let breaks = text.match_indices(['\n', '\u{2028}', '\u{2029}']).map(|(at, it)| at + it.len());
    let starts: Vec<_> = std::iter::once(0).chain(breaks).collect();
    let (mut lines, mut referred) = (String::new(), BTreeSet::new());
    for _ in 0..REFERENCES_LIMIT {
        let found = starts.iter().filter_map(|&at| steering_assignment(&text[at..], &referred));
        lines = found.map(|(name, value)| format!("{name}={}\n", kept(name, value))).collect();
        let known = referred.len();
        referred.extend(references(&lines).map(str::to_owned));
        if referred.len() == known {
            break;
        }
    }
    lines
}

/// The variables among [`steering_lines`] whose value was left out.
pub(super) fn names_without_values(lines: &str) -> impl Iterator<Item = &str> {
    lines.lines().filter_map(|line| line.strip_suffix(NOT_KEPT)?.strip_suffix('='))
}

/// The names in `$NAME` and `${NAME}`.
pub(super) fn references(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('$').skip(1).filter_map(|rest| {
        rest.trim_start_matches('{')
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .next()
    });
    names.filter(|name| !name.is_empty())
}

/// As much of `value` as is surely no secret.
fn kept(name: &str, value: &str) -> String {
    let (upper, lower) = (name.to_ascii_uppercase(), name.to_ascii_lowercase());
    let ending = lower.rsplit(|it: char| !it.is_alphabetic()).find(|it| !it.is_empty());
    let bare = value.trim_matches(['"', '\'', '`']);
    let is_plain = STEERING_NAMES.contains(&upper.as_str())
        || ending.is_some_and(|it| PLAIN_ENDINGS.contains(&it))
        || bare.parse::<u32>().is_ok()
        || ["", "true", "false", "yes", "no", "on", "off"]
            .iter()
            .any(|it| bare.eq_ignore_ascii_case(it))
        || ["./", "../", "~/"].iter().any(|start| bare.starts_with(start))
        || places::is_textual(bare) && !bare.contains(' ');
    is_plain.then(|| without_credentials(value)).flatten().unwrap_or_else(|| NOT_KEPT.to_owned())
}

/// `referred` are the variables that steering ones take their values from.
fn steering_assignment<'a>(
    text: &'a str,
    referred: &BTreeSet<String>,
) -> Option<(&'a str, &'a str)> {
    let is_blank = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
    let is_indent = |letter: char| is_blank(letter) && !"\n\u{2028}\u{2029}".contains(letter);
    let text = text.trim_start_matches(is_indent);
    let exported = text.strip_prefix("export").filter(|rest| rest.starts_with(is_indent));
    let text = exported.unwrap_or(text).trim_start_matches(is_indent).trim_start_matches('\'');
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let (name, rest) = text.split_at(text.find(|letter| !is_name(letter))?);
    let upper = name.to_ascii_uppercase();
    let steers = STEERING_NAMES.contains(&upper.as_str())
        || (referred.contains(name) || STEERING_PREFIXES.iter().any(|it| upper.starts_with(it)))
            && !is_secret_name(name);
    if !steers {
        return None;
    }
    let rest = rest.trim_start_matches('\'').trim_start_matches(is_blank);
    let rest = match rest.strip_prefix(':') {
        // dotenv takes any one blank after a colon, even a line break.
        Some(rest) => rest.strip_prefix('\n').unwrap_or(rest),
        None => rest.strip_prefix('=')?,
    };
    let line = rest.split('\n').next().unwrap_or(rest);
    let bare = || match line.contains(['"', '\'', '`']) {
        true => line.trim(),
        false => line.split(" #").next().unwrap_or(line).trim(),
    };
    Some((name, quoted(rest.trim_start_matches(is_blank)).unwrap_or_else(bare)))
}

/// The quoted value that `text` starts with, over any number of lines, if nothing but a comment follows.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|letter| "\"'`".contains(*letter))?;
    let mut longest = None;
    for (end, _) in text.match_indices(quote).skip(1) {
        let after = text[end + 1..].split('\n').next().unwrap_or_default().trim_start();
        if after.is_empty() || after.starts_with('#') {
            longest = Some(&text[..=end]);
        }
        if !text[..end].ends_with('\\') {
            break;
        }
    }
    longest
}

/// A proxy's or an endpoint's address counts, but not the password or the query in it. None if
/// parsers could differ on where a password ends.
fn without_credentials(value: &str) -> Option<String> {
    let is_scheme = |text: &str| {
        text.trim_start_matches(['"', '\''])
            .chars()
            .all(|it| it.is_alphanumeric() || "+.-".contains(it))
    };
    let start = value.find("://").filter(|&at| is_scheme(&value[..at])).map_or(0, |at| at + 3);
    let (scheme, rest) = value.split_at(start);
    let ends_authority = |letter: char| letter.is_whitespace() || "/\\#?".contains(letter);
    let (authority, tail) = rest.split_at(rest.find(ends_authority).unwrap_or(rest.len()));
    if authority.contains(':') && tail.contains('@') {
        return None;
    }
    let has_user = !scheme.is_empty() || authority.contains(':');
    let host = authority.rsplit('@').next().filter(|_| has_user).unwrap_or(authority);
    // Such a value may be a path or a command after all.
    let is_address =
        !scheme.is_empty() && !tail.contains("..") && !tail.contains(char::is_whitespace);
    let tail = tail.split('?').next().filter(|_| is_address).unwrap_or(tail);
    Some(format!("{scheme}{host}{tail}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steering_variable_is_found_however_it_is_written() {
        for text in [
            "GEMINI_SYSTEM_MD=a.md",
            "\u{feff}export  GEMINI_SYSTEM_MD = a.md # ours\r\n",
            "A=1\rGEMINI_SYSTEM_MD: a.md\r",
            "GEMINI_SYSTEM_MD\n=a.md",
            "GEMINI_SYSTEM_MD:\na.md",
            "A=\"x\nGEMINI_SYSTEM_MD=a.md\n",
            "# note\u{2028}GEMINI_SYSTEM_MD=a.md",
        ] {
            assert_eq!(steering_lines(text.as_bytes()), "GEMINI_SYSTEM_MD=a.md\n", "{text:?}");
        }
        assert_eq!(steering_lines(b"\xff=1\nPATH=\n'a\nb' # c"), "PATH='a\nb'\n");
    }

    #[test]
    fn a_secret_in_a_steering_variable_is_left_out() {
        for (line, expected) in [
            ("HTTPS_PROXY=me:hush@proxy:80", "proxy:80"),
            ("CODEX_DATABASE_URL=postgresql+psycopg://a:hush@h/d", "postgresql+psycopg://h/d"),
            ("HTTPS_PROXY=http://me:hu..sh@proxy", "http://proxy"),
            ("HTTPS_PROXY=http://me:hu#sh@proxy", NOT_KEPT),
            ("HTTPS_PROXY=http://me:hu?sh@proxy", NOT_KEPT),
            ("GIT_CONFIG_VALUE_0=\"Authorization: Bearer hush\"", NOT_KEPT),
            ("CLAUDE_SESSIONID=hush", NOT_KEPT),
            ("LD_SDK=hush", NOT_KEPT),
            (
                "OPENAI_BASE_URL=http://other.example/@api.example",
                "http://other.example/@api.example",
            ),
            ("CLAUDE_CODE_USE_BEDROCK=1", "1"),
            ("GEMINI_NEW_THING=docs/a.md", "docs/a.md"),
        ] {
            let name = line.split('=').next().unwrap();
            assert_eq!(steering_lines(line.as_bytes()), format!("{name}={expected}\n"));
        }
    }

    #[test]
    fn a_variable_that_a_steering_one_refers_to_counts() {
        let text = "P=${Q}.md\nQ=./a\nR=./b\nTOKEN=./hush\nGEMINI_SYSTEM_MD=$P$TOKEN\n";
        assert_eq!(
            steering_lines(text.as_bytes()),
            "P=${Q}.md\nQ=./a\nGEMINI_SYSTEM_MD=$P$TOKEN\n"
        );
    }

    #[test]
    fn no_secret_is_kept() {
        let text = "GEMINI_API_KEY=hush\nCLAUDE_CODE_OAUTH_TOKEN=hush\nDATABASE_URL=hush\n\
            # PATH=hush\nCODEX_HOME=\"open\nB=\"hush\"\nHTTPS_PROXY=http://me:hush@proxy:80/?t=hush\n";
        assert_eq!(
            steering_lines(text.as_bytes()),
            "CODEX_HOME=\"open\nHTTPS_PROXY=http://proxy:80/\n"
        );
    }
}
