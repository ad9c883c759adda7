//! What every page shares: the style, the script modules, and the safe way to put text in.
//!
//! The scripts are ES modules that set text only as text and use no inline style or handler, so they
//! run under a strict content security policy, whether served one by one or joined by [`Page`].

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::Hash;

use crate::text::printable_lines;

/// Colours, type, cards, chips and lists.
pub(crate) const BASE_STYLE: &str = include_str!("base.css");
/// The shared modules, by file name. Each imports only those before it.
pub(crate) const MODULES: [(&str, &str); 3] = [
    ("format.js", include_str!("format.js")),
    ("dom.js", include_str!("dom.js")),
    ("list.js", include_str!("list.js")),
];

/// A page in one file, which may load nothing and run only its own script.
pub(crate) struct Page<'a> {
    pub title: &'a str,
    /// Follows [`BASE_STYLE`].
    pub style: &'a str,
    /// Markup, in which all outside text has been through [`escape`].
    pub body: &'a str,
    /// Modules that follow [`MODULES`], each after those that it imports. They share one scope.
    pub modules: &'a [&'a str],
}

impl Page<'_> {
    pub fn render(&self) -> String {
        // A browser folds CRLF before it hashes, and a Windows checkout has CRLF.
        let style = [BASE_STYLE, self.style].concat().replace("\r\n", "\n");
        let (script, script_source) = if self.modules.is_empty() {
            (String::new(), "'none'".to_owned())
        } else {
            let script = join(MODULES.iter().map(|(_, source)| source).chain(self.modules));
            (format!("<script type=\"module\">{script}</script>\n"), allow(&script))
        };
        let policy = format!(
            "default-src 'none'; style-src {}; script-src {script_source}; base-uri 'none'; \
             form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
            allow(&style)
        );
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <meta name=\"referrer\" content=\"no-referrer\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<style>{style}</style>\n</head>\n<body>\n{}{script}</body>\n</html>\n",
            escape(self.title),
            self.body
        )
    }
}

/// One module from many. An import takes one line and renames nothing, so it can be left out.
fn join<'a>(modules: impl Iterator<Item = &'a &'a str>) -> String {
    let lines = modules.flat_map(|source| source.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

fn allow(source: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Hash::of(&[source.as_bytes()]).0))
}

/// Untrusted text as [`readable`] markup, for an element or a quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
    entities.iter().fold(readable(text), |text, (plain, entity)| text.replace(plain, entity))
}

/// Untrusted text with its hidden characters spelled out, but for a joiner or direction mark that
/// stands alone after a letter or emoji outside ASCII: Persian, Hebrew and joined emoji need those.
pub(crate) fn readable(text: &str) -> String {
    let is_mark = |it: char| matches!(it, '\u{61c}' | '\u{200c}'..='\u{200f}');
    let mut shown = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_mark) {
        let plain = piece.trim_end_matches(is_mark);
        shown += &printable_lines(plain);
        let mark = &piece[plain.len()..];
        if !plain.is_empty() && shown.ends_with(|last: char| !last.is_ascii()) {
            shown += mark;
        } else {
            shown += &printable_lines(mark);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joiners_stay_only_where_a_script_needs_them() {
        for text in ["می\u{200c}خواهم", "👩\u{200d}💻", "❤\u{fe0f}\u{200d}🔥", "שלום\u{200f} npm"]
        {
            assert_eq!(readable(text), text);
        }
        assert_eq!(readable("ig\u{200d}nore"), r"ig\u{200d}nore");
        assert_eq!(readable("é\u{200d}\u{200c}\u{202e}"), "é\u{200d}\\u{200c}\\u{202e}");
        assert_eq!(escape("<a href=\"&\">"), "&lt;a href=&quot;&amp;&quot;&gt;");
    }
}
