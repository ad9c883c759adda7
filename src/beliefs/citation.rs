//! Evidence as a caller gives it, and how it becomes an event.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use ledger_format::{
    EventId, Evidence, Hash, Locator, Quality, Record, Relation, Sensitivity, Slot, Source,
};

use crate::{
    Error, Result,
    ledger::{Group, View},
    project::relative_path,
    text,
};

pub(super) const MAX_CITED_FILE_BYTES: u64 = 256 << 20;

/// A piece of evidence. As text it is `QUALITY:SOURCE`.
#[derive(Debug, Clone)]
pub struct Citation {
    quality: Quality,
    source: String,
    is_label: bool,
    relation: Relation,
    group: Option<String>,
    quote: Option<String>,
    directory: Option<PathBuf>,
}

enum Cited<'a> {
    File { path: String, digest: Hash, lines: Option<(u64, u64, Hash)> },
    Url(&'a str),
    Label(&'a str),
    Belief(EventId),
}

impl Citation {
    /// Supporting evidence from `source`: `PATH[#L3-L9]` or `PATH:3-9` for a file of the project, a
    /// URL, or `belief/ID`. Anything else is kept as a label, and a file outside the project is never read.
    pub fn new(quality: Quality, source: impl Into<String>) -> Self {
        let source = source.into();
        Self {
            quality,
            source,
            is_label: false,
            relation: Relation::Supports,
            group: None,
            quote: None,
            directory: None,
        }
    }

    /// Supporting evidence whose source is only a name, whatever it looks like.
    pub fn label(quality: Quality, label: impl Into<String>) -> Self {
        Self { is_label: true, ..Self::new(quality, label) }
    }

    /// Sets how it bears on the claim.
    pub fn relation(self, relation: Relation) -> Self {
        Self { relation, ..self }
    }

    /// Names its independence group. Evidence in one group counts once.
    pub fn group(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    /// Adds a short quote from the source.
    pub fn quote(self, quote: impl Into<String>) -> Self {
        Self { quote: Some(quote.into()), ..self }
    }

    /// The id of the belief that it cites, as it was typed.
    pub(crate) fn belief(&self) -> Option<&str> {
        self.source.trim().strip_prefix("belief/").filter(|_| !self.is_label)
    }

    /// The same, with anything that could name a file kept as a label.
    pub(crate) fn without_file(self) -> Self {
        let is_url = self.source.contains("://") && !self.source.trim().starts_with("file://");
        Self { is_label: self.is_label || !is_url && self.belief().is_none(), ..self }
    }

    /// Looks for a relative path here before looking from the project's root.
    pub(crate) fn typed_in(self, directory: &Path) -> Self {
        Self { directory: Some(directory.to_owned()), ..self }
    }

    /// Adds the evidence event to `group`.
    pub(crate) fn draft(
        &self,
        group: &mut Group,
        view: &View,
        root: &Path,
        claim: EventId,
        sensitivity: Sensitivity,
    ) -> Result<EventId> {
        let cited = self.resolve(view, root)?;
        Ok(group.push(|texts| {
            let (source, source_digest, lines) = match cited {
                Cited::File { path, digest, lines } => (Source::File(path), Some(digest), lines),
                Cited::Url(url) => (Source::Url(texts.add(url, sensitivity)), None, None),
                Cited::Label(label) => (Source::Label(texts.add(label, sensitivity)), None, None),
                Cited::Belief(id) => (Source::Belief(id), None, None),
            };
            Evidence {
                claim,
                quality: self.quality,
                relation: self.relation,
                group: self.group.clone(),
                source,
                source_digest,
                locator: lines.map(|(start, end, _)| Locator::LineRange { start, end }),
                span_digest: lines.map(|(.., digest)| digest),
                quote: self.quote.as_ref().map(|quote| texts.add(quote, sensitivity)),
            }
        }))
    }

    /// The free text that a reader could be shown with the belief.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        [self.source.as_str()].into_iter().chain(self.quote.as_deref()).chain(self.group.as_deref())
    }

    /// The source, if it is spelled like a file and yet will be kept as a label.
    pub(crate) fn missed_file(&self, root: &Path) -> Option<&str> {
        let source = self.source.trim();
        let is_spelled_so = !source.contains(char::is_whitespace)
            && !source.contains("://")
            && source.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
            && matches!(split_lines(source), Ok((_, None)));
        let is_file =
            self.find_file(root, source).is_some() || self.find_numbered(root, source).is_some();
        (is_spelled_so && !is_file).then_some(source)
    }

    fn resolve(&self, view: &View, root: &Path) -> Result<Cited<'_>> {
        let source = self.source.trim();
        if source.is_empty() {
            return Err(bad_evidence("the evidence names no source".to_owned()));
        }
        if self.is_label {
            return Ok(Cited::Label(source));
        }
        let in_project = |path: &&str| {
            let file = split_lines(path).ok().and_then(|(path, _)| self.find_file(root, path));
            file.is_some() || self.find_numbered(root, path).is_some()
        };
        let source = source.strip_prefix("file://").filter(in_project).unwrap_or(source);
        if source.contains("://") {
            return Ok(Cited::Url(source));
        }
        if let Some(id) = source.strip_prefix("belief/").filter(|_| !root.join(source).is_file()) {
            return view.find_belief(id).map(|(belief, _)| Cited::Belief(belief.id));
        }
        if let Some((path, lines)) = self.find_numbered(root, source) {
            return read_file(root, path, Some(lines));
        }
        let (path, lines) = split_lines(source)?;
        match self.find_file(root, path) {
            Some(path) => read_file(root, path, lines),
            None if lines.is_some() => {
                Err(bad_evidence(format!("`{path}` is not a file of this project")))
            }
            None => Ok(Cited::Label(source)),
        }
    }

    /// A file and its lines, as compilers and editors spell them: `PATH:3`, `PATH:3-9` or `PATH:3:14`.
    fn find_numbered(&self, root: &Path, source: &str) -> Option<(String, (u64, u64))> {
        let (rest, last) =
            source.rsplit_once(':').filter(|_| self.find_file(root, source).is_none())?;
        let with_column = rest.rsplit_once(':').filter(|_| last.parse::<u64>().is_ok());
        [(rest, last)].into_iter().chain(with_column).find_map(|(path, range)| {
            parse_range(range).and_then(|lines| Some((self.find_file(root, path)?, lines)))
        })
    }

    fn find_file(&self, root: &Path, path: &str) -> Option<String> {
        let mut candidates =
            self.directory.as_deref().into_iter().chain([root]).map(|folder| folder.join(path));
        candidates.find_map(|file| file.is_file().then(|| relative_path(root, &file))?)
    }
}

impl FromStr for Citation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (quality, source) = text
            .split_once(':')
            .ok_or_else(|| bad_evidence(format!("{text:?} is not QUALITY:SOURCE")))?;
        Ok(Self::new(quality.parse().map_err(bad_evidence)?, source))
    }
}

/// The digest by which cited lines are found again: each line, then a line feed.
pub(crate) fn span_digest<'a>(lines: impl IntoIterator<Item = &'a str>) -> Hash {
    Hash::of(&lines.into_iter().flat_map(|line| [line.as_bytes(), b"\n"]).collect::<Vec<_>>())
}

/// The source of `evidence` as it would be typed. Text above `ceiling`, or missing, is left out.
pub(crate) fn describe_source(
    record: &Record,
    evidence: &Evidence,
    ceiling: Sensitivity,
) -> String {
    let text = |slot: Slot| record.text_up_to(slot, ceiling).unwrap_or("(withheld)").to_owned();
    let source = match &evidence.source {
        Source::File(path) => path.clone(),
        Source::Url(slot) | Source::Label(slot) => text(*slot),
        Source::Belief(id) => format!("belief/{id}"),
        _ => String::new(),
    };
    match evidence.locator {
        Some(Locator::LineRange { start, end }) => format!("{source}#L{start}-L{end}"),
        _ => source,
    }
}

/// Splits off `#L3` or `#L3-L9`.
fn split_lines(source: &str) -> Result<(&str, Option<(u64, u64)>)> {
    let is_range = |fragment: &str| {
        fragment
            .strip_prefix(['L', 'l'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let Some((path, range)) = source.rsplit_once('#').filter(|(_, fragment)| is_range(fragment))
    else {
        return Ok((source, None));
    };
    parse_range(range)
        .map(|lines| (path, Some(lines)))
        .ok_or_else(|| bad_evidence(format!("`#{range}` is not a range of lines")))
}

fn parse_range(range: &str) -> Option<(u64, u64)> {
    let number = |text: &str| text.trim_start_matches(['L', 'l']).parse::<u64>().ok();
    let (start, end) = range.split_once('-').unwrap_or((range, range));
    number(start).zip(number(end)).filter(|(start, end)| (1..=*end).contains(start))
}

fn read_file(root: &Path, path: String, lines: Option<(u64, u64)>) -> Result<Cited<'static>> {
    let bytes = text::read_bytes(&root.join(&path), MAX_CITED_FILE_BYTES)?;
    super::staleness::keep_copy(root, &path, &bytes);
    let with_digest = |(start, end): (u64, u64)| {
        let text = text::decode(&bytes)
            .ok_or_else(|| bad_evidence(format!("`{path}` is not text, so it has no lines")))?;
        let count = text.lines().count() as u64;
        if end > count {
            return Err(bad_evidence(format!("`{path}` has {count} lines, not {end}")));
        }
        Ok((start, end, span_digest(text.lines().take(end as usize).skip(start as usize - 1))))
    };
    Ok(Cited::File {
        lines: lines.map(with_digest).transpose()?,
        digest: Hash(text::digest(&bytes)),
        path,
    })
}

fn bad_evidence(message: String) -> Error {
    Error::input(
        "bad-evidence",
        message,
        "write it like external_document:docs/setup.md#L3-L9 or tool_result:cargo-test",
    )
}
