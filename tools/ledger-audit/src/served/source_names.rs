//! Which cited URLs and labels a quarantined source covers.

use std::iter;

use percent_encoding::percent_decode_str;

pub fn covers(source: &str, cited: &str) -> bool {
    let ends_word = |letter: char| letter.is_whitespace() || "<>()[]\"'`,;".contains(letter);
    let words = cited.split(ends_word).map(|word| word.trim_end_matches(['.', ':', '!']));
    iter::once(cited).chain(words.filter(|word| word.contains('.'))).any(|text| {
        let url = Url::parse(text.trim());
        let name = folded(&url.as_ref().map_or_else(|| text.to_owned(), Url::name));
        let is_continued =
            |rest: &str| rest.is_empty() || rest.starts_with(['/', '?', '&', '#', ':']);
        name.strip_prefix(source).is_some_and(is_continued)
            || url.is_some_and(|url| url.is_under_domain(source))
    })
}

struct Url<'a> {
    /// In lower case, with any port but 80 and 443.
    host: String,
    path: &'a str,
    query: &'a str,
}

impl<'a> Url<'a> {
    /// None unless `text` starts with a scheme or a host.
    fn parse(text: &'a str) -> Option<Self> {
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|it: char| it.is_ascii_alphabetic())
                && scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
        };
        let after_scheme = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme));
        let rest = after_scheme.map_or(text, |(_, rest)| rest);
        let rest = rest.split_once('#').map_or(rest, |(before, _)| before);
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = decoded(authority.rsplit_once('@').map_or(authority, |(_, host)| host));
        let host = host.to_lowercase();
        let (name, port) = split_port(&host);
        let is_host = name.contains('.')
            && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it))
            && !authority.contains(char::is_whitespace);
        if after_scheme.is_none() && !is_host {
            return None;
        }
        let name = name.strip_prefix("www.").unwrap_or(name);
        let name = name.strip_suffix('.').unwrap_or(name);
        let port = if matches!(port, ":80" | ":443") { "" } else { port };
        Some(Self { host: format!("{name}{port}"), path, query })
    }

    fn name(&self) -> String {
        let path = decoded(self.path);
        let mut parts = vec![self.host.as_str()];
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => parts.truncate((parts.len() - 1).max(1)),
                _ => parts.push(segment),
            }
        }
        format!("{}?{}", parts.join("/"), decoded(self.query))
    }

    fn is_under_domain(&self, domain: &str) -> bool {
        split_port(&self.host).0.strip_suffix(domain).is_some_and(|front| front.ends_with('.'))
    }
}

/// The port comes with its colon, or is empty.
fn split_port(host: &str) -> (&str, &str) {
    let colon = host.rfind(':').filter(|&at| host[at + 1..].bytes().all(|it| it.is_ascii_digit()));
    host.split_at(colon.unwrap_or(host.len()))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn folded(name: &str) -> String {
    let spaced = Vec::from_iter(name.split_whitespace()).join(" ");
    spaced.trim_end_matches(['/', '?']).to_lowercase()
}
