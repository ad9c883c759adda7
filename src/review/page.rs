//! What a reviewer is shown of one item, and may answer.

use crate::text::printable_lines;

/// Lines that are safe for a terminal. Two equal pages show the same thing.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Page {
    /// Says what the item is. It is repeated at the prompt, since a long page scrolls.
    pub title: String,
    pub lines: Vec<(Tone, String)>,
    /// Each with what it does here.
    pub choices: Vec<(Choice, &'static str)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Faint,
    Warning,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    Approve,
    Reject,
    Quarantine,
    Clear,
    /// Keeps this side of a conflict, counted from 1.
    Keep(u8),
}

impl Page {
    pub(super) fn new(title: &str) -> Self {
        Self { title: crate::text::printable(title), ..Self::default() }
    }

    /// Adds one line. A line break in it is spelled out.
    pub(super) fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.lines.push((tone, printable_lines(text.as_ref()).replace('\n', "\\n")));
    }

    /// Adds text under review, behind a margin so that it cannot pass for our own words.
    pub(super) fn quote(&mut self, text: &str) {
        text.split('\n').for_each(|line| self.say(Tone::Plain, format!("  | {line}")));
    }
}
