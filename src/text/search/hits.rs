//! Blends the scores by words and by meaning, and hands out matches in rank order.

use std::{cmp::Ordering, collections::BinaryHeap};

/// Below this cosine, two texts have nothing to do with each other.
const UNRELATED: f32 = 0.1;

/// From this cosine on, a document is a match in its own right. Between the two lie both the answers
/// to loosely worded questions and mere neighbours, and no threshold parts them.
const RELATED: f32 = 0.35;

/// How many such guesses are offered.
const MAX_GUESSES: usize = 10;

/// A document that has no vector yet is taken to be as close as its words suggest, up to this.
const MAX_ASSUMED_COSINE: f32 = 0.6;

/// The matches not yet taken. `len()` counts them.
pub(crate) struct Hits(BinaryHeap<Hit>);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub key: u64,
    /// About 1 for the query's own text, and more with an identifier in common.
    pub score: f32,
    /// It shares no word with the query, and is only loosely like it in meaning.
    pub is_guess: bool,
}

impl Hits {
    pub(super) fn by_words(scores: impl Iterator<Item = (u64, f32)>) -> Self {
        let matches = scores.filter(|(_, score)| *score > 0.0);
        Self(matches.map(|(key, score)| Hit { key, score, is_guess: false }).collect())
    }

    /// Takes each key with its score by words and its cosine.
    pub(super) fn blended(
        scores: impl Iterator<Item = (u64, f32, Option<f32>)>,
        keeps_every_guess: bool,
    ) -> Self {
        let (mut hits, mut guesses) = (Vec::new(), Vec::new());
        for (key, by_words, cosine) in scores {
            let cosine = cosine.unwrap_or(by_words.min(MAX_ASSUMED_COSINE));
            let is_guess = by_words == 0.0 && cosine < RELATED;
            let hit = Hit { key, score: (by_words + cosine) / 2.0, is_guess };
            if !is_guess {
                hits.push(hit);
            } else if cosine >= UNRELATED {
                guesses.push(hit);
            }
        }
        let kept = if keeps_every_guess { guesses.len() } else { MAX_GUESSES };
        hits.extend(Self(guesses.into()).take(kept));
        Self(hits.into())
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
