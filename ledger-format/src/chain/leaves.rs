//! The leaves of a log, from which the tree at any earlier size is cheap to rebuild.

use std::ops::Range;

use crate::{EventId, Hash, merkle::Frontier};

/// A frontier is kept after every this many leaves.
const MARK_INTERVAL: usize = 256;

/// The part of a log that lies before a resumed [`Chain`](crate::Chain).
pub trait Earlier {
    /// Whether it holds an event with this id.
    fn has_event(&self, id: EventId) -> bool;
    /// The leaves at these positions.
    fn leaves(&self, positions: Range<u64>) -> Vec<Hash>;
    /// Its tree at `size` or at any smaller size; the nearer, the less there is to hash.
    fn frontier_near(&self, size: u64) -> Frontier;
}

/// For a chain that starts at the first event.
pub struct NothingEarlier;

impl Earlier for NothingEarlier {
    fn has_event(&self, _: EventId) -> bool {
        false
    }

    fn leaves(&self, _: Range<u64>) -> Vec<Hash> {
        Vec::new()
    }

    fn frontier_near(&self, _: u64) -> Frontier {
        Frontier::default()
    }
}

#[derive(Debug, Default)]
pub(super) struct Leaves {
    start: u64,
    recent: Vec<Hash>,
    marks: Vec<Frontier>,
    frontier: Frontier,
}

impl Leaves {
    pub fn after(frontier: Frontier) -> Self {
        Self { start: frontier.size(), frontier, ..Self::default() }
    }

    pub fn frontier(&self) -> &Frontier {
        &self.frontier
    }

    pub fn push(&mut self, leaf: Hash) {
        if self.recent.len().is_multiple_of(MARK_INTERVAL) {
            self.marks.push(self.frontier.clone());
        }
        self.recent.push(leaf);
        self.frontier.push(leaf);
    }

    pub fn range(&self, positions: Range<u64>, earlier: &dyn Earlier) -> Vec<Hash> {
        let mut leaves =
            earlier.leaves(positions.start.min(self.start)..positions.end.min(self.start));
        let offset = |position: u64| position.saturating_sub(self.start) as usize;
        leaves.extend(
            self.recent.get(offset(positions.start)..offset(positions.end)).unwrap_or_default(),
        );
        leaves
    }

    pub fn frontier_at(&self, size: u64, earlier: &dyn Earlier) -> Option<Frontier> {
        if size >= self.frontier.size() {
            return (size == self.frontier.size()).then(|| self.frontier.clone());
        }
        let mut frontier = match size.checked_sub(self.start) {
            Some(offset) => self.marks.get(offset as usize / MARK_INTERVAL)?.clone(),
            None => earlier.frontier_near(size),
        };
        frontier.extend(self.range(frontier.size()..size, earlier));
        (frontier.size() == size).then_some(frontier)
    }
}
