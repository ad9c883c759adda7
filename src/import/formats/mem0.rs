//! mem0: a listing from the library or the hosted service, the rows of its `history` table as JSON,
//! or the editor plugin's Markdown.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use ledger_format::{Level, Scope};

use super::{DOCUMENT_LIMIT_BYTES, read_markdown};
use crate::{
    Error, Result,
    import::{
        listing::Listing,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
    text::front_matter::{Markdown, is_fence},
};

/// Where the library's listing stops unless told otherwise.
const DEFAULT_LISTING_LENGTH: usize = 20;
const OWNER_UNKNOWN: &str = "mem0's history and relations do not say whose memory each is, so they have the scope user:unknown";
const SOME_HAVE_NO_OWNER: &str = "some memories name no owner, so they are global";

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    let text = read_markdown(path, DOCUMENT_LIMIT_BYTES)?;
    if text.trim().is_empty() || text.trim_start().starts_with(['{', '[']) {
        read_listing(
            &Listing::new(path, &text, &["results", "memories", "relations", "items"])?,
            sink,
        )
    } else {
        read_blocks(path, &text, sink)
    }
}

fn read_listing(listing: &Listing, sink: &mut dyn Sink) -> Result<()> {
    let mut changes_left: HashMap<String, usize> = HashMap::new();
    let (mut count, mut owners) = (0, HashSet::new());
    for fields in listing.records().flatten() {
        count += 1;
        if let Some(id) = history_of(&fields) {
            *changes_left.entry(id).or_default() += 1;
        } else if fields.get("relationship").is_none() {
            owners.extend(fields.owner().ok().flatten().map(|owner| owner.to_string()));
        }
    }
    if !listing.warn_of_more_pages(sink)
        && count == DEFAULT_LISTING_LENGTH
        && listing.of_last_page("count").is_none()
    {
        sink.warn(format!("mem0 lists {count} memories by default, so there may be more"));
    }
    // mem0 lists relations beside the memories of the owner that was asked for.
    let only_owner =
        owners.iter().next().filter(|_| owners.len() == 1).and_then(|it| it.parse().ok());
    listing.convert(sink, |fields| {
        if let Some(id) = history_of(&fields) {
            // Rows are in the order in which they were written. Only a memory's last one counts.
            let left = changes_left.entry(id.clone()).or_default();
            *left = left.saturating_sub(1);
            return (*left == 0).then(|| owned(last_change(&fields, id), &fields, None));
        }
        if fields.get("relationship").is_some() {
            return Some(owned(relation(&fields), &fields, only_owner.clone()));
        }
        Some(memory(&fields).map(|memory| {
            let is_odd = memory.scope.is_none() && !owners.is_empty();
            Record { scope_doubt: is_odd.then_some(SOME_HAVE_NO_OWNER), ..memory }
        }))
    })
}

/// For what mem0 keeps for all users together. It must not become global for want of an owner.
fn owned(record: Parsed, fields: &Fields, likely: Option<Scope>) -> Parsed {
    let owner = fields.owner()?.or(likely);
    let scope_doubt = owner.is_none().then_some(OWNER_UNKNOWN);
    let unknown = || Scope { level: Level::User, id: "unknown".into() };
    Ok(Record { scope: Some(owner.unwrap_or_else(unknown)), scope_doubt, ..record? })
}

fn history_of(fields: &Fields) -> Option<String> {
    fields.get("event").and(fields.text("memory_id").ok()?)
}

fn last_change(fields: &Fields, id: String) -> Parsed {
    if fields.is_true("is_deleted") || fields.required("event")?.eq_ignore_ascii_case("delete") {
        return Err(Skip::LeftOut("it was deleted in mem0".to_owned()));
    }
    Ok(Record { statement: fields.required("new_memory")?, id: Some(id), ..Record::default() })
}

fn relation(fields: &Fields) -> Parsed {
    let target = fields.required("destination").or_else(|_| fields.required("target"))?;
    Ok(Record::of_relation([fields.required("source")?, fields.required("relationship")?, target]))
}

fn memory(fields: &Fields) -> Parsed {
    Ok(Record {
        statement: fields.required("memory")?,
        id: fields.text("id")?,
        scope: fields.owner()?,
        // Metadata is the user's own, so a `confidence` there may be a word.
        confidence: fields
            .confidence()
            .ok()
            .flatten()
            .or(fields.nested("metadata").confidence().unwrap_or(None)),
        expires: fields.last_day("expiration_date")?,
        ..Record::default()
    })
}

fn read_blocks(path: &Path, text: &str, sink: &mut dyn Sink) -> Result<()> {
    let starts = block_starts(text);
    if starts.is_empty() {
        return Err(Error::input(
            "bad-import",
            format!(
                "`{}` is neither JSON nor Markdown with a `---` block for each memory",
                path.display()
            ),
            "check --format; nothing was imported",
        ));
    }
    let ends = starts.iter().skip(1).map(|(offset, _)| *offset).chain([text.len()]);
    for (&(start, line), end) in starts.iter().zip(ends) {
        sink.advance(end - start, text.len() as u64);
        let block = Markdown::split(&text[start..end]);
        let mut fields = Fields(block.fields());
        fields.0.insert("memory".to_owned(), block.body.into());
        let unclosed = || Skip::Bad("the block has no closing `---`".to_owned());
        sink.take(
            path,
            line,
            block.front_matter.ok_or_else(unclosed).and_then(|_| memory(&fields)),
        )?;
    }
    Ok(())
}

/// The offset and line of each opening `---`. A memory may hold a rule of its own, so an opening
/// one is known by the field that follows it.
fn block_starts(text: &str) -> Vec<(usize, usize)> {
    let (mut starts, mut offset, mut is_open) = (Vec::new(), 0, false);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if is_fence(line) {
            is_open = !is_open && is_export_field(text[offset + line.len()..].trim_start());
            starts.extend(is_open.then_some((offset, number)));
        }
        offset += line.len();
    }
    starts
}

fn is_export_field(text: &str) -> bool {
    let names = ["id", "created_at", "type", "confidence", "branch", "files", "categories"];
    names.iter().any(|name| text.strip_prefix(name).is_some_and(|rest| rest.starts_with(':')))
}
