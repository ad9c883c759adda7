//! Our own format: a statement and its source on each line, with the options of `remember`.

use std::{collections::BTreeSet, path::Path};

use ledger_format::Quality;

use crate::{
    Error, Result,
    beliefs::{Citation, MAX_CITATIONS},
    import::{
        lines,
        record::{Fields, Parsed, Record, Sink, Skip, is_same_name},
    },
    time,
};

const FIELDS: &[&str] = &[
    "statement",
    "source",
    "evidence",
    "scope",
    "sensitivity",
    "subject",
    "relation",
    "object",
    "confidence",
    "expires",
];
const UNKNOWN_FIELDS_SHOWN: usize = 10;

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    let mut unknown = BTreeSet::new();
    lines::read(path, sink, |sink, line, json| {
        let fields = json.and_then(lines::fields);
        // A misspelt `sensitivity` or `expires` must not pass in silence.
        for name in fields.iter().flat_map(|fields| fields.0.keys()) {
            let is_known = FIELDS.iter().any(|known| is_same_name(known, name));
            if !is_known && unknown.len() < UNKNOWN_FIELDS_SHOWN && unknown.insert(name.clone()) {
                sink.warn(format!(
                    "the field {name:?}, first seen on line {line}, is not imported"
                ));
            }
        }
        sink.take(path, line, fields.and_then(|fields| record(&fields)))
    })
}

fn record(fields: &Fields) -> Parsed {
    let predicate =
        match (fields.text("subject")?, fields.text("relation")?, fields.text("object")?) {
            (Some(subject), Some(relation), Some(object)) => Some([subject, relation, object]),
            (None, None, None) => None,
            _ => {
                return Err(Skip::Bad(
                    "give all of `subject`, `relation` and `object`, or none".into(),
                ));
            }
        };
    let expires = fields.text("expires")?.map(|text| time::parse_expiry(&text)).transpose();
    let source = fields.text("source")?.map(|it| Citation::new(Quality::ExternalDocument, it));
    let evidence = fields.texts("evidence")?;
    if evidence.len() > MAX_CITATIONS {
        return Err(Skip::Bad(format!("`evidence` is over the limit of {MAX_CITATIONS} items")));
    }
    let evidence: Result<Vec<_>> = evidence.iter().map(|it| it.parse()).collect();
    let evidence = evidence.map_err(|error| bad("evidence", &error))?;
    Ok(Record {
        statement: fields.required("statement")?,
        id: None,
        evidence: source.into_iter().chain(evidence).collect(),
        predicate,
        scope: fields.parsed("scope")?,
        scope_doubt: None,
        sensitivity: fields.parsed("sensitivity")?,
        confidence: fields.confidence()?,
        expires: expires.map_err(|error| bad("expires", &error))?,
    })
}

fn bad(field: &str, error: &Error) -> Skip {
    Skip::Bad(format!("`{field}`: {error}; {}", error.hint()))
}
