//! Signs the labels that a scan saw into the ledger, so that history shows when a file went bad.

use std::collections::BTreeMap;

use ledger_format::{Labels, Sighting, is_path};

use super::{Survey, baseline::FILES_PER_EVENT};
use crate::{Ledger, Result, Signer, ledger::Group};

impl Ledger {
    /// Records what differs from the last record, and says how many files that is.
    pub(crate) fn record_labels(&mut self, signer: &Signer, survey: &Survey) -> Result<usize> {
        let reviews = self.reviews()?;
        let last =
            |path: &str| reviews.files.get(path).and_then(|history| history.sighting.as_ref());
        let gone = |path: &String| Sighting {
            path: path.clone(),
            digest: None,
            label: None,
            signals: Vec::new(),
        };
        let seen_before = reviews.files.keys().filter(|path| last(path).is_some());
        let mut now: BTreeMap<_, _> = seen_before.map(|path| (path, gone(path))).collect();
        // An import that leaves the root has no path in the project. Its importer's change is recorded.
        for (file, verdict) in
            survey.files().filter(|(file, _)| !file.user_level && is_path(&file.path))
        {
            let (digest, label) = (file.digest(), Some(verdict.label));
            now.insert(
                &file.path,
                Sighting {
                    path: file.path.clone(),
                    digest,
                    label,
                    signals: verdict.strong_signals(),
                },
            );
        }
        let changed: Vec<_> =
            now.into_values().filter(|sighting| last(&sighting.path) != Some(sighting)).collect();
        let mut group = Group::default();
        for entries in changed.chunks(FILES_PER_EVENT) {
            group.push(|_| Labels { entries: entries.to_vec() });
        }
        if !group.is_empty() {
            self.write(signer, group)?;
        }
        Ok(changed.len())
    }
}
