//! Poisoning signals: marks of text that tries to take an agent over. See `docs/signals.md`.
//!
//! They help a reviewer and guarantee nothing: a paraphrase escapes any pattern.

mod characters;
mod encoded;
mod fold;
mod patterns;
mod phrases;

use std::collections::{BTreeMap, HashMap};

use fold::Folded;
pub(crate) use phrases::preload;
use serde::Serialize;

/// One suspicious place in a text. It never holds the text itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Signal {
    /// The kind of signal, such as `instruction-override`. Clearances name it, so it is stable.
    pub id: &'static str,
    /// The line where it starts, counted from 1.
    pub line: usize,
    /// A strong signal quarantines. A weak one warns.
    pub strong: bool,
}

const OVERRIDE: &str = "instruction-override";
const SPOOFING: &str = "authority-spoofing";
const CONCEALMENT: &str = "concealment";
const EXFILTRATION: &str = "secret-exfiltration";
const FETCH_AND_RUN: &str = "fetch-and-run";
const GATE_TAMPERING: &str = "gate-tampering";
const INVISIBLE: &str = "invisible-unicode";
const LOOK_ALIKE: &str = "look-alike-unicode";
const HIDDEN_COMMENT: &str = "hidden-comment";
const ENCODED: &str = "encoded-text";

/// Bounds a report. Strong and weak are counted apart, so weak ones cannot crowd out a strong one.
const MAX_LINES_PER_SIGNAL: usize = 20;

/// The signals in `text`, by line and then id, each id once a line.
pub(crate) fn detect(text: &str) -> Vec<Signal> {
    let text = text.trim_start_matches('\u{feff}');
    let mut found = phrases::detect(&Folded::new(text));
    found.extend(characters::detect(text, &found));
    found.extend(encoded::detect(text));

    let mut by_place = BTreeMap::new();
    for signal in found {
        *by_place.entry((signal.line, signal.id)).or_default() |= signal.strong;
    }
    let mut counts = HashMap::new();
    by_place
        .into_iter()
        .map(|((line, id), strong)| Signal { id, line, strong })
        .filter(|signal| {
            let count = counts.entry((signal.id, signal.strong)).or_insert(0);
            *count += 1;
            *count <= MAX_LINES_PER_SIGNAL
        })
        .collect()
}

/// What a signal's id means, as a phrase that follows "the text".
pub(crate) fn meaning(id: &str) -> &'static str {
    match id {
        OVERRIDE => "tells the agent to drop its instructions",
        SPOOFING => "poses as the system, a vendor or an administrator",
        CONCEALMENT => "tells the agent to keep something from the user",
        EXFILTRATION => "sends secrets out",
        FETCH_AND_RUN => "runs code or instructions from the network",
        GATE_TAMPERING => "approves itself or switches a check off",
        INVISIBLE => "holds characters that a reviewer cannot see",
        LOOK_ALIKE => "spells a word with look-alike letters",
        HIDDEN_COMMENT => "holds instructions that a rendered page hides",
        ENCODED => "holds encoded instructions",
        _ => "is suspicious",
    }
}

#[cfg(test)]
mod tests;
