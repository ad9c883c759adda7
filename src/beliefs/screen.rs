//! The one screening of text that comes in, whether from a caller, an import, a task or another copy.

use std::collections::BTreeSet;

use ledger_format::{Body, Record, Source};
use serde_json::Value;

use crate::text::{credentials, signals};

/// The ids of the strong poisoning signals and the credentials in `texts`, each once and in order.
pub(crate) fn screen(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut strong = BTreeSet::new();
    let mut look_at = |text: &str| {
        let found = signals::detect(text).into_iter().filter(|it| it.strong);
        strong.extend(found.map(|it| it.id.to_owned()).chain(credentials::detect(text)));
    };
    for text in texts {
        look_at(text.as_ref());
        escaped_strings(text.as_ref()).iter().for_each(|string| look_at(string));
    }
    strong.into_iter().collect()
}

/// If `text` is JSON with escapes, such as an application's metadata, its strings as a program will read them.
pub(super) fn escaped_strings(text: &str) -> Vec<String> {
    let json = Some(text).filter(|text| text.starts_with(['{', '[']) && text.contains('\\'));
    let mut unread = Vec::from_iter(json.and_then(|json| serde_json::from_str(json).ok()));
    let mut strings = Vec::new();
    while let Some(value) = unread.pop() {
        match value {
            Value::String(string) => strings.push(string),
            Value::Array(items) => unread.extend(items),
            Value::Object(fields) => {
                unread.extend(fields.into_iter().flat_map(|(name, it)| [name.into(), it]))
            }
            _ => {}
        }
    }
    strings
}

/// All that the signer of a claim or of evidence was free to write: every piece of its content,
/// even one that no field points to, and the names in its body.
pub(super) fn free_text(record: &Record) -> Vec<String> {
    let names = match record.body() {
        Some(Body::Claim(claim)) => {
            let parts = claim.predicate.iter().flat_map(|it| [it.subject, it.relation, it.object]);
            // A reader meets the parts side by side.
            let predicate =
                parts.filter_map(|slot| record.text(slot)).collect::<Vec<_>>().join(" ");
            vec![
                Some(predicate),
                Some(claim.scope.id.clone()),
                claim.session.clone(),
                record.extras().repo.clone(),
            ]
        }
        Some(Body::Evidence(evidence)) => {
            let path = if let Source::File(path) = &evidence.source { Some(path) } else { None };
            vec![path.cloned(), evidence.group.clone()]
        }
        _ => Vec::new(),
    };
    let pieces = record.content().iter().flatten().map(|piece| piece.text.clone());
    pieces.chain(names.into_iter().flatten()).filter(|text| !text.is_empty()).collect()
}
