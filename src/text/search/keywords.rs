//! Scores every document by the words and identifiers that it shares with a query.
//!
//! A gate may reject any number of the best, so no top-k pruning would be safe. Adding term by term
//! also fixes the order of the sums, so equal documents get exactly equal scores.

use std::collections::HashMap;

use super::{
    Bounds, Field, Index, Scoring,
    terms::{self, QueryTerms, Term},
};

/// A stem of another language may join words that only look alike.
const OTHER_FORM_SHARE: f32 = 0.7;

/// An identifier adds this many times the weight of its words, which puts it ahead of any document
/// that has only the words.
const WHOLE_IDENTIFIER_BONUS: f32 = 2.0;
const IDENTIFIER_PART_BONUS: f32 = 1.25;

pub(super) struct Matches {
    /// For each document: about 1 if it has every word once in a field of weight 1.
    pub scores: Vec<f32>,
    /// The inverse document frequency of each of the query's words.
    rarities: HashMap<Term, f32>,
}

impl Matches {
    /// The rarity of the rarest of the query's words in `text`. It is 0 for filler.
    pub fn rarity_of(&self, text: &str) -> f32 {
        let rarities = terms::main_terms(text).filter_map(|term| self.rarities.get(&term));
        rarities.copied().fold(0.0, f32::max)
    }
}

pub(super) fn score(index: &Index, scoring: &Scoring, query: &str, bounds: Bounds) -> Matches {
    let (query, all) = (QueryTerms::of(query), index.keys.len());
    let documents = bounds.partition.map_or(all, |_| index.keys_within(bounds).count());
    let (mut scores, mut rarities) = (vec![0.0; all], HashMap::new());
    let mut best = Best { values: vec![0.0; all], documents: Vec::new() };
    let is_within = |(document, _): &(usize, f32)| {
        bounds.partition.is_none()
            || index.partitions.get(*document).is_some_and(|it| bounds.holds(*it))
    };
    let mut total = 0.0;
    for (main, others) in &query.words {
        let mut most_matches = 0;
        for (field, weight) in index.fields.iter().zip(scoring.weights) {
            let forms = others.iter().map(|other| (*other, OTHER_FORM_SHARE));
            for (term, share) in forms.chain([(*main, 1.0)]) {
                for (document, count) in field.postings.of(term).filter(is_within) {
                    best.offer(document, share * saturated(field, scoring, document, count));
                }
            }
            most_matches = most_matches.max(best.documents.len());
            let factor = weight * rarity(best.documents.len(), documents);
            best.add_to(&mut scores, factor);
        }
        rarities.insert(*main, rarity(most_matches, documents));
        total += rarity(most_matches, documents);
    }
    for identifier in &query.identifiers {
        let forms =
            [(identifier.whole, WHOLE_IDENTIFIER_BONUS), (identifier.part, IDENTIFIER_PART_BONUS)];
        for (field, (term, bonus)) in
            index.fields.iter().flat_map(|it| forms.map(|form| (it, form)))
        {
            field
                .postings
                .of(term)
                .filter(is_within)
                .for_each(|(document, _)| best.offer(document, bonus));
        }
        let of_words: f32 = identifier.words.iter().filter_map(|word| rarities.get(word)).sum();
        let factor = if identifier.is_plain_compound && query.words.len() > identifier.words.len() {
            // In a sentence, `follow-up` is more likely two words than a name.
            0.1 * of_words
        } else {
            of_words
        };
        best.add_to(&mut scores, factor);
    }
    scores.iter_mut().filter(|score| **score > 0.0).for_each(|score| *score /= total);
    Matches { scores, rarities }
}

/// Each document's best value among the forms of one word.
struct Best {
    values: Vec<f32>,
    /// Those whose value is not 0.
    documents: Vec<usize>,
}

impl Best {
    fn offer(&mut self, document: usize, value: f32) {
        let Some(best) = self.values.get_mut(document) else { return };
        if *best == 0.0 {
            self.documents.push(document);
        }
        *best = best.max(value);
    }

    /// Leaves `self` empty.
    fn add_to(&mut self, scores: &mut [f32], factor: f32) {
        for document in self.documents.drain(..) {
            scores[document] += factor * std::mem::take(&mut self.values[document]);
        }
    }
}

/// 1 for a word that comes once in a field of average length.
fn saturated(field: &Field, scoring: &Scoring, document: usize, count: f32) -> f32 {
    let average = field.total_length.max(1) as f32 / field.lengths.len() as f32;
    let length = field.lengths.get(document).map_or(1.0, |length| f32::from(*length) / average);
    let Scoring { repetition, length_penalty, .. } = scoring;
    count * (repetition + 1.0) / (count + repetition * (1.0 + length_penalty * (length - 1.0)))
}

fn rarity(matches: usize, documents: usize) -> f32 {
    (((documents - matches) as f32 + 0.5) / (matches as f32 + 0.5)).ln_1p()
}
