//! Whether two short statements say the same thing.
//!
//! A model finds "port 8000" and "port 9000" almost identical, and so do word counts. So closeness
//! only says that two statements are on one subject, and the words decide whether they agree.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{forms, identifiers, is_filler, words};

/// Statements are on one subject from this cosine on, or from this share of words in common.
const SAME_SUBJECT_COSINE: f32 = 0.7;
const SAME_SUBJECT_OVERLAP: f32 = 0.55;

/// A statement in other words is a repeat from this cosine on.
const REWORDED_COSINE: f32 = 0.8;

/// Words that turn a statement round, or narrow it. `t` is the end of "don't".
const NEGATIONS: &[&str] = &[
    "avoid",
    "cannot",
    "except",
    "inte",
    "jamais",
    "kein",
    "keine",
    "mai",
    "não",
    "never",
    "nicht",
    "nie",
    "niet",
    "no",
    "non",
    "none",
    "not",
    "nunca",
    "pas",
    "t",
    "unless",
    "without",
    "не",
    "нет",
    "никогда",
];

/// A model puts the two words of such a pair side by side.
const OPPOSITES: [[&str; 2]; 16] = [
    ["above", "below"],
    ["add", "remove"],
    ["allowed", "forbidden"],
    ["before", "after"],
    ["enabled", "disabled"],
    ["first", "last"],
    ["include", "exclude"],
    ["increase", "decrease"],
    ["least", "most"],
    ["minimum", "maximum"],
    ["more", "less"],
    ["old", "new"],
    ["on", "off"],
    ["public", "private"],
    ["required", "optional"],
    ["true", "false"],
];

/// How alike two statements are, ordered from the least alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Likeness {
    /// They have something in common, at most.
    Related,
    /// They are on one subject, and differ in something that may matter: perhaps a correction.
    Variant,
    /// Nothing shows that they differ but their wording.
    Repeat,
}

/// How alike two statements are, and a score from 0 to 1. `cosine` is that of their vectors.
pub(crate) fn compare(left: &str, right: &str, cosine: Option<f32>) -> (Likeness, f32) {
    let (left, right) = (Statement::of(left), Statement::of(right));
    let shared = left.stems.intersection(&right.stems).count();
    let overlap = 2.0 * shared as f32 / (left.stems.len() + right.stems.len()).max(1) as f32;
    let score = cosine.map_or(overlap, |cosine| (cosine.clamp(0.0, 1.0) + overlap) / 2.0);
    let reaches = |threshold| cosine.is_some_and(|cosine| cosine >= threshold);
    if overlap < SAME_SUBJECT_OVERLAP && !reaches(SAME_SUBJECT_COSINE) {
        return (Likeness::Related, score);
    }
    let says_the_same = match [&left, &right].map(|it| it.stems.len() - shared) {
        [0, 0] => true,
        // An added word may be "stopped" or "only". One word for another may be "Monday" for "Friday".
        [0, _] | [_, 0] | [1, 1] => false,
        _ => reaches(REWORDED_COSINE) && !left.is_edit_of(&right),
    };
    let is_repeat = says_the_same
        && left.specifics == right.specifics
        && left.code.iter().all(|stem| right.sequence.contains(stem))
        && right.code.iter().all(|stem| left.sequence.contains(stem))
        && left.negations == right.negations
        && !left.has_opposite_in(&right)
        && !left.swaps_roles_with(&right);
    (if is_repeat { Likeness::Repeat } else { Likeness::Variant }, score)
}

/// The stems of the words of `text` that are not filler.
pub(crate) fn content_stems(text: &str) -> BTreeSet<String> {
    words(text).iter().filter(|it| !is_filler(it)).map(|it| forms::main_stem(it)).collect()
}

/// Of two statements that are the same but for letter case and spacing: whether a computer would
/// tell them apart, by a flag, a path, a name with an underscore, or what is quoted as code.
pub(crate) fn differ_by_meaningful_case(left: &str, right: &str) -> bool {
    fn exact(text: &str) -> impl Iterator<Item = &str> {
        let is_exact = |token: &&str| token.starts_with('-') || token.contains(['/', '_']);
        let code = text.split('`').skip(1).step_by(2).flat_map(str::split_whitespace);
        identifiers::tokens(text).filter(is_exact).chain(code).map(|it| it.trim_end_matches('.'))
    }
    !exact(left).eq(exact(right))
}

struct Statement {
    /// Every word's stem, filler too.
    sequence: Vec<String>,
    /// Without filler.
    stems: BTreeSet<String>,
    /// Numbers, identifiers and signs.
    specifics: BTreeSet<String>,
    /// The stems of what is quoted as code.
    code: BTreeSet<String>,
    negations: usize,
}

impl Statement {
    fn of(text: &str) -> Self {
        let all = words(text);
        let numbers = all.iter().filter(|word| word.contains(char::is_numeric)).cloned();
        let names = identifiers::tokens(text).filter_map(identifiers::identifier);
        let code = text.split('`').skip(1).step_by(2).flat_map(words);
        Self {
            specifics: numbers.chain(names).chain(signs(text)).collect(),
            code: code.map(|word| forms::main_stem(&word)).collect(),
            negations: all.iter().filter(|word| NEGATIONS.contains(&word.as_str())).count(),
            sequence: all.iter().map(|word| forms::main_stem(word)).collect(),
            stems: content_stems(text),
        }
    }

    /// Whether `other` is this sentence with some words exchanged where they stand.
    fn is_edit_of(&self, other: &Self) -> bool {
        let (own, others) = (&self.sequence, &other.sequence);
        let same = |(left, right): &(&String, &String)| left == right;
        let start = own.iter().zip(others).take_while(same).count();
        let end = own.iter().rev().zip(others.iter().rev()).take_while(same).count();
        2 * (start + end) >= own.len().min(others.len())
    }

    fn has_opposite_in(&self, other: &Self) -> bool {
        OPPOSITES.iter().any(|pair| {
            let stems = pair.map(forms::main_stem);
            let [own, others] =
                [self, other].map(|it| stems.each_ref().map(|stem| it.sequence.contains(stem)));
            own != others && own.contains(&true) && others.contains(&true)
        })
    }

    /// Whether three words come in the opposite order, as in "pnpm, not npm" and "npm, not pnpm".
    fn swaps_roles_with(&self, other: &Self) -> bool {
        let places: HashMap<_, _> = other.unrepeated().zip(0_usize..).collect();
        let (mut highest, mut highest_after_a_higher) = (0, 0);
        self.unrepeated().filter_map(|word| places.get(word).copied()).any(|place| {
            if place < highest {
                highest_after_a_higher = highest_after_a_higher.max(place);
            }
            highest = highest.max(place);
            place < highest_after_a_higher
        })
    }

    /// The words that come once, in order, without those that any sentence has anywhere.
    fn unrepeated(&self) -> impl Iterator<Item = &String> {
        let mut counts = HashMap::new();
        self.sequence.iter().for_each(|word| *counts.entry(word).or_insert(0) += 1);
        let counts_here = move |word: &&String| {
            counts[word] == 1
                && (self.stems.contains(*word) || ["to", "into"].contains(&word.as_str()))
        };
        self.sequence.iter().filter(counts_here)
    }
}

/// Comparisons and the like, which no word holds.
fn signs(text: &str) -> impl Iterator<Item = String> {
    text.matches(['<', '>', '≤', '≥', '^', '~', '%', '$', '€', '£']).map(str::to_owned)
}
