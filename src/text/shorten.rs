//! Cuts text to a number of characters.

/// The first `limit_chars` characters.
pub(crate) fn head(text: &str, limit_chars: usize) -> &str {
    text.char_indices().nth(limit_chars).map_or(text, |(end, _)| &text[..end])
}

/// At most `limit_chars` characters, the last an ellipsis if any were dropped. Not for quotes.
pub(crate) fn shorten(text: &str, limit_chars: usize) -> String {
    if head(text, limit_chars) == text {
        return text.into();
    }
    format!("{}…", head(text, limit_chars.saturating_sub(1)))
}
