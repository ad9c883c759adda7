//! The words to look for: a spec's keywords, and the telling words of its questions.

use regex::bytes::{Regex, RegexSet};

use crate::{
    Result,
    tasks::documents::{CoverKind, TaskSpec},
};

/// A set of terms, one bit each.
pub(in crate::tasks) type TermSet = u128;

const KEYWORD_LIMIT: usize = 64;

/// Words that frame a question, and so say nothing of the lines that answer it.
const FRAME_WORDS: &str = "about affect after all and any anything are before been being between but \
    can cause caused cluster clusters common condition conditions could count did does each evidence \
    file files find for frequency frequent from had happen happened happens has have how into its kind \
    kinds line lines list log logs main many mention mentions minimal more most much not occur occurred \
    occurs often our out over pattern patterns say says see seen should show shows some than that the \
    their them then there these they this those time times top type types use used uses was went were \
    what when where which who why will window with would you your";

pub(in crate::tasks) struct Terms {
    /// As the spec gave them. They have the first bits.
    pub keywords: Vec<String>,
    /// For each question, the terms that it uses.
    pub by_question: Vec<TermSet>,
    /// The keywords and the words of the questions that hold a digit, such as `500`.
    pub values: Vec<String>,
    /// The keywords, and those values that are terms. Each gets a claim if any line holds it.
    pub required: TermSet,
    any: Regex,
    each: RegexSet,
}

impl Terms {
    pub fn of(spec: &TaskSpec) -> Result<Self> {
        let mut keywords: Vec<String> = Vec::new();
        for keyword in spec.required(CoverKind::Keyword) {
            if keywords.len() == KEYWORD_LIMIT || keyword.contains('\n') {
                return Err(TaskSpec::invalid(format!(
                    "it may have {KEYWORD_LIMIT} keywords, each of one line"
                )));
            }
            if keywords.iter().all(|known| known.to_lowercase() != keyword.to_lowercase()) {
                keywords.push(keyword.into());
            }
        }
        let mut patterns: Vec<String> = keywords.iter().map(|keyword| literal(keyword)).collect();
        let mut add = |text: &str| -> TermSet {
            let mut set = 0;
            for pattern in telling_words(text) {
                let bit =
                    patterns.iter().position(|known| *known == pattern).unwrap_or(patterns.len());
                if bit < TermSet::BITS as usize {
                    patterns.extend((bit == patterns.len()).then_some(pattern));
                    set |= 1 << bit;
                }
            }
            set
        };
        let mut by_question: Vec<TermSet> =
            spec.questions.iter().map(|question| add(question)).collect();
        for module in spec.required(CoverKind::Module) {
            by_question[0] |= add(module);
        }
        for (set, question) in by_question.iter_mut().zip(&spec.questions) {
            let asked =
                |keyword: &String| question.to_lowercase().contains(&keyword.to_lowercase());
            *set |= (0..)
                .zip(&keywords)
                .filter(|(_, keyword)| asked(keyword))
                .map(|(bit, _)| 1 << bit)
                .sum::<TermSet>();
        }
        let words = spec.questions.iter().flat_map(|question| {
            question.split(|it: char| it.is_whitespace() || "=`\"".contains(it))
        });
        let words = words.map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
        let values: Vec<String> = words
            .chain(keywords.iter().map(String::as_str))
            .filter(|word| word.contains(|it: char| it.is_ascii_digit()))
            .take(KEYWORD_LIMIT)
            .map(String::from)
            .collect();
        let of_values = values
            .iter()
            .flat_map(|value| telling_words(value))
            .filter_map(|pattern| patterns.iter().position(|known| *known == pattern));
        let required = of_values.chain(0..keywords.len()).fold(0, |set, bit| set | 1 << bit);
        // The empty class matches nothing, where an empty pattern would match everything.
        let any = if patterns.is_empty() { "[a&&b]".into() } else { patterns.join("|") };
        let too_long =
            |cause: regex::Error| TaskSpec::invalid(format!("its keywords are too long: {cause}"));
        let (any, each) =
            (Regex::new(&any).map_err(too_long)?, RegexSet::new(&patterns).map_err(too_long)?);
        Ok(Self { keywords, by_question, values, required, any, each })
    }

    /// The first term from `start` on. `lowered` is text with its ASCII letters in lower case, which
    /// lets the search use exact literals, many times faster than ignoring case.
    pub fn find(&self, lowered: &[u8], start: usize) -> Option<std::ops::Range<usize>> {
        self.any.find_at(lowered, start).map(|found| found.range())
    }

    pub fn all_in(&self, lowered: &[u8]) -> TermSet {
        self.each.matches(lowered).iter().map(|bit| 1 << bit).sum()
    }
}

fn literal(text: &str) -> String {
    let escaped = regex::escape(&text.to_ascii_lowercase());
    if text.is_ascii() { escaped } else { format!("(?i:{escaped})") }
}

/// A pattern for each word, less its ending. A short one must start a word, so `api` misses `rapid`.
fn telling_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .map(str::to_lowercase)
        .filter(|word| {
            word.chars().count() >= 3 && FRAME_WORDS.split(' ').all(|frame| frame != word)
        })
        .map(|word| {
            let stems = ["ies", "ing", "ed", "es", "s"]
                .iter()
                .filter_map(|ending| word.strip_suffix(ending));
            let stem = stems.into_iter().find(|stem| stem.len() >= 4).unwrap_or(&word);
            if stem.len() <= 4 && stem.is_ascii() {
                format!(r"(?-u:\b){stem}")
            } else {
                literal(stem)
            }
        })
}
