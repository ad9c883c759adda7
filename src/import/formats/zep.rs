//! The edges of a Zep or Graphiti graph. Its nodes, if the file has them, name the two ends.

use std::{collections::HashMap, path::Path};

use super::DOCUMENT_LIMIT_BYTES;
use crate::{
    Result,
    import::{
        listing::Listing,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
    text::read_text,
    time,
};

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    let text = read_text(path, DOCUMENT_LIMIT_BYTES)?;
    let listing = Listing::new(path, &text, &["edges", "facts", "nodes", "items"])?;
    listing.warn_of_more_pages(sink);
    let names: HashMap<_, _> = listing.records().filter_map(|it| node(&it.ok()?)).collect();
    listing.convert(sink, |fields| node(&fields).is_none().then(|| edge(&fields, &names)))
}

fn node(fields: &Fields) -> Option<(String, String)> {
    let is_edge = fields.get("fact").or(fields.get("source_node_uuid")).is_some();
    (!is_edge).then(|| fields.required("uuid").ok().zip(fields.required("name").ok()))?
}

fn edge(fields: &Fields, names: &HashMap<String, String>) -> Parsed {
    let statement = fields.required("fact")?;
    if fields.get("expired_at").is_some() {
        return Err(Skip::LeftOut("the graph has retired it (`expired_at`)".to_owned()));
    }
    if let Some(start) =
        fields.time("valid_at").unwrap_or(None).filter(|start| *start > time::now())
    {
        return Err(Skip::LeftOut(format!("it does not hold until {}", time::format(start))));
    }
    let scope = fields.owner()?;
    let end = |field| names.get(&fields.required(field).ok()?).cloned();
    let predicate = || {
        Some([end("source_node_uuid")?, fields.required("name").ok()?, end("target_node_uuid")?])
    };
    Ok(Record {
        statement,
        id: fields.text("uuid")?,
        scope_doubt: scope
            .is_none()
            .then_some("some facts do not say whose graph they are from, so they are global"),
        scope,
        predicate: predicate(),
        expires: fields.time("invalid_at")?,
        ..Record::default()
    })
}
