//! Splits text into words.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Words that say nothing of a question's topic. Negations are not among them.
const FILLER: &[&str] = &[
    "a", "about", "am", "an", "and", "are", "as", "at", "be", "by", "can", "did", "do", "does",
    "for", "from", "has", "have", "how", "i", "if", "in", "into", "is", "it", "its", "me", "my",
    "of", "on", "or", "our", "s", "should", "so", "t", "that", "the", "their", "there", "these",
    "this", "to", "was", "we", "were", "what", "when", "where", "which", "who", "why", "will",
    "with", "you", "your",
];

pub(super) fn is_filler(word: &str) -> bool {
    FILLER.contains(&word)
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    /// Spaces part its words.
    Spaced,
    /// Words run together, or take their particles with them, as in Korean.
    Unspaced,
    Separator,
}

/// The words of `text`, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    // NFKC makes full-width letters and half-width kana equal to their usual forms.
    let characters: Vec<char> =
        if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() };
    let mut words = Vec::new();
    let mut end = 0;
    for run in characters.chunk_by(|left, right| script(*left) == script(*right)) {
        end += run.len();
        match script(run[0]) {
            Script::Spaced => push_word(run, &characters[end..], &mut words),
            Script::Unspaced => push_pairs(run, &mut words),
            Script::Separator => {}
        }
    }
    words
}

/// The word, and the parts of a `camelCase` name. `C++` and `C#` are words of their own.
fn push_word(run: &[char], following: &[char], words: &mut Vec<String>) {
    let lower = |part: &[char]| part.iter().collect::<String>().to_lowercase();
    words.push(match (run, following) {
        ([_], ['+', '+', ..]) => lower(run) + "++",
        ([_], ['#', ..]) => lower(run) + "#",
        _ => lower(run),
    });
    let parts = run.chunk_by(|left, right| !(left.is_lowercase() && right.is_uppercase()));
    words.extend(parts.filter(|part| part.len() < run.len()).map(lower));
}

/// Overlapping pairs find words with no dictionary. An ideograph or a Korean syllable can be a
/// word alone, so it is a term too.
fn push_pairs(run: &[char], words: &mut Vec<String>) {
    words.extend(run.windows(2).map(String::from_iter));
    let alone = run.iter().filter(|character| run.len() == 1 || **character >= '\u{3400}');
    words.extend(alone.map(char::to_string));
}

fn script(character: char) -> Script {
    match character {
        _ if character.is_ascii_alphanumeric() => Script::Spaced,
        _ if character.is_ascii() => Script::Separator,
        // Variation selectors are marks, but only choose a glyph.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => Script::Separator,
        _ if !character.is_alphanumeric() && !is_combining_mark(character) => Script::Separator,
        // Thai and Lao, Myanmar, Khmer, the iteration marks, kana, ideographs, Hangul.
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{31ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}' => Script::Unspaced,
        _ => Script::Spaced,
    }
}
