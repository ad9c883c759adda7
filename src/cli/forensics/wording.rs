//! The phrases and tables that several of these commands print.

use crate::{Effect, Entry, Standing, cli::output::table, forensics::local_time, time};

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
            entry.role.to_string(),
            kind(entry).to_owned(),
            summary(entry),
        ]
    };
    table(["POS", "TIME", "WHO", "AS", "KIND", "WHAT"], events.iter().map(row))
}
