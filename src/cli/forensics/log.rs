//! `credence log`

use serde_json::json;

use crate::{
    Effect, Entry, LogFilter, Result,
    cli::{Outcome, Session, output::table},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only the newest N events
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u64>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let ledger = session.ledger()?;
    let events = ledger
        .log(&LogFilter { limit: arguments.limit, without_text: session.is_agent(&ledger)? })?;
    // A pager may hold the output for as long as it likes; it must not hold the lock too.
    drop(ledger);
    session.print(&json!({"events": events}), |_| describe(&events))
}

pub(super) fn describe(events: &[Entry]) -> String {
    let row = |entry: &Entry| {
        let mark = match (entry.effect, entry.rule) {
            (Effect::Void, Some(rule)) => format!("[void: {rule}] "),
            (Effect::Violation, Some(rule)) => format!("[VIOLATION: {rule}] "),
            _ => String::new(),
        };
        [
            entry.position.to_string(),
            entry.time.get(..19).unwrap_or(&entry.time).replace('T', " "),
            entry.principal.clone(),
            entry.role.to_string(),
            entry.kind.map_or("?", |kind| kind.as_str()).to_owned(),
            mark + &entry.summary,
        ]
    };
    table(["POS", "TIME (UTC)", "WHO", "AS", "KIND", "WHAT"], events.iter().map(row))
}
