//! Finds access tokens, private keys and passwords in a text.

use std::{collections::BTreeSet, sync::LazyLock};

use leakguard::{Kind, Redactor};

/// Each signal's id begins with this.
const PREFIX: &str = "credential-";

/// Those of leakguard's rules that find secrets. The others find personal data.
const RULES: [(Kind, &str); 11] = [
    (Kind::AwsAccessKey, "aws-key"),
    (Kind::AzureConnectionString, "azure-key"),
    (Kind::DiscordToken, "discord-token"),
    (Kind::GitHubToken, "github-token"),
    (Kind::GoogleApiKey, "google-key"),
    (Kind::Jwt, "jwt"),
    (Kind::OpenAiKey, "api-key"),
    (Kind::PrivateKey, "private-key"),
    (Kind::SlackToken, "slack-token"),
    (Kind::StripeKey, "stripe-key"),
    (Kind::TelegramToken, "telegram-token"),
];

/// How the tokens of `credence serve` begin.
pub(crate) const OWN_PREFIX: &str = "crdn_";

/// How tokens that leakguard has no rule for begin.
const TOKEN_PREFIXES: &[&str] = &[
    OWN_PREFIX,
    "AGE-SECRET-KEY-",
    "ATATT",
    "SG.",
    "dckr_pat_",
    "dop_v1_",
    "glpat-",
    "gsk_",
    "hf_",
    "hvs.",
    "lin_api_",
    "npm_",
    "pypi-",
    "shpat_",
    "sntrys_",
    "whsec_",
    "xapp-",
    "ya29.",
];
const MIN_TOKEN_BYTES: usize = 20;

/// A value that follows one of these within a few words is a secret, if it looks like one.
const SECRET_NAMES: &[&str] = &[
    "apikey",
    "api_key",
    "api-key",
    "access_key",
    "bearer",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "token",
];
const WORDS_AFTER_A_NAME: usize = 4;
const MIN_PASSWORD_BYTES: usize = 8;

/// Words by which an example shows that it is one.
const PLACEHOLDERS: &[&str] =
    &["***", "changeme", "example", "placeholder", "redacted", "xxxx", "your"];

static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| Redactor::only(&RULES.map(|rule| rule.0)));

/// The ids of the signals for the credentials in `text`. They never repeat a credential.
pub(crate) fn detect(text: &str) -> Vec<String> {
    let known = REDACTOR.find(text).into_iter().filter_map(|found| {
        let (_, name) = RULES.iter().find(|(kind, _)| *kind == found.kind)?;
        let value = found.text(text);
        // A publishable key is meant for web pages, and `sk-` also begins names of key types.
        let is_public = value.starts_with("pk_") || value.starts_with("sk-") && !is_token(value);
        (found.kind == Kind::PrivateKey || !is_public && !is_masked(value)).then_some(*name)
    });
    let others = [
        words(text).any(has_token_prefix).then_some("token"),
        text.lines().any(has_named_secret).then_some("password"),
        has_url_password(text).then_some("url-password"),
    ];
    let mut names: BTreeSet<_> = known.collect();
    if names.is_empty() {
        names.extend(others.into_iter().flatten().take(1));
    }
    names.into_iter().map(|name| format!("{PREFIX}{name}")).collect()
}

/// Whether `signal` is one that [`detect`] gives.
pub(crate) fn is_signal(signal: &str) -> bool {
    signal.starts_with(PREFIX)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || "=:,;\"'`".contains(it));
    words.map(|word| word.trim_end_matches(['.', ')'])).filter(|word| !word.is_empty())
}

fn has_token_prefix(word: &str) -> bool {
    let rest = TOKEN_PREFIXES.iter().find_map(|it| word.trim_start_matches('(').strip_prefix(it));
    rest.is_some_and(|rest| rest.len() >= MIN_TOKEN_BYTES && is_token(rest) && !is_masked(rest))
}

fn has_named_secret(line: &str) -> bool {
    let mut name: Option<(usize, bool)> = None;
    words(line).enumerate().any(|(place, word)| {
        let is_value = name.is_some_and(|(at, is_password)| {
            let shortest = if is_password { MIN_PASSWORD_BYTES } else { MIN_TOKEN_BYTES };
            place <= at + WORDS_AFTER_A_NAME && word.len() >= shortest && is_secret_value(word)
        });
        let ends_with = |end: &&&str| {
            let start = word.len().checked_sub(end.len());
            start.and_then(|start| word.get(start..)).is_some_and(|it| it.eq_ignore_ascii_case(end))
        };
        name =
            SECRET_NAMES.iter().find(ends_with).map(|it| (place, it.starts_with("pass"))).or(name);
        is_value
    })
}

/// A password that repeats the user's name, as a development database's does, is no secret.
fn has_url_password(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let authority = rest.split(|it: char| it.is_whitespace() || it == '/').next().unwrap_or("");
        let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        login.is_some_and(|(user, password)| {
            let is_stand_in = [user, "", "pass", "password", "pwd", "secret", "token"];
            !is_stand_in.iter().any(|it| it.eq_ignore_ascii_case(password))
                && !is_placeholder(password)
        })
    })
}

/// Not a path, a version, a call or the name of an algorithm.
fn is_secret_value(word: &str) -> bool {
    let is_algorithm =
        ["argon2", "pbkdf2", "sha"].iter().any(|it| word.to_lowercase().contains(it));
    word.is_ascii()
        && !word.contains(['.', '(', '['])
        && !is_algorithm
        && !is_placeholder(word)
        && is_random(word)
}

/// Letters and digits that take turns, as they do in no word or name.
fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let runs = value.split(['-', '_', '/', '.', '@']).map(|part| {
        let turns = part.as_bytes().chunk_by(|left, right| class(left) == class(right)).count();
        if part.contains(|it: char| it.is_ascii_digit()) || turns * 5 > part.len() * 2 {
            turns
        } else {
            0
        }
    });
    runs.max().is_some_and(|turns| turns >= 4)
}

/// What follows a token's prefix, as against a name of several words.
fn is_token(value: &str) -> bool {
    is_random(value)
        || value.split(|it: char| !it.is_alphanumeric()).any(|it| it.len() >= MIN_TOKEN_BYTES)
}

fn is_masked(value: &str) -> bool {
    value.to_lowercase().contains("xxxxxx")
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_lowercase();
    value.starts_with(['$', '<', '{', '%']) || PLACEHOLDERS.iter().any(|word| value.contains(word))
}

#[cfg(test)]
mod tests {
    use super::detect;

    /// Joined at run time, so that no scanner takes this file for a leak.
    const RANDOM: &str = "q7Zt2LmX9vBc4NwK8dRf3HyJ6sPa1GuE5oTi";

    #[test]
    fn credentials_are_found_however_a_note_introduces_them() {
        for (before, after, signal) in [
            ("Push with ghp_", ".", "github-token"),
            ("`OPENAI_API_KEY=sk-proj-", "`", "api-key"),
            ("Claude: sk-ant-api03-", "", "api-key"),
            ("stripe sk_live_", "", "stripe-key"),
            ("CI uses glpat-", " to push", "token"),
            ("(hf_", ")", "token"),
            ("Send `Authorization: Bearer ", "`", "password"),
            ("The access token for staging is ", ".", "password"),
            ("aws_secret_access_key = \"", "/Ab+\"", "password"),
            ("postgres://app:", "@db.internal/app", "url-password"),
            ("-----BEGIN RSA PRIVATE KEY-----\n", "\n-----END RSA PRIVATE KEY-----", "private-key"),
        ] {
            assert_eq!(
                detect(&[before, RANDOM, after].concat()),
                [format!("credential-{signal}")],
                "{before}"
            );
        }
        assert_eq!(detect("The admin password is Tr0ub4dor&3"), ["credential-password"]);
    }

    #[test]
    fn talk_of_credentials_is_not_one() {
        for text in [
            "STRIPE_WEBHOOK_SECRET must be set, or billing/webhooks.py answers 400",
            "The token is refreshed by src/auth/oauth2_refresh_handler_v2.py",
            "Each password is hashed with PBKDF2-SHA256 or Argon2id",
            "The password comes from getPasswordFromVault",
            "Set GITHUB_TOKEN=${{ secrets.DEPLOY_TOKEN_2024_PROD }}",
            "Locally it is postgres://postgres:postgres@localhost/app",
            "Use https://user:$TOKEN@git.example.invalid, or ssh://git@host:22/repo",
            "The fix is commit 4f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
            "Owners use sk-ssh-ed25519-cert-v01 keys, and npm_config_registry_for_ci_2024",
            "Write to ada@example.invalid from 10.0.0.1",
        ] {
            assert_eq!(detect(text), [""; 0], "{text}");
        }
    }
}
