//! The knowledge graph of the MCP reference memory server.

use std::path::Path;

use crate::{
    Result,
    import::{
        lines,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
};

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    lines::read(path, sink, |sink, line, json| {
        match json.and_then(lines::fields).and_then(|fields| records(&fields)) {
            Ok(records) => records.into_iter().try_for_each(|it| sink.take(path, line, Ok(it))),
            Err(skip) => sink.take(path, line, Err(skip)),
        }
    })
}

fn records(fields: &Fields) -> Parsed<Vec<Record>> {
    match fields.required("type")?.to_lowercase().as_str() {
        "entity" => entity(fields),
        "relation" => {
            let [from, relation, to] = ["from", "relationType", "to"].map(|it| fields.required(it));
            Ok(vec![Record::of_relation([from?, relation?, to?])])
        }
        _ => Err(Skip::Bad("`type` is neither `entity` nor `relation`".to_owned())),
    }
}

/// An observation means nothing without its entity, so each is prefixed with the name.
fn entity(fields: &Fields) -> Parsed<Vec<Record>> {
    let name = fields.required("name")?;
    let title = fields.text("entityType")?.map_or(name.clone(), |kind| format!("{name} ({kind})"));
    let observations = fields.texts("observations")?;
    let mut statements: Vec<_> = observations.iter().map(|it| format!("{title}: {it}")).collect();
    if statements.is_empty() {
        statements.push(title);
    }
    let record = |statement| Record { statement, id: Some(name.clone()), ..Record::default() };
    Ok(statements.into_iter().map(record).collect())
}
