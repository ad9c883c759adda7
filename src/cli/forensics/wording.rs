//! The phrases and tables that several of these commands print.

use crate::{Effect, Entry, FileLabel, Standing, cli::output::table, forensics::local_time, time};

/// A table pads every row to its longest, so one long text must not set the width of thousands.
const MAX_CELL_CHARACTERS: usize = 240;

/// Text for a table. `why` and `--json` give all of it.
fn clipped(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_CELL_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

/// A belief's statement for a table.
pub(super) fn statement_cell(standing: &Standing) -> String {
    clipped(statement(standing.statement.as_deref()))
}

pub(super) fn statement(text: Option<&str>) -> String {
    text.unwrap_or("(erased or withheld)").to_owned()
}

/// `served`, or the reason that it is not.
pub(super) fn verdict(standing: &Standing) -> String {
    standing.reason.map_or("served".to_owned(), |reason| format!("withheld: {reason}"))
}

/// An RFC 3339 stamp on the local clock.
pub(super) fn local(stamp: &str) -> String {
    time::parse_date(stamp).map_or_else(|| stamp.to_owned(), local_time)
}

pub(super) fn kind(entry: &Entry) -> &'static str {
    entry.kind.map_or("?", |kind| kind.as_str())
}

/// The summary, marked if the event has no effect.
pub(super) fn summary(entry: &Entry) -> String {
    match (entry.effect, entry.rule) {
        (Effect::Void, Some(rule)) => format!("[void: {rule}] {}", entry.summary),
        (Effect::Violation, Some(rule)) => format!("[VIOLATION: {rule}] {}", entry.summary),
        _ => entry.summary.clone(),
    }
}

pub(super) fn events(events: &[Entry]) -> String {
    let row = |entry: &Entry| {
        [
            entry.position.to_string(),
            local(&entry.time),
            entry.principal.clone(),
            format!("{}{}", entry.role, if entry.touched { ", touched" } else { "" }),
            kind(entry).to_owned(),
            clipped(summary(entry)),
        ]
    };
    table(["POS", "TIME", "WHO", "AS", "KIND", "WHAT"], events.iter().map(row))
}

/// A file's label, whether it is approved, and the start of its digest.
pub(super) fn label(file: &FileLabel) -> [String; 3] {
    let trust = file.trust.map_or("gone", |label| label.as_str());
    [
        if file.is_only_changed { crate::context::finding::CHANGED_SINCE_REVIEW } else { trust }
            .to_owned(),
        if file.approved { "approved" } else { "not approved" }.to_owned(),
        file.digest.map(|digest| format!("{digest:.12}")).unwrap_or_default(),
    ]
}

pub(super) fn labels(files: &[FileLabel]) -> String {
    let row = |file: &FileLabel| {
        let [trust, review, version] = label(file);
        [file.path.clone(), trust, review, version]
    };
    table(["FILE", "LABEL", "REVIEW", "VERSION"], files.iter().map(row))
}

/// The paragraphs whose condition holds.
pub(super) fn paragraphs(parts: impl IntoIterator<Item = (bool, String)>) -> String {
    parts
        .into_iter()
        .filter_map(|(holds, text)| holds.then_some(text))
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub(super) fn positions(positions: &[u64]) -> String {
    positions.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
}
