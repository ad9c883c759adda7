//! Scores every match, and hands them out in rank order for as long as the caller asks.

use std::{cmp::Ordering, collections::BinaryHeap};

use tantivy::{
    Searcher, Term,
    query::{EnableScoring, Query, TermQuery},
    schema::IndexRecordOption,
};

use super::{KEY_NAME, text_fields};

/// The matches not yet taken. `len()` counts them.
pub(crate) struct Hits(BinaryHeap<Hit>);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub key: u64,
    pub score: f32,
}

impl Hits {
    /// A gate may reject any number of the best, so no top-k pruning would be safe. Adding term by
    /// term also fixes the order of the sums, so equal documents get exactly equal scores.
    pub(super) fn find(
        searcher: &Searcher,
        weights: &[f32],
        terms: &[String],
    ) -> tantivy::Result<Self> {
        let scoring = EnableScoring::enabled_from_searcher(searcher);
        let mut scorers = Vec::new();
        for (field, weight) in text_fields().zip(weights) {
            for term in terms {
                let term = Term::from_field_text(field, term);
                let query = TermQuery::new(term, IndexRecordOption::WithFreqs);
                scorers.push((query.weight(scoring)?, weight));
            }
        }
        let mut hits = Vec::new();
        for segment in searcher.segment_readers() {
            let mut scores = vec![0.0; segment.max_doc() as usize];
            for (scorer, weight) in &scorers {
                scorer.for_each(segment, &mut |document, score| {
                    if let Some(sum) = scores.get_mut(document as usize) {
                        *sum += score * **weight;
                    }
                })?;
            }
            let keys = segment.fast_fields().u64(KEY_NAME)?;
            let matches = (0..).zip(scores).filter(|(_, score)| *score > 0.0);
            hits.extend(
                matches.filter_map(|(document, score)| {
                    Some(Hit { key: keys.first(document)?, score })
                }),
            );
        }
        Ok(Self(hits.into()))
    }
}

impl Iterator for Hits {
    type Item = Hit;

    fn next(&mut self) -> Option<Hit> {
        self.0.pop()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Hits {}

impl Ord for Hit {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(self.key.cmp(&other.key))
    }
}

impl PartialOrd for Hit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Hit {}
