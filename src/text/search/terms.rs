//! The terms that a document is indexed under, and those that a query looks up.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::Hasher,
};

use super::{forms, identifiers, is_filler, words};

/// Long enough for a SHA-512 in hex.
const MAX_WORD_BYTES: usize = 130;

/// A hash, so that an index holds no text. Two terms that collide only give a needless match.
pub(super) type Term = u64;

#[derive(Clone, Copy)]
enum Kind {
    MainStem,
    OtherStem,
    WholeIdentifier,
    IdentifierPart,
}

/// Remembers each word's stems, since stemming is most of the work of indexing.
#[derive(Default)]
pub(super) struct Analyzer {
    main: HashMap<String, Term>,
    other: HashMap<String, Vec<Term>>,
}

pub(super) struct QueryTerms {
    /// Each word's main stem, with its stems in other languages.
    pub words: BTreeMap<Term, Vec<Term>>,
    pub identifiers: Vec<Identifier>,
}

pub(super) struct Identifier {
    pub whole: Term,
    /// Held by a document that has it inside a longer identifier.
    pub part: Term,
    /// The main stems of its words.
    pub words: BTreeSet<Term>,
    /// It is only letters, with hyphens between them.
    pub is_plain_compound: bool,
}

impl Analyzer {
    /// The terms of `text`, repeats included, and its length in words.
    pub fn terms(&mut self, text: &str) -> (Vec<Term>, usize) {
        let words = indexed_words(text);
        let (mut terms, is_english) = (Vec::new(), forms::is_plainly_english(&words));
        for word in &words {
            terms.push(*cached(&mut self.main, word, main_term));
            if !is_english {
                terms.extend(cached(&mut self.other, word, other_terms));
            }
        }
        for name in identifiers::tokens(text).filter_map(identifiers::identifier) {
            terms.push(term(Kind::WholeIdentifier, &name));
            let parts = identifiers::parts(&name).into_iter().filter(|part| *part != name);
            terms.extend(parts.map(|part| term(Kind::IdentifierPart, part)));
        }
        (terms, words.len())
    }
}

impl QueryTerms {
    /// Filler words count only if there is nothing else.
    pub fn of(query: &str) -> Self {
        let mut words = indexed_words(query);
        if !words.iter().all(|word| is_filler(word)) {
            words.retain(|word| !is_filler(word));
        }
        let names: BTreeMap<_, _> = identifiers::tokens(query)
            .filter_map(|token| Some((identifiers::identifier(token)?, token)))
            .collect();
        let identifier = |(name, token): (String, &str)| Identifier {
            whole: term(Kind::WholeIdentifier, &name),
            part: term(Kind::IdentifierPart, &name),
            words: main_terms(token).collect(),
            is_plain_compound: name.contains('-')
                && name.split('-').all(|it| !it.is_empty() && it.chars().all(char::is_alphabetic)),
        };
        Self {
            words: words.iter().map(|word| (main_term(word), other_terms(word))).collect(),
            identifiers: names.into_iter().map(identifier).collect(),
        }
    }
}

pub(super) fn main_terms(text: &str) -> impl Iterator<Item = Term> + use<> {
    indexed_words(text).into_iter().map(|word| main_term(&word))
}

fn indexed_words(text: &str) -> Vec<String> {
    let mut words = words(text);
    words.retain(|word| word.len() < MAX_WORD_BYTES);
    words
}

fn cached<'a, T>(cache: &'a mut HashMap<String, T>, word: &str, make: fn(&str) -> T) -> &'a T {
    if !cache.contains_key(word) {
        cache.insert(word.to_owned(), make(word));
    }
    &cache[word]
}

fn main_term(word: &str) -> Term {
    term(Kind::MainStem, &forms::main_stem(word))
}

fn other_terms(word: &str) -> Vec<Term> {
    forms::other_stems(word).iter().map(|stem| term(Kind::OtherStem, stem)).collect()
}

fn term(kind: Kind, text: &str) -> Term {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write_u8(kind as u8);
    hasher.write(text.as_bytes());
    hasher.finish()
}
