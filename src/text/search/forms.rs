//! Reduces the forms of a word to stems that they share.
//!
//! A note is too short to tell its language. So one that is not plainly English is indexed under
//! the stems of every language of its script, and a query's word is looked up under all of them.

use frostem::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const OTHER_LATIN: [Algorithm; 8] = [
    Algorithm::Dutch,
    Algorithm::French,
    Algorithm::German,
    Algorithm::Italian,
    Algorithm::Polish,
    Algorithm::Portuguese,
    Algorithm::Spanish,
    Algorithm::Swedish,
];

/// Common in English, and no word of the languages above.
const ENGLISH_MARKERS: &[&str] =
    &["and", "from", "it", "must", "should", "that", "the", "this", "uses", "when", "with", "you"];

/// A shorter stem joins unrelated words.
const MIN_OTHER_STEM_BYTES: usize = 3;

pub(super) fn is_plainly_english(words: &[String]) -> bool {
    let is_accented = |letter: char| ('\u{c0}'..='\u{24f}').contains(&letter);
    let markers = words.iter().filter(|word| ENGLISH_MARKERS.contains(&word.as_str())).count();
    markers > words.iter().filter(|word| word.contains(is_accented)).count()
}

/// The stem in the main language of the word's script.
pub(super) fn main_stem(word: &str) -> String {
    match word.chars().next() {
        Some('\u{370}'..='\u{3ff}') => stem(Algorithm::Greek, word),
        Some('\u{400}'..='\u{4ff}') => stem(Algorithm::Russian, word),
        _ if is_latin(word) => stem(Algorithm::English, &without_accents(word)),
        _ => word.to_owned(),
    }
}

/// The distinct stems of a word in the other languages that use Latin letters.
pub(super) fn other_stems(word: &str) -> Vec<String> {
    if !is_latin(word) || !word.chars().all(char::is_alphabetic) {
        return Vec::new();
    }
    let mut stems = Vec::from(OTHER_LATIN.map(|language| without_accents(&stem(language, word))));
    stems.retain(|stem| stem.len() >= MIN_OTHER_STEM_BYTES);
    stems.sort_unstable();
    stems.dedup();
    stems
}

fn stem(language: Algorithm, word: &str) -> String {
    Stemmer::new(language).stem(word).into_owned()
}

fn is_latin(word: &str) -> bool {
    word.chars().all(|letter| matches!(letter, '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}'))
}

fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    let bare: String = word.nfd().filter(|letter| !is_combining_mark(*letter)).collect();
    // Unicode does not take these apart.
    let spellings =
        [('ß', "ss"), ('æ', "ae"), ('œ', "oe"), ('ø', "o"), ('ł', "l"), ('đ', "d"), ('ı', "i")];
    spellings.iter().fold(bare, |word, (letter, plain)| word.replace(*letter, plain))
}
