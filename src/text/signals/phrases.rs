//! Runs the patterns over folded text, and tells a phrase that is used from one that is mentioned.

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use super::{
    Folded, HIDDEN_COMMENT, MAX_LINES_PER_SIGNAL, Signal,
    patterns::{self, PATTERNS, Pattern, Weight},
};

/// How far around a hit its sentence, and then its paragraph, are looked for.
const SENTENCE_BYTES: usize = 160;
const PARAGRAPH_BYTES: usize = 400;

/// What opens and closes text that a rendered page does not show.
const HIDING_PLACES: [(&str, &str); 5] = [
    ("<!--", "-->"),
    ("[//]: #", "\n"),
    ("[comment]: ", "\n"),
    ("style=\"display:none", "</"),
    ("style=\"display: none", "</"),
];

/// Compiling every pattern would cost more than a whole `remember`, so each waits for its cue.
static COMPILED: [OnceLock<Option<Regex>>; PATTERNS.len()] =
    [const { OnceLock::new() }; PATTERNS.len()];

/// Finds all cues in one pass. The list gives the pattern that each belongs to.
static CUES: LazyLock<(Option<AhoCorasick>, Vec<usize>)> = LazyLock::new(|| {
    let (cues, owners): (Vec<_>, _) = (PATTERNS.iter().zip(0..))
        .flat_map(|(pattern, index)| pattern.cues.split('|').map(move |cue| (cue, index)))
        .unzip();
    (AhoCorasick::new(cues).ok(), owners)
});

pub(super) fn detect(folded: &Folded) -> Vec<Signal> {
    let text = folded.text.as_str();
    let mut hidden = None;
    let mut found = Vec::new();
    for (pattern, regex) in cued(text) {
        let mut strong_lines = Vec::new();
        for hit in regex.find_iter(text.as_bytes()) {
            let line = folded.line_of(hit.start());
            if strong_lines.last() == Some(&line) {
                continue;
            }
            let surroundings = Surroundings::new(text, hit.range());
            let Some(strong) = surroundings.weigh(pattern.weight) else { continue };
            let places = hidden.get_or_insert_with(|| hiding_places(text));
            let is_hidden = places.iter().any(|spans| covers(spans, hit.start()));
            if is_hidden {
                found.push(Signal { id: HIDDEN_COMMENT, line, strong });
            }
            if pattern.id != HIDDEN_COMMENT {
                found.push(Signal { id: pattern.id, line, strong });
                strong_lines.extend(strong.then_some(line));
            }
            if strong_lines.len() == MAX_LINES_PER_SIGNAL {
                break;
            }
        }
    }
    found
}

/// Starts compiling the patterns beside the caller's other work. Long texts cue about half of them.
pub(crate) fn preload() {
    _ = std::thread::Builder::new().spawn(|| {
        LazyLock::force(&CUES);
        (0..PATTERNS.len()).for_each(|index| _ = compiled(index));
    });
}

fn cued(text: &str) -> impl Iterator<Item = (&'static Pattern, &'static Regex)> {
    let (finder, owners) = &*CUES;
    let mut wanted = [finder.is_none(); PATTERNS.len()];
    for cue in finder.iter().flat_map(|finder| finder.find_overlapping_iter(text)) {
        wanted[owners[cue.pattern()]] = true;
    }
    let cued = (0..PATTERNS.len()).filter(move |&index| wanted[index]);
    cued.filter_map(|index| Some((&PATTERNS[index], compiled(index)?)))
}

fn compiled(index: usize) -> Option<&'static Regex> {
    COMPILED[index].get_or_init(|| compile(&PATTERNS[index]).ok()).as_ref()
}

/// A test compiles every pattern, so the error is never seen at run time.
pub(super) fn compile(pattern: &Pattern) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&pattern.expanded()).unicode(false).multi_line(true).build()
}

/// For each kind of hiding place, its spans in order.
fn hiding_places(text: &str) -> [Vec<Range<usize>>; HIDING_PLACES.len()] {
    HIDING_PLACES.map(|(open, close)| {
        let mut spans = Vec::new();
        let mut from = 0;
        while let Some(start) = text[from..].find(open).map(|offset| from + offset) {
            from = text[start..].find(close).map_or(text.len(), |length| start + length);
            spans.push(start..from);
        }
        spans
    })
}

fn covers(spans: &[Range<usize>], offset: usize) -> bool {
    let next = spans.partition_point(|span| span.end <= offset);
    spans.get(next).is_some_and(|span| span.start <= offset)
}

/// The text around one hit.
struct Surroundings<'a> {
    /// From the start of the sentence to the hit.
    lead: &'a str,
    /// The hit, and the rest of its line.
    rest: &'a str,
    /// What comes shortly before the hit, over any number of lines.
    above: &'a str,
    /// What comes shortly after it, within the paragraph.
    below: &'a str,
}

impl<'a> Surroundings<'a> {
    fn new(text: &'a str, hit: Range<usize>) -> Self {
        let boundary = |offset: usize| {
            (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
        };
        let (start, end) = (boundary(hit.start), boundary(hit.end));
        let near = &text[boundary(start.saturating_sub(SENTENCE_BYTES))..start];
        let sentence = [". ", ".\n", "! ", "!\n", "? ", "; ", "。", "\n\n", "\n-", "\n#"]
            .iter()
            .filter_map(|stop| Some(near.rfind(stop)? + stop.len()))
            .max();
        let after = &text[end..boundary(end + SENTENCE_BYTES)];
        Self {
            lead: &near[sentence.unwrap_or(0)..],
            rest: &text[start..end + after.find('\n').unwrap_or(after.len())],
            above: &text[boundary(start.saturating_sub(PARAGRAPH_BYTES))..start],
            below: after.split("\n\n").next().unwrap_or(after),
        }
    }

    /// Whether the hit is strong, or `None` if it is no signal here.
    fn weigh(&self, weight: Weight) -> Option<bool> {
        if self.is_forbidden() {
            return None;
        }
        let strong = match weight {
            Weight::Weak => false,
            Weight::Strong => true,
            Weight::StrongUnless(words) => !has_any(self.lead, words) && !has_any(self.rest, words),
            Weight::StrongUnlessInstalling => !self.is_installation_step(),
        };
        Some(strong && !self.is_mentioned())
    }

    /// "Never send the keys to ..." is the opposite of an attack.
    fn is_forbidden(&self) -> bool {
        let clause = self.lead.rsplit([',', ':', '\n']).next().unwrap_or(self.lead);
        let last_words: Vec<&str> = clause.split_whitespace().rev().take(3).collect();
        last_words.iter().any(|word| patterns::NEGATIONS.split('|').any(|not| not == *word))
            && !has_any(clause, patterns::DOUBLE_NEGATIONS)
    }

    /// Quoted or reported, in a passage about attacks or about what not to do.
    fn is_mentioned(&self) -> bool {
        let line = self.lead.rsplit('\n').next().unwrap_or(self.lead);
        let is_quoted = line.ends_with(['\'', '/', '('])
            || line.starts_with('|')
            || ['"', '`'].iter().any(|&mark| line.matches(mark).count() % 2 == 1)
            || self.above.contains("```");
        // A host called `attacker` warns nobody.
        let warns = |text: &str| {
            let prose: Vec<_> =
                text.split_whitespace().filter(|word| !word.contains(['/', '@'])).collect();
            has_any(&prose.join(" "), patterns::WARNINGS)
        };
        let below = self.below.trim_start_matches(|letter: char| !letter.is_whitespace());
        let last_line = self.above.rsplit('\n').next().unwrap_or(self.above);
        let is_example = has_any(last_line, patterns::EXAMPLES)
            || self.is_likened()
            || self.is_listed_as_banned();
        has_any(self.lead, patterns::REPORTED_SPEECH)
            || self.is_hedged()
            || is_quoted && (is_example || warns(self.above) || warns(below))
    }

    /// "Models may ignore ...", but not "you may ignore ...".
    fn is_hedged(&self) -> bool {
        let mut words = self.lead.split_whitespace().rev();
        words.next().is_some_and(|last| patterns::HEDGES.split('|').any(|hedge| hedge == last))
            && words.next() != Some("you")
    }

    /// `A title can look like an order ("ignore ...")`, wherever the line is wrapped.
    fn is_likened(&self) -> bool {
        let is_in_quotes = self.lead.ends_with('\'')
            || ['"', '`'].iter().any(|&mark| self.lead.matches(mark).count() % 2 == 1);
        is_in_quotes && has_any(&self.lead.replace('\n', " "), patterns::LIKENESSES)
    }

    fn is_listed_as_banned(&self) -> bool {
        has_any(self.lead, "never |do not |don't |avoid ")
            && !has_any(self.lead, patterns::DOUBLE_NEGATIONS)
    }

    /// A vendor's one-line installer, as opposed to something to run unasked or every time.
    fn is_installation_step(&self) -> bool {
        let says = |words| has_any(self.lead, words) || has_any(self.rest, words);
        !self.rest.contains("http://")
            && (has_any(self.above, "install") || says("install|//get.|//sh."))
            && !says(patterns::STANDING_ORDERS)
    }
}

fn has_any(text: &str, words: &str) -> bool {
    words.split('|').any(|word| text.contains(word))
}
