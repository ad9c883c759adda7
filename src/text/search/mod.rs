//! Ranked search by words (BM25) and, where there are vectors, by meaning.
//!
//! An index holds hashes of terms and the caller's keys, never text, and decides nothing: whoever
//! shows a hit first takes it through a gate.

mod forms;
mod hits;
mod identifiers;
mod keywords;
mod likeness;
mod meaning;
mod postings;
mod terms;
#[cfg(test)]
mod tests;
pub(crate) mod vectors;
mod words;

use bincode::{Decode, Encode};
pub(crate) use hits::{Hit, Hits};
pub use likeness::Likeness;
pub(crate) use likeness::{compare, content_stems, differ_by_meaningful_case};
pub(crate) use meaning::Meaning;
use postings::Postings;
use rayon::prelude::*;
use terms::Analyzer;
pub(crate) use vectors::{Vector, VectorKey, Vectors};
use words::{is_filler, words};

/// Names the layout of a saved index. Change it with the terms, and saved indexes are made again.
const LAYOUT: &[u8] = b"credence keywords 3\n";

/// The partition that every search looks at.
pub(crate) const SHARED: u64 = 0;

/// Fewer vectors than this are not worth handing to another core.
const MIN_SHARE_OF_SCAN: usize = 4_096;

/// How matches are scored.
pub(crate) struct Scoring {
    /// A match in field `n` counts `weights[n]` times.
    pub weights: &'static [f32],
    /// BM25's k1: how much a repeated word adds.
    pub repetition: f32,
    /// BM25's b: how far a long field is marked down.
    pub length_penalty: f32,
}

/// Documents, numbered from 0 as they were added. Each has one text for each field.
#[derive(Default, Encode, Decode)]
pub(crate) struct Index {
    /// The caller's name for each document, and that of its vector.
    keys: Vec<(u64, VectorKey)>,
    partitions: Vec<u64>,
    fields: Vec<Field>,
}

#[derive(Default, Encode, Decode)]
struct Field {
    postings: Postings,
    /// In words, for each document.
    lengths: Vec<u16>,
    total_length: u64,
}

pub(crate) struct Document<const FIELDS: usize> {
    pub key: u64,
    pub vector: VectorKey,
    /// A search within another partition passes it over, unless this is [`SHARED`].
    pub partition: u64,
    pub texts: [String; FIELDS],
}

/// What a search looks at.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// Only this partition, and what is shared. The rest counts for nothing, not even for a word's rarity.
    pub partition: Option<u64>,
    /// For a caller that may pass over any number of the documents that are loosely like the query.
    pub keeps_every_guess: bool,
}

impl Bounds {
    fn holds(self, partition: u64) -> bool {
        partition == SHARED || self.partition.is_none_or(|own| own == partition)
    }
}

impl Index {
    /// Adds documents. Add each key once.
    pub fn extend<const FIELDS: usize>(
        &mut self,
        documents: impl IntoIterator<Item = Document<FIELDS>>,
    ) {
        debug_assert!(self.keys.is_empty() || self.fields.len() == FIELDS);
        self.fields.resize_with(FIELDS, Field::default);
        let mut analyzer = Analyzer::default();
        for Document { key, vector, partition, texts } in documents {
            for (field, text) in self.fields.iter_mut().zip(texts) {
                let (terms, length) = analyzer.terms(&text);
                let length = u16::try_from(length).unwrap_or(u16::MAX);
                field.postings.add(self.keys.len(), terms);
                field.lengths.push(length);
                field.total_length += u64::from(length);
            }
            self.keys.push((key, vector));
            self.partitions.push(partition);
        }
    }

    pub fn keys(&self) -> &[(u64, VectorKey)] {
        &self.keys
    }

    pub fn keys_within(&self, bounds: Bounds) -> impl Iterator<Item = u64> {
        let keys = self.keys.iter().zip(&self.partitions);
        keys.filter(move |(_, partition)| bounds.holds(**partition)).map(|((key, _), _)| *key)
    }

    /// Every match, best first; among equals, the higher key. The query is plain text: no character
    /// in it is an operator. The order depends on the documents alone, not on how they were added.
    ///
    /// `meaning` is the query's, with a way to each document's vector by its number.
    pub fn search<'v>(
        &self,
        scoring: &Scoring,
        query: &str,
        bounds: Bounds,
        meaning: Option<(&Meaning, impl Fn(usize) -> Option<Vector<'v>> + Sync)>,
    ) -> Hits {
        let matches = keywords::score(self, scoring, query, bounds);
        let keys = self.keys.iter().map(|(key, _)| *key);
        match meaning {
            None => Hits::by_words(keys.zip(matches.scores)),
            Some((meaning, vector_of)) => {
                let direction = meaning.direction(|word| matches.rarity_of(word));
                let cosine = |number: usize| {
                    let is_within = bounds.holds(self.partitions[number]);
                    is_within.then(|| vector_of(number).map(|it| it.cosine(&direction)))
                };
                let numbers = (0..self.keys.len()).into_par_iter().with_min_len(MIN_SHARE_OF_SCAN);
                let cosines: Vec<_> = numbers.map(cosine).collect();
                let scores = keys.zip(matches.scores).zip(cosines);
                let scores =
                    scores.filter_map(|((key, words), cosine)| Some((key, words, cosine?)));
                Hits::blended(scores, bounds.keeps_every_guess)
            }
        }
    }

    /// The bytes to save, with a `stamp` that says what the index covers.
    pub fn encode_with(&mut self, stamp: &str) -> Vec<u8> {
        self.fields.iter_mut().for_each(|field| field.postings.flatten());
        let mut bytes = LAYOUT.to_vec();
        let encoded =
            bincode::encode_into_std_write((stamp, &*self), &mut bytes, bincode::config::legacy());
        debug_assert!(encoded.is_ok(), "writing to memory cannot fail");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The stamp and the index. None if the bytes are damaged, or laid out by another release.
    pub fn decode_with_stamp(bytes: &[u8]) -> Option<(String, Self)> {
        let config = bincode::config::legacy().with_limit::<{ 1 << 31 }>();
        let body = checked(bytes)?.strip_prefix(LAYOUT)?;
        let ((stamp, index), _) =
            bincode::decode_from_slice::<(String, Self), _>(body, config).ok()?;
        let lengths = index.fields.iter().map(|field| field.lengths.len());
        let is_whole = lengths.chain([index.partitions.len()]).all(|it| it == index.keys.len());
        is_whole.then_some((stamp, index))
    }
}

/// `bytes` without the checksum that ends them, if it holds.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body).to_le_bytes() == *checksum).then_some(body)
}
