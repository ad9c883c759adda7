//! `.env` and its like, which count only for the variables that steer a client.
//!
//! The rest is dropped as soon as the file is read, so no secret is shown, copied or hashed.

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
    "key", "keys", "apikey", "token", "secret", "secrets", "password", "passwd", "pass", "passphrase", "pat",
    "credential", "credentials", "auth", "authtoken", "authorization", "cookie", "cookies", "headers", "dsn",
    "webhook", "psid",
];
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
    let starts = std::iter::once(0).chain(breaks);
    let found = starts.filter_map(|start| steering_assignment(&text[start..]));
    found.map(|(name, value)| format!("{name}={}\n", without_credentials(value))).collect()
}

fn steering_assignment(text: &str) -> Option<(&str, &str)> {
    let is_blank = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
    let is_indent = |letter: char| is_blank(letter) && !"\n\u{2028}\u{2029}".contains(letter);
    let text = text.trim_start_matches(is_indent);
    let exported = text.strip_prefix("export").filter(|rest| rest.starts_with(is_indent));
    let text = exported.unwrap_or(text).trim_start_matches(is_indent).trim_start_matches('\'');
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let (name, rest) = text.split_at(text.find(|letter| !is_name(letter))?);
    let upper = name.to_ascii_uppercase();
    let steers = STEERING_NAMES.contains(&upper.as_str())
        || STEERING_PREFIXES.iter().any(|it| upper.starts_with(it)) && !is_secret_name(name);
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

/// A proxy's or an endpoint's address counts, but not the password or the query in it.
fn without_credentials(value: &str) -> String {
    let Some((scheme, rest)) = value.split_once("://") else { return value.to_owned() };
    let is_address = scheme.trim_start_matches(['"', '\'']).chars().all(char::is_alphanumeric);
    if !is_address || rest.contains("..") || rest.contains(char::is_whitespace) {
        return value.to_owned();
    }
    let rest = rest.split('?').next().unwrap_or(rest);
    let authority = rest.find(['/', '\\', '#']).unwrap_or(rest.len());
    format!("{scheme}://{}", &rest[rest[..authority].rfind('@').map_or(0, |at| at + 1)..])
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
    fn no_secret_is_kept() {
        let text = "GEMINI_API_KEY=hush\nCLAUDE_CODE_OAUTH_TOKEN=hush\nDATABASE_URL=hush\n\
            # PATH=hush\nCODEX_HOME=\"open\nB=\"hush\"\nHTTPS_PROXY=http://me:hush@proxy:80/?t=hush\n";
        assert_eq!(
            steering_lines(text.as_bytes()),
            "CODEX_HOME=\"open\nHTTPS_PROXY=http://proxy:80/\n"
        );
    }
}
