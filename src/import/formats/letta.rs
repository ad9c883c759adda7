//! Letta's memory blocks: an Agent File, a list of blocks, or a MemFS folder.

use std::path::Path;

use super::{DOCUMENT_LIMIT_BYTES, notes};
use crate::{
    Result,
    import::{
        listing::Listing,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
    text::read_text,
};

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    if path.is_dir() || notes::is_markdown(path) {
        return notes::read(path, sink);
    }
    let text = read_text(path, DOCUMENT_LIMIT_BYTES)?;
    // The first Agent Files held one agent, with its blocks under `core_memory`.
    Listing::new(path, &text, &["blocks", "core_memory"])?.convert(sink, |it| Some(block(&it)))
}

fn block(fields: &Fields) -> Parsed {
    let label = fields.required("label")?;
    if fields.is_true("is_template") {
        return Err(Skip::LeftOut("the block is a template".to_owned()));
    }
    let value = fields.text("value")?.ok_or_else(|| Skip::LeftOut("the block is empty".into()))?;
    let scope = fields.owner()?;
    let is_personal = scope.is_none() && label == "human";
    Ok(Record {
        scope,
        scope_doubt: is_personal.then_some("a `human` block is about one person, and is global"),
        // The label says whom the text is about: `human` or `persona`, for instance.
        statement: format!("{label}: {value}"),
        id: Some(fields.text("id")?.unwrap_or(label)),
        ..Record::default()
    })
}
