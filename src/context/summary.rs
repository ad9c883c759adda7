//! A scan's report in one line.

use std::collections::BTreeMap;

use super::Report;
use crate::text::count;

impl Report {
    pub(crate) fn summary(&self) -> String {
        let mut labels = BTreeMap::new();
        self.records
            .iter()
            .for_each(|record| *labels.entry((record.trust, record.state)).or_insert(0) += 1);
        let labels: Vec<_> =
            labels.iter().map(|((_, label), number)| format!("{number} {label}")).collect();
        let labels =
            if labels.is_empty() { String::new() } else { format!(" ({})", labels.join(", ")) };
        let skipped = match self.skipped.len() {
            0 => String::new(),
            paths => format!("; {} skipped (see --json)", count(paths, "path")),
        };
        format!(
            "{}{labels}, {}, {}{skipped}",
            count(self.records.len(), "file"),
            count(self.violations.len(), "violation"),
            count(self.warnings.len(), "warning"),
        )
    }
}
