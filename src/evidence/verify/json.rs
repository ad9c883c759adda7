//! The `json_path` locator.

use std::{io::Read, path::Path};

use serde_json::{Deserializer, Value};
use serde_json_path::JsonPath;

use super::checker::{Miss, SPAN_LIMIT_BYTES, Wanted};
use crate::evidence::sources::{Unread, open_text};

/// The text of a value that `query` selects and that holds what is wanted.
pub(super) fn find(file: &Path, query: &str, wanted: &Wanted) -> Result<Vec<u8>, Miss> {
    let document = read(file)?;
    let rooted = match query.chars().next() {
        Some('$') => query.to_owned(),
        Some('.' | '[') => format!("${query}"),
        _ => format!("$.{query}"),
    };
    let query = JsonPath::parse(&rooted)
        .map_err(|_| Unread::Because("its path is not RFC 9535 JSONPath".into()))?;
    let mut outcome = Err(Miss::Wrong("the path selects nothing".into()));
    for found in query.query_located(&document) {
        let (value, key) = (found.node(), found.location().last().and_then(|last| last.as_name()));
        let compact = value.to_string();
        let plain = value.as_str().unwrap_or(&compact);
        outcome = wanted.in_any([plain, &compact], "").or_else(|miss| {
            // A quote from the file has the file's spacing and escapes, and perhaps the key in front.
            let quote = respell(wanted.quote.as_deref().unwrap_or_default());
            let member = key.map(|key| format!("{}:{compact}", Value::from(key)));
            let with_key = member.filter(|_| {
                key.is_some_and(|key| quote.starts_with(&format!("{}:", Value::from(key))))
            });
            if quote.is_empty() {
                Err(miss)
            } else {
                wanted.respelled(quote).in_any([with_key.unwrap_or(compact.clone())], "")
            }
        });
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// The file's value or, for JSON Lines, an array of its values.
fn read(file: &Path) -> Result<Value, Miss> {
    let mut bytes = Vec::new();
    open_text(file)?
        .take(SPAN_LIMIT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Unread::from)?;
    if bytes.len() > SPAN_LIMIT_BYTES {
        return Err(Unread::Because(format!(
            "JSON is queried in files of up to {SPAN_LIMIT_BYTES} bytes"
        ))
        .into());
    }
    let values: Result<Vec<Value>, _> = Deserializer::from_slice(&bytes).into_iter().collect();
    let mut values = values
        .map_err(|cause| Miss::Wrong(format!("the file is not JSON, at line {}", cause.line())))?;
    Ok(if values.len() == 1 { values.swap_remove(0) } else { values.into() })
}

/// A piece of JSON as compact JSON would have it.
fn respell(quote: &str) -> String {
    let quote = quote.trim().trim_end_matches(',');
    if let Ok(value) = serde_json::from_str::<Value>(quote) {
        return value.to_string();
    }
    if let Ok(members) = serde_json::from_str::<Value>(&format!("{{{quote}}}")) {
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
