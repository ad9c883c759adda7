//! Finds the span that a locator names, and compares it with the quote or the hash.

use std::{
    cell::OnceCell,
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{
    json::Json,
    lines::LineCursor,
    span::{Miss, SPAN_LIMIT_BYTES, Wanted},
    stack,
};
use crate::tasks::{
    Workspace,
    documents::{Claim, Evidence, Locator, PATH_LIMIT_BYTES, TaskSpec},
    sources::{Unread, named_files, read_bytes_at},
    symbols::Outline,
    workspace::Place,
};

pub(in crate::tasks) struct Checker<'a> {
    project: &'a Workspace,
    spec: Option<&'a TaskSpec>,
    /// Listed only once a locator leaves the root.
    named: OnceCell<HashSet<PathBuf>>,
    lines: Option<LineCursor>,
    outline: Option<(PathBuf, Result<Outline, Unread>)>,
    json: Option<(PathBuf, Result<Json, Miss>)>,
}

/// What became of one piece of evidence. No reason repeats text of the source.
#[derive(Debug, Clone)]
pub(in crate::tasks) enum Outcome<T> {
    Held(T),
    Failed(String),
    Unchecked(String),
}

impl<T> Outcome<T> {
    pub fn held(self) -> Option<T> {
        if let Self::Held(value) = self { Some(value) } else { None }
    }
}

impl<'a> Checker<'a> {
    pub fn new(project: &'a Workspace, spec: Option<&'a TaskSpec>) -> Self {
        Self { project, spec, named: OnceCell::new(), lines: None, outline: None, json: None }
    }

    /// The outcome of each piece of each claim's evidence, with what `keep` makes of a span that holds.
    pub fn check<T: Clone>(
        &mut self,
        claims: &[&Claim],
        keep: impl Fn(&Evidence, &[u8]) -> T,
    ) -> Vec<Vec<Outcome<T>>> {
        let pending =
            |claim: &&Claim| vec![Outcome::Unchecked(String::new()); claim.evidence.len()];
        let mut outcomes: Vec<_> = claims.iter().map(pending).collect();
        let evidence = claims.iter().flat_map(|claim| &claim.evidence);
        let mut work: Vec<_> = evidence.zip(outcomes.iter_mut().flatten()).collect();
        // In this order, one pass over a file serves all of its line ranges.
        work.sort_by_key(|(evidence, _)| match evidence.locator {
            Locator::LineRange { start, .. } => (evidence.path(), start),
            _ => (evidence.path(), 0),
        });
        for (evidence, outcome) in work {
            *outcome = match self.span(evidence) {
                Ok(span) => Outcome::Held(keep(evidence, &span)),
                Err(Miss::Wrong(reason)) => Outcome::Failed(reason),
                Err(Miss::Unread(missing @ Unread::Missing)) => {
                    Outcome::Failed(missing.to_string())
                }
                Err(Miss::Unread(Unread::Because(reason))) => Outcome::Unchecked(reason),
            };
        }
        outcomes
    }

    /// The cited span, if it holds what the evidence says.
    fn span(&mut self, evidence: &Evidence) -> Result<Vec<u8>, Miss> {
        let wanted = Wanted::of(evidence)?;
        let Place { name, file, .. } = self.place(evidence)?;
        match &evidence.locator {
            &Locator::LineRange { start, end, .. } => {
                if start == 0 || start > end {
                    return Err(Miss::Wrong(format!(
                        "lines {start}-{end} are no range; lines count from 1"
                    )));
                }
                wanted.in_start_of(
                    LineCursor::at(&mut self.lines, &file, start)?.read(start, Some(end))?,
                )
            }
            Locator::ToolCall { .. } => {
                wanted.in_start_of(LineCursor::at(&mut self.lines, &file, 1)?.read(1, None)?)
            }
            &Locator::ByteRange { start, end, .. } => {
                let length = end.checked_sub(start).filter(|&length| length > 0);
                let length = length.ok_or_else(|| {
                    Miss::Wrong(format!("bytes {start}-{end} are no range; the end is left out"))
                })?;
                let read = length.min(SPAN_LIMIT_BYTES as u64);
                let bytes = read_bytes_at(&file, start, read)?;
                if (bytes.len() as u64) < read {
                    return Err(Miss::Wrong(format!("the file ends before byte {end}")));
                }
                wanted.in_start_of((bytes, read == length))
            }
            Locator::SymbolRange { symbol, kind, .. } => {
                let outline = match parsed(&mut self.outline, &file, || Outline::read(&name, &file))
                {
                    Ok(outline) => outline,
                    Err(cause) => return Err(self.without_outline(&file, &wanted, cause)),
                };
                let found =
                    outline.find(symbol).filter(|found| kind.is_none_or(|kind| found.is_a(kind)));
                let spans = found.flat_map(|found| {
                    [*found.lines.start(), found.preamble_line]
                        .map(|first| outline.lines(first, *found.lines.end()))
                });
                wanted.in_any(spans, "the file defines no such symbol")
            }
            Locator::JsonPath { path, .. } => {
                parsed(&mut self.json, &file, || Json::read(&file))?.find(path, &wanted)
            }
            Locator::StackSignature { signature } => stack::find(&file, signature, &wanted),
        }
    }

    /// A symbol that cannot be looked up is unchecked, but a quote that its whole file lacks is wrong.
    fn without_outline(&mut self, file: &Path, wanted: &Wanted, cause: Unread) -> Miss {
        let quote_alone = Wanted { quote: wanted.quote.clone(), hash: None };
        let cursor = LineCursor::at(&mut self.lines, file, 1).ok();
        match cursor.and_then(|cursor| cursor.read(1, None).ok()) {
            Some((text, true)) if quote_alone.fault(&text).is_some() => {
                Miss::Wrong("the quote is nowhere in the file".into())
            }
            _ => cause.into(),
        }
    }

    /// The file to read. One that the task may not read is refused before it is opened.
    fn place(&self, evidence: &Evidence) -> Result<Place, Miss> {
        let Some(path) = evidence.path() else { return self.saved_output(&evidence.locator) };
        if path.len().max(evidence.source.len()) > PATH_LIMIT_BYTES {
            return Err(Miss::Wrong(format!("its path is over {PATH_LIMIT_BYTES} bytes")));
        }
        let place = self.project.place(path);
        let named = || {
            self.spec.filter(|_| !self.project.confined).map(|spec| named_files(self.project, spec))
        };
        if !place.inside
            && !self.named.get_or_init(|| named().unwrap_or_default()).contains(&place.file)
        {
            return Err(Miss::Wrong("refused unread: the locator leaves the project root, and the spec names no such input".into()));
        }
        // `source` may be a mere label, but must not pass one file's words off as another's.
        let labelled = self.project.place(&evidence.source);
        if labelled.file != place.file && labelled.inside && labelled.file.is_file() {
            return Err(Miss::Wrong("`source` names one file and the locator another".into()));
        }
        if matches!(evidence.locator, Locator::StackSignature { .. })
            && !path.contains(['/', '.'])
            && !place.file.exists()
        {
            return Err(Unread::Because(
                "its source names no file to look for the trace in".into(),
            )
            .into());
        }
        Ok(place)
    }

    fn saved_output(&self, locator: &Locator) -> Result<Place, Miss> {
        let saved = match locator {
            Locator::ToolCall { tool, args_hash, .. } => {
                self.project.tool_output(tool, args_hash).ok()
            }
            _ => None,
        };
        let unsaved = || {
            Unread::Because("the call's output was not saved, and no call is run again".into())
                .into()
        };
        saved.filter(|place| place.file.is_file()).ok_or_else(unsaved)
    }
}

/// What `parse` made of `file`, or why it failed. `slot` keeps either for the file's next citation.
fn parsed<'a, T, E: Clone>(
    slot: &'a mut Option<(PathBuf, Result<T, E>)>,
    file: &Path,
    parse: impl FnOnce() -> Result<T, E>,
) -> Result<&'a T, E> {
    slot.take_if(|(known, _)| known != file);
    slot.get_or_insert_with(|| (file.into(), parse())).1.as_ref().map_err(E::clone)
}
