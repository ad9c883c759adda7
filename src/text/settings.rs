//! Files that other programs take their settings from, as one kind of tree.

use jsonc_parser::{cst::CstRootNode, errors::ParseErrorKind};
use serde_json::Value;

/// A tree can take several hundred times the memory of its text.
pub(crate) const MAX_SETTINGS_BYTES: usize = 512 << 10;

/// Why text gave no tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unparsed {
    /// Its own program cannot read it either.
    Broken,
    /// Over [`MAX_SETTINGS_BYTES`].
    TooLong,
    /// It may be sound, but is nested deeper or has more parts than the parser takes.
    TooComplex,
}

/// JSON, with comments and whatever else some client allows.
pub(crate) fn from_json(text: &str) -> Result<Value, Unparsed> {
    match CstRootNode::parse(bounded(text)?, &Default::default()) {
        Ok(tree) => Ok(tree.to_serde_value().unwrap_or_default()),
        Err(cause) if matches!(cause.kind(), ParseErrorKind::NestingDepthExceeded) => {
            Err(Unparsed::TooComplex)
        }
        Err(_) => Err(Unparsed::Broken),
    }
}

pub(crate) fn from_toml(text: &str) -> Result<Value, Unparsed> {
    toml::from_str(bounded(text)?).map_err(|cause| {
        // Its errors have no kinds.
        if cause.message().contains("recursion") { Unparsed::TooComplex } else { Unparsed::Broken }
    })
}

/// The fields of a YAML mapping, read as loosely as front matter is.
pub(crate) fn from_yaml(text: &str) -> Result<Value, Unparsed> {
    super::front_matter::all_fields(bounded(text)?).map(Value::from).ok_or(Unparsed::TooComplex)
}

fn bounded(text: &str) -> Result<&str, Unparsed> {
    if text.len() > MAX_SETTINGS_BYTES { Err(Unparsed::TooLong) } else { Ok(text) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Unparsed::*, *};

    #[test]
    fn the_last_byte_within_the_limit_is_read() {
        let readers: [fn(&str) -> _; 3] = [from_json, from_toml, from_yaml];
        let texts = [("{\"a\": 1}", "//"), ("a = 1", "#"), ("a: 1", "#")];
        for (read, (text, comment)) in readers.into_iter().zip(texts) {
            let padding = "x".repeat(MAX_SETTINGS_BYTES - text.len() - comment.len() - 1);
            assert_eq!(read(&format!("{comment}{padding}\n{text}")), Ok(json!({"a": 1})));
            assert_eq!(read(&format!("{comment}{padding}x\n{text}")), Err(TooLong));
        }
    }

    #[test]
    fn a_yaml_comment_ends_at_a_lone_carriage_return() {
        assert_eq!(from_yaml("# Note\rread: a\r"), Ok(json!({"read": "a"})));
    }

    #[test]
    fn text_past_a_parsers_limit_is_told_from_broken_text() {
        let deep = "[".repeat(100) + &"]".repeat(100);
        assert_eq!(from_json("{\"a\": ["), Err(Broken));
        assert_eq!(from_toml("recursion = ["), Err(Broken));
        assert_eq!(from_toml(&format!("a = {deep}")), Err(TooComplex));
        assert_eq!(from_toml(&("a.".repeat(100) + "a = 1")), Err(TooComplex));
        assert_eq!(from_yaml("a: *.md\nread: b"), Ok(json!({"a": "*.md", "read": "b"})));
        for yaml in [
            format!("read: [b, {deep}]"),
            format!("read: {}", "[".repeat(1_000)),
            format!("a: *.md\nread: [b, {deep}]"),
            format!("a: &a {}\nread: [{}]", "x".repeat(1000), "*a,".repeat(50)),
            "a: *.md\n".repeat(256) + "read: b",
        ] {
            assert_eq!(from_yaml(&yaml), Err(TooComplex), "{yaml:.40}");
        }
    }
}
