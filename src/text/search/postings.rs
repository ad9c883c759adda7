//! For each term, the documents that have it.

use std::collections::HashMap;

use bincode::{Decode, Encode};

use super::terms::Term;

/// BM25 hardly tells higher counts apart.
const COUNT_BITS: u32 = 4;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;

/// Most postings lie in three flat lists, which load quickly. Additions wait in a map.
#[derive(Default, Encode, Decode)]
pub(super) struct Postings {
    /// Sorted.
    terms: Vec<Term>,
    /// Where each term's run of `entries` ends.
    ends: Vec<u32>,
    /// A document's number, and in the low bits how often it has the term.
    entries: Vec<u32>,
    added: HashMap<Term, Vec<u32>>,
}

impl Postings {
    pub fn add(&mut self, document: usize, mut terms: Vec<Term>) {
        terms.sort_unstable();
        for run in terms.chunk_by(Term::eq) {
            let entry = (document as u32) << COUNT_BITS | MAX_COUNT.min(run.len() as u32);
            self.added.entry(run[0]).or_default().push(entry);
        }
    }

    /// Each document that has `term`, and how often.
    pub fn of(&self, term: Term) -> impl Iterator<Item = (usize, f32)> {
        let entries = self.entries_of(term);
        entries.map(|entry| ((entry >> COUNT_BITS) as usize, (entry & MAX_COUNT) as f32))
    }

    /// Moves the additions into the flat lists.
    pub fn flatten(&mut self) {
        let mut terms: Vec<_> = self.terms.iter().chain(self.added.keys()).copied().collect();
        terms.sort();
        terms.dedup();
        let (mut ends, mut entries) = (Vec::new(), Vec::with_capacity(self.entries.len()));
        for term in &terms {
            entries.extend(self.entries_of(*term));
            ends.push(entries.len() as u32);
        }
        *self = Self { terms, ends, entries, added: HashMap::new() };
    }

    fn entries_of(&self, term: Term) -> impl Iterator<Item = u32> {
        let flat = self.terms.binary_search(&term).ok().and_then(|place| {
            let start = place.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before))?;
            self.entries.get(*start as usize..*self.ends.get(place)? as usize)
        });
        let added = self.added.get(&term).map(Vec::as_slice);
        flat.unwrap_or_default().iter().chain(added.unwrap_or_default()).copied()
    }
}
