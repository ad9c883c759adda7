//! The YAML front matter of a Markdown file, and the body below it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::{Error, ExternalMessageSource, granit_parser::ErrorKind};

/// The parser may hold every token of a line before it counts any.
const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 250_000;
/// How many times its own size a text may become once its aliases are expanded.
const ALIAS_GROWTH: usize = 8;
/// Of text that is not YAML as a whole, only so many fields are tried one by one.
const MAX_LOOSE_FIELDS: usize = 256;

/// A Markdown file, split at the end of its front matter. Nothing is parsed until asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Markdown<'a> {
    /// The text between the two `---` lines. `None` if there is none, or it is never closed.
    pub front_matter: Option<&'a str>,
    /// The rest of the file: always a suffix of the text that was split.
    pub body: &'a str,
    /// The line on which the body starts, counted from 1.
    pub body_line: usize,
}

impl<'a> Markdown<'a> {
    pub fn split(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut lines = text.split_inclusive('\n');
        if let Some(opening) = lines.next().filter(|line| is_fence(line)) {
            let mut end = opening.len();
            for (count, line) in lines.enumerate() {
                if is_fence(line) {
                    return Self {
                        front_matter: Some(&text[opening.len()..end]),
                        body: &text[end + line.len()..],
                        body_line: count + 3,
                    };
                }
                end += line.len();
            }
        }
        Self { front_matter: None, body: text, body_line: 1 }
    }

    /// The front matter as strict YAML; absent front matter reads as an empty mapping.
    /// The error is one line, and counts lines from the top of the file.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        from_mapping(self.front_matter.unwrap_or_default()).map_err(|cause| cause.to_string())
    }

    /// Every field that can be read, even where the whole is not YAML. People write `globs: *.ts`
    /// and `description: Use when: ...`, and several clients take such a value as it stands.
    pub fn fields(&self) -> Map<String, Value> {
        read_fields(self.front_matter.unwrap_or_default()).0
    }
}

/// Whether `line` opens or closes front matter.
pub(crate) fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// As [`Markdown::fields`], but `None` if a limit may have hidden any.
pub(super) fn all_fields(yaml: &str) -> Option<Map<String, Value>> {
    let (fields, is_cut) = read_fields(yaml);
    (!is_cut).then_some(fields)
}

/// The fields, and whether a limit was met.
fn read_fields(yaml: &str) -> (Map<String, Value>, bool) {
    let mut is_cut = match from_mapping(yaml) {
        Ok(fields) => return (fields, false),
        Err(cause) => is_limit(&cause),
    };
    let mut entries = entries(yaml);
    is_cut |= entries.len() > MAX_LOOSE_FIELDS;
    entries.truncate(MAX_LOOSE_FIELDS);
    let fields = entries.iter().flat_map(|entry| {
        from_yaml(entry).unwrap_or_else(|cause| {
            is_cut |= is_limit(&cause);
            bare_field(entry)
        })
    });
    (fields.collect(), is_cut)
}

fn is_limit(cause: &Error) -> bool {
    match cause {
        Error::AliasError { error, .. } => is_limit(error),
        Error::ExternalMessage { source, .. } => matches!(&**source,
            ExternalMessageSource::Parser(scan) if matches!(scan.kind(),
                ErrorKind::RecursionLimitExceeded | ErrorKind::TooManyComments)),
        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasExpansionLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => true,
        _ => false,
    }
}

fn from_mapping<T: DeserializeOwned>(yaml: &str) -> Result<T, Box<Error>> {
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    // In YAML a lone CR ends a comment too.
    let has_content = yaml.split(['\n', '\r']).any(is_content);
    from_yaml(&format!("\n{}", if has_content { yaml } else { "{}" }))
}

fn from_yaml<T: DeserializeOwned>(yaml: &str) -> Result<T, Box<Error>> {
    if yaml.len() > MAX_BYTES {
        let message = format!("it is over the limit of {MAX_BYTES} bytes for YAML");
        return Err(Box::new(serde::de::Error::custom(message)));
    }
    // In proportion to the text, because `fields` may parse many small pieces of one file.
    let expanded = ALIAS_GROWTH * (yaml.len() + 1);
    let budget = serde_saphyr::budget! {
        max_depth: MAX_DEPTH,
        max_nodes: expanded.min(MAX_NODES),
        max_total_scalar_bytes: expanded,
    };
    // In YAML 1.1 a skill named `no` would be the value false.
    let options =
        serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: budget };
    serde_saphyr::from_str_with_options(yaml, options).map_err(Box::new)
}

/// Each top-level key, with the lines that continue it, up to the first past the limit.
fn entries(yaml: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in yaml.split_inclusive('\n') {
        let starts_entry = line.starts_with(char::is_alphanumeric) && line.contains(':');
        let is_full = entries.len() > MAX_LOOSE_FIELDS;
        match entries.last_mut() {
            Some(_) if starts_entry && is_full => break,
            Some(entry) if !starts_entry => entry.push_str(line),
            _ => entries.push(line.to_owned()),
        }
    }
    entries
}

fn bare_field(entry: &str) -> Map<String, Value> {
    let field = entry.split_once(':').map(|(key, value)| {
        let lines: Vec<_> = value.lines().map(str::trim).collect();
        (key.trim().to_owned(), Value::from(lines.join(" ").trim()))
    });
    field.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let file =
            Markdown::split("\u{feff}--- \r\nname: no\r\nabout: >\r\n  a\r\n  b\r\n---\r\nText");
        assert_eq!(file.parse::<Value>().unwrap(), json!({"name": "no", "about": "a b\n"}));
        assert_eq!((file.body, file.body_line), ("Text", 7));
    }

    #[test]
    fn missing_unclosed_and_empty_front_matter_hold_no_fields() {
        for (text, body) in
            [("Text", "Text"), ("---\na: b\n", "---\na: b\n"), ("---\n# note\n---", ""), ("", "")]
        {
            let file = Markdown::split(text);
            assert_eq!((file.parse::<Value>().unwrap(), file.body), (json!({}), body));
        }
    }

    #[test]
    fn an_alias_may_repeat_a_value_but_not_multiply_it() {
        let parse = |yaml: &str| Markdown::split(&format!("---\n{yaml}\n---")).parse::<Value>();
        assert_eq!(parse("a: &a [x]\nb: *a").unwrap(), json!({"a": ["x"], "b": ["x"]}));
        let long = format!("a: &a {}\nb: [{}]", "x".repeat(1000), "*a,".repeat(50));
        assert!(parse(&long).is_err());
    }

    #[test]
    fn long_yaml_is_not_parsed_but_its_short_fields_are_read() {
        let text = format!("---\nb: [{}]\na: true\n---", "[],".repeat(MAX_BYTES));
        let file = Markdown::split(&text);
        assert!(file.parse::<Value>().unwrap_err().contains("1048576 bytes"));
        assert_eq!(file.fields()["a"], true);
    }

    #[test]
    fn broken_yaml_names_its_line_and_keeps_what_can_be_read() {
        let file = Markdown::split(
            "---\nalwaysApply: true\nglobs: *.ts,*.tsx\nabout: Use when: a\n  b\npaths:\n- x\n---\n",
        );
        assert!(file.parse::<Value>().unwrap_err().contains("line 3"));
        assert_eq!(
            Value::from(file.fields()),
            json!({"alwaysApply": true, "globs": "*.ts,*.tsx", "about": "Use when: a b", "paths": ["x"]})
        );
    }
}
