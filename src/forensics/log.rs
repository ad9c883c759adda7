//! The log, in order.

use ledger_format::Sensitivity;

use super::Entry;
use crate::{Ledger, Result};

/// Which events to list.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LogFilter {
    /// Only the newest this many.
    pub limit: Option<u64>,
    /// Leaves out all text, as for a reader who must go through the gate.
    pub without_text: bool,
}

impl Ledger {
    /// Lists events, oldest first. This is the investigator's view: its text has not been through the gate.
    pub fn log(&self, filter: &LogFilter) -> Result<Vec<Entry>> {
        let ceiling = (!filter.without_text).then_some(Sensitivity::Secret);
        self.read(|view| {
            let first = view.head.size.saturating_sub(filter.limit.unwrap_or(u64::MAX));
            Ok(view
                .records(first..view.head.size)
                .map(|(position, record)| Entry::of(view, position, &record, ceiling))
                .collect())
        })
    }
}
