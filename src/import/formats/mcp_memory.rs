//! The knowledge graph of the MCP reference memory server.

use std::{iter, path::Path};

use crate::{
    Result,
    import::{
        lines,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
};

/// An entity's name and type are copied into each of its observations.
const TITLE_LIMIT_BYTES: usize = 1024;

type Records = Box<dyn Iterator<Item = Record>>;

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    lines::read(path, sink, |sink, line, json| {
        match json.and_then(lines::fields).and_then(|fields| records(&fields)) {
            Ok(mut records) => records.try_for_each(|it| sink.take(path, line, Ok(it))),
            Err(skip) => sink.take(path, line, Err(skip)),
        }
    })
}

fn records(fields: &Fields) -> Parsed<Records> {
    match fields.required("type")?.to_lowercase().as_str() {
        "entity" => entity(fields),
        "relation" => {
            let [from, relation, to] = ["from", "relationType", "to"].map(|it| fields.required(it));
            Ok(Box::new(iter::once(Record::of_relation([from?, relation?, to?]))))
        }
        _ => Err(Skip::Bad("`type` is neither `entity` nor `relation`".to_owned())),
    }
}

/// An observation means nothing without its entity, so each is prefixed with the name.
fn entity(fields: &Fields) -> Parsed<Records> {
    let name = fields.required("name")?;
    let title = fields.text("entityType")?.map_or(name.clone(), |kind| format!("{name} ({kind})"));
    if title.len() > TITLE_LIMIT_BYTES {
        return Err(Skip::Bad(format!(
            "its name and type are over the limit of {TITLE_LIMIT_BYTES} bytes"
        )));
    }
    let observations = fields.texts("observations")?;
    let alone = observations.is_empty().then(|| title.clone());
    let statements = observations.into_iter().map(move |it| format!("{title}: {it}")).chain(alone);
    let record = move |statement| Record { statement, id: Some(name.clone()), ..Record::default() };
    Ok(Box::new(statements.map(record)))
}
