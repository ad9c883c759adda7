//! Quotes: cutting them to the limit, comparing them, and hashing what they cite.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

pub(super) use crate::text::shorten::{head, shorten};

/// `sha256:HEX` of `bytes`.
pub(super) fn hash_text(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

/// The digest that `sha256:HEX` spells.
pub(super) fn parse_hash(text: &str) -> Option<[u8; 32]> {
    hex::decode(text.strip_prefix("sha256:")?).ok()?.try_into().ok()
}

/// CRLF as LF, the one difference that a quote may have from its source.
pub(super) fn fold(text: &str) -> Cow<'_, str> {
    if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// At most `limit_chars` characters of `text`: its start if that shows the byte at `focus` and what
/// follows it, and otherwise a part around that byte.
pub(super) fn around(text: &str, focus: usize, limit_chars: usize) -> &str {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    let focus = starts.partition_point(|&start| start < focus);
    let first = focus.saturating_sub(limit_chars / 2).min(starts.len().saturating_sub(limit_chars));
    head(&text[starts.get(first).copied().unwrap_or(0)..], limit_chars).trim()
}

/// Whether `text` repeats more than `limit_chars` characters of `source` in a row, spacing aside.
pub(super) fn copies(text: &str, source: &str, limit_chars: usize) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    if head(text, limit_chars) == text {
        return false;
    }
    let (squeezed, squeezed_source) = (squeeze(text), squeeze(source));
    [(text, source), (&squeezed, &squeezed_source)].into_iter().any(|(text, source)| {
        let bounds: Vec<usize> =
            text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        bounds
            .windows(limit_chars + 2)
            .any(|run| source.contains(&text[run[0]..run[limit_chars + 1]]))
    })
}

/// `1 line`, `2 lines`.
pub(super) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_keeps_its_focus_in_view() {
        let text = "ééééééééééKEYéééééééééé";
        assert_eq!(around(text, 20, 8), "ééééKEYé");
        assert_eq!(around(text, 0, 3), "ééé");
        assert_eq!(around("short KEY", 6, 40), "short KEY");
        assert_eq!(around("", 0, 40), "");
    }

    #[test]
    fn copying_starts_one_character_past_the_limit() {
        assert!(!copies("<bcde>", "abcdefg", 4));
        assert!(copies("<bcdef>", "abcdefg", 4));
        assert!(copies("a b c", "a\n  b\n  c", 4));
    }
}
