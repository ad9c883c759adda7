//! An event as people name it: by position, or by the start or end of its id.

use ledger_format::Record;

use crate::{Error, Result, ledger::View};

/// The event that was meant.
pub(super) struct Named {
    pub position: u64,
    pub record: Record,
    /// Otherwise it was named by position.
    pub by_id: bool,
}

impl Named {
    /// `#17` is always a position, and `belief/1234` or `id/1234` always an id.
    pub fn find(view: &View, typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let position = typed.trim_start_matches('#').parse::<u64>().ok();
        let mut found = with_id(view, typed).into_iter();
        let at_position = position.filter(|position| *position < view.head.size);
        let ambiguous = |message: String, hint: String| Err(Error::ambiguous(message, hint));
        match (at_position, found.next(), found.next()) {
            (Some(_), Some(_), _) => ambiguous(
                format!("{typed:?} is both a position and part of an id"),
                format!("write '#{typed}' for the position, or id/{typed} for the id"),
            ),
            (None, Some(_), Some(_)) => ambiguous(
                format!("{typed:?} matches more than one event"),
                "give more digits; those at the end differ most".to_owned(),
            ),
            (None, Some((position, record)), None) => Ok(Self { position, record, by_id: true }),
            (_, None, _) => {
                let position = position.ok_or_else(|| {
                    let message = format!("there is no belief or event {typed:?}");
                    Error::input(
                        "unknown-id",
                        message,
                        "give a position, or at least four digits of an id",
                    )
                })?;
                view.known_record(position).map(|record| Self { position, record, by_id: false })
            }
        }
    }
}

/// The first two events whose ids start or end with what was typed.
fn with_id(view: &View, typed: &str) -> Vec<(u64, Record)> {
    let found = view.events_like(typed).into_iter().flatten().take(2);
    found.filter_map(|(_, position)| Some((position, view.record(position)?))).collect()
}
