//! Follows a merge, and the merges inside it, until every event that they name is in the log.

use std::collections::HashMap;

use super::leaves::{Earlier, Leaves};
use crate::{Flaw, Hash, Merge, Record, merkle::Frontier};

/// The most views that may be unfinished at once. It bounds the work done for each event.
const MAX_OPEN_VIEWS: usize = 64;

#[derive(Debug)]
pub(super) struct Carry {
    position: u64,
    /// The unfinished views, outermost first. Finished ones are dropped as the next event arrives.
    views: Vec<View>,
    /// The position of every leaf in the log from `known_from` on.
    placed: HashMap<Hash, u64>,
    known_from: u64,
    /// The view that the newest event was signed over, and the size that it signed.
    newest: Option<(usize, u64)>,
}

/// Another node's history: the log's first `fork` events, then `leaves`.
#[derive(Debug)]
struct View {
    fork: u64,
    leaves: Vec<Hash>,
    /// The tree of this history up to its first leaf that is not yet in the log.
    frontier: Frontier,
    /// For each leaf under `frontier`, its position in the log and its position in this history.
    placed: HashMap<u64, u64>,
    /// How far this history and the log agree. A carrier chooses `fork`, but not this.
    common: u64,
}

impl Carry {
    pub fn new(position: u64) -> Self {
        Self {
            position,
            views: Vec::new(),
            placed: HashMap::new(),
            known_from: position,
            newest: None,
        }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn is_finished(&self) -> bool {
        self.views.first().is_none_or(|outermost| outermost.next().is_none())
    }

    pub fn newest_has_seen(&self, position: u64) -> bool {
        self.newest.is_none_or(|(index, signed_size)| {
            let view = &self.views[index];
            position < view.fork
                || view.placed.get(&position).is_some_and(|&there| there < signed_size)
        })
    }

    /// Checks that `record` is the next event named, signed over one of the views. Gives its fork.
    pub fn admit(&mut self, record: &Record) -> Result<u64, Flaw> {
        self.views.retain(|view| view.next().is_some());
        let is_next = |view: &View| view.next() == Some(record.leaf());
        let signed_over =
            |view: &View| is_next(view) && view.frontier.head() == record.envelope().prior;
        let index = self
            .views
            .iter()
            .rposition(signed_over)
            .filter(|_| self.views.first().is_some_and(is_next));
        self.newest = index.map(|index| (index, record.envelope().prior.size));
        index.map(|index| self.views[index].common).ok_or(Flaw::Merge)
    }

    /// Opens the view named by `merge`, the newest event. Its base counts events of the history
    /// that it was itself signed over.
    pub fn open_view(
        &mut self,
        merge: &Merge,
        log: &Leaves,
        earlier: &dyn Earlier,
    ) -> Result<(), Flaw> {
        let (fork, mut leaves) = match self.newest.map(|(index, _)| &self.views[index]) {
            None if merge.base <= self.position => (merge.base, Vec::new()),
            Some(parent) if merge.base <= parent.frontier.size() => {
                let shared = merge.base.saturating_sub(parent.fork) as usize;
                (merge.base.min(parent.fork), parent.leaves[..shared].to_vec())
            }
            _ => return Err(Flaw::Merge),
        };
        if self.views.len() >= MAX_OPEN_VIEWS {
            return Err(Flaw::Merge);
        }
        if fork < self.known_from {
            self.placed.extend(log.range(fork..self.known_from, earlier).into_iter().zip(fork..));
            self.known_from = fork;
        }
        leaves.extend(&merge.leaves);
        let frontier = log.frontier_at(fork, earlier).ok_or(Flaw::Merge)?;
        self.views.push(View { fork, leaves, frontier, placed: HashMap::new(), common: fork });
        Ok(())
    }

    /// Moves every view past the leaves that are now in the log.
    pub fn note_placed(&mut self, leaf: Hash, position: u64) -> Result<(), Flaw> {
        self.placed.insert(leaf, position);
        for view in &mut self.views {
            while let Some(next) = view.next()
                && let Some(&position) =
                    self.placed.get(&next).filter(|&&position| position >= view.fork)
            {
                let there = view.frontier.size();
                view.common += u64::from(there == view.common && position == there);
                view.placed.entry(position).or_insert(there);
                view.frontier.push(next);
            }
        }
        // Otherwise a carrier could drop events that an inner merge vouched for.
        let leaves_a_gap =
            self.is_finished() && self.views.iter().any(|view| view.next().is_some());
        if leaves_a_gap { Err(Flaw::Merge) } else { Ok(()) }
    }
}

impl View {
    fn next(&self) -> Option<Hash> {
        self.leaves.get((self.frontier.size() - self.fork) as usize).copied()
    }
}
