//! The `json_path` locator.

use std::{collections::HashMap, path::Path, ptr};

use serde_json::{Deserializer, Value};
use serde_json_path::JsonPath;

use super::span::{Miss, SPAN_LIMIT_BYTES, Wanted};
use crate::{
    tasks::sources::{Unread, read_whole},
    text::json::{self, MAX_VALUES, Quotes, check_count},
};

const QUERY_LIMIT_BYTES: usize = 1024;
/// The parser backtracks, so its time is exponential in this.
const NESTING_LIMIT: usize = 6;
/// The most that a query could have to look at, counting a part again each time that it is reached.
const WORK_LIMIT_BYTES: usize = 512 << 20;
/// What looking at a value costs beside its text.
const VALUE_BYTES: usize = 32;

/// A file's value or, for JSON Lines, an array of its values.
pub(super) struct Json {
    root: Value,
    bytes: usize,
    values: usize,
    depth: usize,
}

impl Json {
    pub fn read(file: &Path) -> Result<Self, Miss> {
        let text = read_whole(file, SPAN_LIMIT_BYTES as u64, "JSON is queried")?;
        check_count(&text).map_err(Unread::from)?;
        let values = Deserializer::from_slice(&text).into_iter().take(MAX_VALUES + 1);
        let mut values: Vec<Value> = values.collect::<Result<_, _>>().map_err(|cause| {
            Miss::Wrong(format!("the file is not JSON, at line {}", cause.line()))
        })?;
        if values.len() > MAX_VALUES {
            return Err(Unread::Because(format!("it has over {MAX_VALUES} JSON values")).into());
        }
        let root = if values.len() == 1 { values.swap_remove(0) } else { values.into() };
        let (mut values, mut depth) = (0, 1);
        visit(&root, None, 1, &mut |_, _, level| (values, depth) = (values + 1, depth.max(level)));
        Ok(Self { root, bytes: text.len(), values, depth })
    }

    /// The text of a value that `query` selects and that holds what is wanted.
    pub fn find(&self, query: &str, wanted: &Wanted) -> Result<Vec<u8>, Miss> {
        let rooted = match query.chars().next() {
            Some('$') => query.to_owned(),
            Some('.' | '[') => format!("${query}"),
            _ => format!("$.{query}"),
        };
        self.check_work(&rooted).map_err(Unread::Because)?;
        let query = JsonPath::parse(&rooted)
            .map_err(|_| Unread::Because("its path is not RFC 9535 JSONPath".into()))?;
        // A quote from the file has the file's spacing and escapes, and perhaps the key in front.
        let quote = respell(wanted.quote.as_deref().unwrap_or_default());
        let keys = self.keys_that_start(&quote);
        let respelled = (!quote.is_empty()).then(|| wanted.respelled(quote));
        let mut outcome = Err(Miss::Wrong("the path selects nothing".into()));
        for value in query.query(&self.root) {
            let compact = value.to_string();
            let plain = value.as_str().unwrap_or(&compact);
            outcome = wanted.in_any([plain, &compact], "").or_else(|miss| {
                let key = keys.get(&ptr::from_ref(value)).map_or("", String::as_str);
                respelled.as_ref().ok_or(miss)?.in_any([format!("{key}{compact}")], "")
            });
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// A query cannot be stopped once it runs, so its worst case is worked out from its text.
    fn check_work(&self, query: &str) -> Result<(), String> {
        if query.len() > QUERY_LIMIT_BYTES {
            return Err(format!("its path is over {QUERY_LIMIT_BYTES} bytes"));
        }
        let mut quotes = Quotes::default();
        let syntax = query.bytes().filter(|&byte| quotes.is_outside(byte));
        let syntax: Vec<u8> = syntax.filter(|byte| !byte.is_ascii_whitespace()).collect();
        let (mut work, mut nesting) = (self.bytes + VALUE_BYTES * self.values, 0_usize);
        for at in 1..syntax.len() {
            match &syntax[at..] {
                [b'.', b'.', ..] => work = work.saturating_mul(self.depth),
                [b',', ..] => work = work.saturating_mul(2),
                [b'$', ..] => work = work.saturating_mul(self.values),
                [b'[' | b'(', ..] => nesting += 1,
                [b']' | b')', ..] => nesting = nesting.saturating_sub(1),
                // The library compiles the expression again for every value.
                rest if rest.starts_with(b"match(") || rest.starts_with(b"search(") => {
                    return Err("its path has a regular expression, which is not run".into());
                }
                _ => {}
            }
            if nesting > NESTING_LIMIT {
                return Err(format!("its path nests more than {NESTING_LIMIT} brackets"));
            }
        }
        if work > WORK_LIMIT_BYTES {
            return Err("its path could take too much work on a file of this size".into());
        }
        Ok(())
    }

    /// The members whose `"key":` stands at the start of `quote`, each with that text.
    fn keys_that_start(&self, quote: &str) -> HashMap<*const Value, String> {
        let mut keys = HashMap::new();
        if quote.starts_with('"') {
            visit(&self.root, None, 1, &mut |value, key, _| {
                let key = key.map(|key| format!("{}:", Value::from(key)));
                let key = key.filter(|key| quote.starts_with(key));
                keys.extend(key.map(|key| (ptr::from_ref(value), key)));
            });
        }
        keys
    }
}

/// Calls `each` with every value, its key and its level. The parser has bounded the depth.
fn visit(
    value: &Value,
    key: Option<&str>,
    level: usize,
    each: &mut impl FnMut(&Value, Option<&str>, usize),
) {
    each(value, key, level);
    for item in value.as_array().into_iter().flatten() {
        visit(item, None, level + 1, each);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        visit(member, Some(key), level + 1, each);
    }
}

/// A piece of JSON as compact JSON would have it.
fn respell(quote: &str) -> String {
    let quote = quote.trim().trim_end_matches(',');

    if let Ok(value) = json::parse::<Value>(quote) {
        return value.to_string();
    }
    if let Ok(members) = json::parse::<Value>(&format!("{{{quote}}}")) {
        let object = members.to_string();
        return object[1..object.len() - 1].into();
    }
    // Cut off in the middle: drop the spacing outside strings. Plain words are left as they are.
    let (mut in_string, mut escaped) = (!quote.starts_with(['{', '[', '"']), false);
    let kept = quote.chars().filter(|&character| {
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        in_string || !character.is_whitespace()
    });
    kept.collect()
}
