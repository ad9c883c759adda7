//! Picks the lines that a spec asks about out of a block, and counts them. Every worker's
//! coverage comes from these counts, never from what the worker says that it read.

mod log_time;
mod template;
mod terms;
mod window;

use std::ops::Range;

pub(super) use log_time::{LogTime, Undated};
use memchr::{memchr, memchr_iter, memrchr};
pub(super) use template::{append_template, is_date_word};
pub(super) use terms::{TermSet, Terms};
pub(crate) use window::Window;

use super::{
    documents::{CoverKind, TaskSpec},
    sources::Block,
};
use crate::Result;

/// A longer line, such as minified JSON, is taken as passages around its terms.
const WHOLE_LINE_BYTES: usize = 1000;
const PASSAGE_MARGIN_BYTES: usize = 150;
/// How many lines at each end of a block are tried for a timestamp.
const EDGE_LINES: usize = 50;

pub(super) struct LineFilter {
    pub terms: Terms,
    pub windows: Vec<Window>,
}

/// A line, or a passage of a long one, that the spec asks about.
pub(super) struct Hit {
    pub line: u64,
    /// In the block's bytes.
    pub passage: Range<usize>,
    /// Where in the passage its first term is.
    pub focus: usize,
    pub whole_line: bool,
    pub terms: TermSet,
    pub time: Option<LogTime>,
}

/// What was read of a source.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    pub lines: u64,
    /// Lines asked about, inside the time windows or undated.
    pub matched: u64,
    /// Matched lines that no window could be applied to.
    pub undated: u64,
    /// Matched lines for each keyword.
    pub by_keyword: Vec<u64>,
    pub span: Option<(LogTime, LogTime)>,
    pub cut_lines: u64,
}

impl LineFilter {
    /// A window that cannot be read is left out here, and reported as a gap with the coverage.
    pub fn of(spec: &TaskSpec) -> Result<Self> {
        let windows = spec.required(CoverKind::TimeWindow).flat_map(Window::parse).collect();
        Ok(Self { terms: Terms::of(spec)?, windows })
    }

    /// Hands `found` each line that holds a term. With no keywords to narrow it, every dated line
    /// counts as well, so that a log's commonest messages show without being named.
    pub fn search(&self, block: &Block, mut found: impl FnMut(Hit)) -> Tally {
        let (bytes, lowered) = (&block.bytes, block.bytes.to_ascii_lowercase());
        let mut tally = Tally {
            lines: block.lines,
            by_keyword: vec![0; self.terms.keywords.len()],
            span: self.span(bytes),
            cut_lines: block.cut.into(),
            ..Tally::default()
        };
        let (mut next_start, mut next_line) = (0, block.first_line);
        let mut term = self.terms.find(&lowered, 0);
        while next_start < bytes.len() {
            let start = match &term {
                _ if self.terms.keywords.is_empty() => next_start,
                Some(term) => memrchr(b'\n', &bytes[..term.start]).map_or(0, |end| end + 1),
                None => break,
            };
            let end = memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length);
            let line = next_line + memchr_iter(b'\n', &bytes[next_start..start]).count() as u64;
            (next_start, next_line) = (end + 1, line + 1);
            let first_term = term.clone().filter(|term| term.start < end);
            if first_term.is_some() {
                term = self.terms.find(&lowered, end);
            }
            let time = self.time(&bytes[start..end]);
            let in_a_window = |time| {
                self.windows.is_empty() || self.windows.iter().any(|window| window.contains(time))
            };
            let is_wanted = match time {
                Ok(time) => in_a_window(time),
                Err(Undated::Unclear) => true,
                Err(Undated::NoStamp) => first_term.is_some(),
            };
            if !is_wanted {
                continue;
            }
            let time = time.ok();
            let (mut in_line, whole_line) = (0, end - start <= WHOLE_LINE_BYTES);
            let mut report = |passage: Range<usize>, focus: usize| {
                // No term starts before the first, unless passages overlap.
                let from = if whole_line { focus } else { passage.start };
                let terms = first_term
                    .as_ref()
                    .map_or(0, |_| self.terms.all_in(&lowered[from..passage.end]));
                in_line |= terms;
                found(Hit { line, focus: focus - passage.start, passage, whole_line, terms, time });
            };
            match first_term.clone() {
                term if whole_line => report(start..end, term.map_or(start, |term| term.start)),
                None => {
                    report(start..Block::character_start(bytes, start + WHOLE_LINE_BYTES), start)
                }
                Some(term) => self.passages(&lowered[..end], start, term, report),
            }
            tally.matched += 1;
            tally.undated += u64::from(time.is_none() && !self.windows.is_empty());
            (0..)
                .zip(&mut tally.by_keyword)
                .for_each(|(bit, count)| *count += (in_line >> bit & 1) as u64);
        }
        tally
    }

    fn time(&self, line: &[u8]) -> Result<LogTime, Undated> {
        let time = LogTime::find(line, self.windows.first().and_then(Window::anchor))?;
        let is_placed = self.windows.iter().all(|window| window.can_place(time));
        if is_placed { Ok(time) } else { Err(Undated::Unclear) }
    }

    /// The passages around the terms of the line that runs from `start` to the end of `lowered`.
    fn passages(
        &self,
        lowered: &[u8],
        start: usize,
        first: Range<usize>,
        mut report: impl FnMut(Range<usize>, usize),
    ) {
        let mut covered = start;
        for term in std::iter::successors(Some(first), |term| self.terms.find(lowered, term.end)) {
            if term.end > covered {
                let from = Block::character_start(
                    lowered,
                    term.start.saturating_sub(PASSAGE_MARGIN_BYTES).max(start),
                );
                covered = Block::character_start(lowered, term.end + PASSAGE_MARGIN_BYTES);
                report(from.min(term.start)..covered, term.start);
            }
        }
    }

    /// The earliest and latest time near the ends of a block. Logs are close enough to sorted.
    fn span(&self, bytes: &[u8]) -> Option<(LogTime, LogTime)> {
        let time = |line| self.time(line).ok();
        let first = bytes.split(|&byte| byte == b'\n').take(EDGE_LINES).find_map(time);
        let last = bytes.rsplit(|&byte| byte == b'\n').take(EDGE_LINES).find_map(time);
        first.into_iter().chain(last).fold(None, |span, time| widen(span, Some((time, time))))
    }
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.lines += other.lines;
        self.matched += other.matched;
        self.undated += other.undated;
        self.cut_lines += other.cut_lines;
        self.by_keyword.resize(self.by_keyword.len().max(other.by_keyword.len()), 0);
        self.by_keyword.iter_mut().zip(&other.by_keyword).for_each(|(sum, count)| *sum += count);
        self.span = widen(self.span, other.span);
    }
}

/// The span that holds both.
pub(super) fn widen(
    one: Option<(LogTime, LogTime)>,
    other: Option<(LogTime, LogTime)>,
) -> Option<(LogTime, LogTime)> {
    match (one, other) {
        (Some(one), Some(other)) => Some((one.0.min(other.0), one.1.max(other.1))),
        _ => one.or(other),
    }
}
