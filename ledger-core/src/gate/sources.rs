//! Which URLs and labels a quarantined source covers.

use bincode::{Decode, Encode};
use ledger_format::{Body, Record, Source};
use percent_encoding::percent_decode_str;

use crate::{State, stored_in};

/// The URL or label of the evidence at a position. It is derived from text, so an erasure removes it.
#[derive(Encode, Decode)]
struct CitedName(String);

stored_in! { CitedName => CitedNames }

/// Keeps what `record` cites where the gate finds it, also in a state that holds no log.
pub(crate) fn note_citation(state: &mut State, position: u64, record: &Record) {
    if let Some(Body::Evidence(evidence)) = record.body()
        && let Source::Url(slot) | Source::Label(slot) = evidence.source
        && let Some(name) = record.text(slot)
    {
        state.put(&position.to_be_bytes(), &CitedName(name.to_owned()));
    }
}

/// The quarantined sources that cover the evidence at `position`. If its text is not here, any may.
pub fn covering(state: &State, position: u64) -> Vec<String> {
    let mut sources = state.quarantined_sources();
    if !sources.is_empty()
        && let Some(CitedName(cited)) = state.get(&position.to_be_bytes())
    {
        let cited = SourceName::all_in(&cited);
        sources.retain(|source| cited.iter().any(|name| name.lies_under(source)));
    }
    sources
}

/// A URL or label, without what two spellings of it may differ in: the scheme, a login, `www.`, the
/// usual port, escapes, dot segments, the fragment, a last slash, letter case and spacing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceName(String);

impl SourceName {
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let name = Address::parse(text).map_or_else(|| text.to_owned(), |it| it.plainest());
        let words = name.split(|it: char| it.is_whitespace() || it.is_control());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        Self(name.trim_end_matches(['/', '?']).to_lowercase())
    }

    /// The text as a whole, and each address that it mentions.
    pub fn all_in(text: &str) -> Vec<Self> {
        let words = text.split(|it: char| it.is_whitespace() || "<>()[]\"'`,;".contains(it));
        let words = words.map(|word| word.trim_end_matches(['.', ':', '!']));
        let addresses = words.filter(|word| *word != text && word.contains('.'));
        [text].into_iter().chain(addresses).map(Self::of).collect()
    }

    /// Whether this is `source`, a page or part of it, or, if `source` is a site, on a subdomain of it.
    pub fn lies_under(&self, source: &str) -> bool {
        let is_part = |rest: &str| rest.is_empty() || rest.starts_with(['/', '?', '&', '#', ':']);
        let host = self.0.split(['/', '?', ':']).next().unwrap_or_default();
        !source.is_empty() && self.0.strip_prefix(source).is_some_and(is_part)
            || is_host(source) && host.strip_suffix(source).is_some_and(|it| it.ends_with('.'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The parts of a URL that say which page it is. Its login and fragment are left out.
pub struct Address<'a> {
    /// Empty if the text began with the host.
    pub scheme: &'a str,
    /// With its port.
    pub host: &'a str,
    pub path: &'a str,
    /// With its `?`.
    pub query: &'a str,
}

impl<'a> Address<'a> {
    /// None unless `text` starts with a scheme or a site's name.
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_scheme = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || it == '+');
        let (scheme, rest) =
            text.split_once("://").filter(|(it, _)| is_scheme(it)).unwrap_or(("", text));
        let split = |text: &'a str, at: &[char]| text.split_at(text.find(at).unwrap_or(text.len()));
        let (page, query) = split(split(rest, &['#']).0, &['?']);
        let (authority, path) = split(page, &['/', '\\']);
        let host = authority.rsplit('@').next()?;
        (!scheme.is_empty() || is_host(authority)).then_some(Self { scheme, host, path, query })
    }

    fn plainest(&self) -> String {
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().to_lowercase();
        let (host, path) = (decoded(self.host), decoded(self.path));
        let host = host.trim_end_matches(":80").trim_end_matches(":443").trim_end_matches('.');
        let mut parts = vec![host.trim_start_matches("www.")];
        for segment in path.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." => parts.truncate((parts.len() - 1).max(1)),
                name => parts.push(name),
            }
        }
        parts.join("/") + &decoded(self.query)
    }
}

/// Whether `text` is spelled like a site's name, with or without a port.
pub fn is_host(text: &str) -> bool {
    let name = text.split_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = name.map_or(text, |(name, _)| name);
    name.trim_matches('.').contains('.')
        && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '.' | '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(source: &str, cited: &str) -> bool {
        SourceName::all_in(cited).iter().any(|it| it.lies_under(SourceName::of(source).as_str()))
    }

    #[test]
    fn a_source_covers_its_spellings_and_pages_and_not_its_lookalikes() {
        let cases = [
            ("https://wiki.example/", "http://WIKI.example", true),
            ("wiki.example", "https://www.wiki.example./a?b#c", true),
            ("wiki.example", "https://me:word@docs.wiki.example:8/", true),
            ("wiki.example", "as the guide says (https://wiki.example/a).", true),
            ("bücher.example", "https://BÜCHER.example\\a", true),
            ("https://wiki.example/a b", "https://wiki.example:443/x/../%41%20b/c#d", true),
            ("wiki.example/a?id=3", "https://wiki.example/a?id=3&page=2", true),
            ("Vendor  Chat", "vendor chat", true),
            ("jira", "jira:OPS-7", true),
            ("wiki.example", "https://wiki.example.org", false),
            ("wiki.example", "https://mywiki.example", false),
            ("wiki.example", "https://a.example/wiki.example", false),
            ("wiki.example", "https://wiki.example@a.example/", false),
            ("wiki.example/a", "https://wiki.example/ab", false),
            ("wiki.example/a", "https://wiki.example/", false),
            ("wiki.example/a?id=3", "https://wiki.example/a?id=31", false),
            ("chat", "vendor chat", false),
            ("", "/a", false),
            ("wiki.example", "git+ssh://wiki.example/a", true),
            ("example", "https://wiki.example", false),
            ("build 1.2/a", "build 1.2/b/../a", false),
        ];
        for (source, cited, expected) in cases {
            assert_eq!(covers(source, cited), expected, "{source} and {cited}");
        }
    }
}
