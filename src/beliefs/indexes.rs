//! The search indexes over beliefs, and how they keep up with the log.
//!
//! BM25 weighs a word by how rare it is in the whole index, so whatever is indexed sways the order
//! of everything else. Hence an index for each sensitivity ceiling, which text above that ceiling
//! never enters, and one of promoted beliefs alone, which no flood of notes can sway.

use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    path::{Path, PathBuf},
};

use ledger_format::{Body, Sensitivity};

use super::wording;
use crate::{
    Ledger, Result,
    ledger::View,
    rules::Belief,
    text::search::{Hits, Index},
};

/// A statement, and its predicate, which mostly repeats it.
const WEIGHTS: [f32; 2] = [1.0, 0.5];

/// Events that add nothing, such as receipts, are read again on each opening until this many
/// make it worth a commit.
const MAX_UNSTAMPED_EVENTS: u64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Coverage {
    Promoted,
    All,
}

/// Open indexes. They hold only while the ledger that they came from stays open. The default has
/// no folder, and indexes in memory for each search.
#[derive(Default)]
pub(crate) struct RecallIndexes {
    folder: Option<PathBuf>,
    /// Each with the size of the log that it is known to cover.
    open: HashMap<(Coverage, Sensitivity), (Index, u64)>,
}

impl RecallIndexes {
    pub fn of(ledger: &Ledger) -> Self {
        let folder = ledger.folder().filter(|_| ledger.is_writable()).map(|it| it.derived());
        Self { folder, open: HashMap::new() }
    }

    /// The matches, each keyed by the position of its belief.
    pub(super) fn search(
        &mut self,
        view: &View,
        coverage: Coverage,
        ceiling: Sensitivity,
        text: &str,
    ) -> Result<Hits> {
        let contents = Contents { view, coverage, ceiling };
        if let Some(folder) = self.folder.clone() {
            match self.on_disk(&folder, &contents).and_then(|index| index.search(text)) {
                Ok(hits) => return Ok(hits),
                // A full disk should slow reading down, not stop it.
                Err(error) => tracing::warn!("searching in memory instead, because {error}"),
            }
            self.open.clear();
        }
        Index::in_memory(WEIGHTS, contents.everything())?.search(text)
    }

    fn on_disk(&mut self, folder: &Path, contents: &Contents) -> Result<&Index> {
        let (view, size) = (contents.view, contents.view.head.size);
        let key = (contents.coverage, contents.ceiling);
        let folder = folder.join(format!("recall-{:?}-{}", key.0, key.1).to_lowercase());
        // Whatever rewrites the journal deletes the folder, and that can happen under a server.
        if !folder.exists() {
            self.open.remove(&key);
        }
        let (index, covered) = match self.open.entry(key) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => {
                let index = Index::open(&folder, &WEIGHTS)?;
                let covered = stamped_size(view, index.stamp());
                place.insert((index, covered))
            }
        };
        let additions = contents.since(*covered);
        let is_current = additions.as_ref().is_some_and(Vec::is_empty);
        if !is_current || size - stamped_size(view, index.stamp()) > MAX_UNSTAMPED_EVENTS {
            let expected = index.stamp().map(str::to_owned);
            let mut update = index.update()?;
            let additions = additions.filter(|_| update.stamp() == expected.as_deref());
            let documents: Box<dyn Iterator<Item = Document>> = match additions {
                Some(additions) => Box::new(additions.into_iter()),
                None => update.clear().map(|()| Box::new(contents.everything()))?,
            };
            for (key, [statement, predicate]) in documents {
                update.add(key, &[&statement, &predicate])?;
            }
            // What was read past a failed row must not be stamped as complete.
            if !view.has_failed() {
                update.commit(&stamp(view, size))?;
            }
        }
        *covered = size;
        Ok(index)
    }
}

type Document = (u64, [String; 2]);

/// What belongs in one index.
struct Contents<'a> {
    view: &'a View<'a>,
    coverage: Coverage,
    ceiling: Sensitivity,
}

impl Contents<'_> {
    fn everything(&self) -> impl Iterator<Item = Document> {
        self.view.rows().filter_map(|belief| self.document(&belief, 0))
    }

    /// What came in from position `start` on, or none if the index has to start again.
    fn since(&self, start: u64) -> Option<Vec<Document>> {
        let mut touched = BTreeSet::new();
        for (_, record) in self.view.records(start..self.view.head.size) {
            match record.body() {
                Some(Body::Adopt(_)) => touched.insert(record.envelope().id),
                Some(Body::Transition(transition)) => touched.insert(transition.belief),
                // An index can only grow, and the first two take promotions and text away.
                Some(Body::Revoke(_) | Body::Erase(_) | Body::Genesis(_)) => return None,
                _ => continue,
            };
        }
        let beliefs = touched.into_iter().filter_map(|id| self.view.belief(id));
        Some(beliefs.filter_map(|belief| self.document(&belief, start)).collect())
    }

    fn document(&self, belief: &Belief, start: u64) -> Option<Document> {
        let entered = match self.coverage {
            Coverage::Promoted => belief.promoted_at,
            Coverage::All => Some(belief.position),
        };
        entered.filter(|position| *position >= start)?;
        let claim = self.view.claim(belief.claim)?;
        let (statement, predicate) = wording(self.view, &claim, self.ceiling)?;
        Some((belief.position, [statement, predicate.map(|it| it.join(" ")).unwrap_or_default()]))
    }
}

/// Names the first `size` events: the last one's leaf covers the root of those before it.
fn stamp(view: &View, size: u64) -> String {
    let last = size.checked_sub(1).and_then(|position| view.record(position));
    format!("{size}:{}", last.map(|record| record.leaf()).unwrap_or_default())
}

/// How much of this log a stamp covers: nothing, if it is of another history.
fn stamped_size(view: &View, stamped: Option<&str>) -> u64 {
    let size = stamped.and_then(|stamped| stamped.split(':').next()?.parse().ok());
    size.filter(|size| *size <= view.head.size && stamped == Some(&stamp(view, *size))).unwrap_or(0)
}
