//! The files that a Markdown file pulls in: `@path`, and Kiro's `#[[file:path]]`.

use std::{
    cell::OnceCell,
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{
    Unread,
    disk::{self, Destination},
    places,
};

const KIRO_OPENING: &str = "#[[file:";
/// No file system takes a longer path.
const MAX_PATH_BYTES: usize = 4_096;

/// A file that another names: its spelling from the root, and the real file or why it is not read.
pub(super) type Target = (String, Result<PathBuf, Unread>);

/// Every path that the walk met, context or not.
pub(super) struct Paths<'a> {
    pub all: Vec<&'a str>,
    by_lower_case: OnceCell<HashMap<String, Vec<&'a str>>>,
}

impl<'a> Paths<'a> {
    pub fn new(all: Vec<&'a str>) -> Self {
        Self { all, by_lower_case: OnceCell::new() }
    }

    /// The files that differ from `path` in letter case alone, which macOS and Windows open for it.
    pub fn twins(&self, root: &Path, folder: &str, path: &str) -> Vec<Target> {
        let spelled = disk::spell(&disk::normalise(&Path::new(folder).join(path)));
        let by_lower_case = self.by_lower_case.get_or_init(|| {
            let mut paths = HashMap::<_, Vec<_>>::new();
            self.all
                .iter()
                .for_each(|path| paths.entry(path.to_lowercase()).or_default().push(*path));
            paths
        });
        let alike = by_lower_case.get(&spelled.to_lowercase()).into_iter().flatten();
        alike.filter(|twin| **twin != spelled).filter_map(|twin| target(root, "", twin)).collect()
    }
}

/// Each word of `text` that may be an import, with its line. Code is passed over.
pub(super) fn mentions(text: &str) -> Vec<(String, usize)> {
    if !text.contains('@') && !text.contains(KIRO_OPENING) {
        return Vec::new();
    }
    let code = code_ranges(text);
    let is_code = |offset: usize| {
        code.get(code.partition_point(|range| range.end <= offset))
            .is_some_and(|range| range.start <= offset)
    };
    let mut found = Vec::new();
    let mut line_start = 0;
    for (content, line) in text.split_inclusive('\n').zip(1..) {
        let mut word_end = 0;
        for (at, _) in content.match_indices('@') {
            let before = content[..at].chars().next_back();
            let starts_word =
                before.is_none_or(|before| before.is_whitespace() || "*_([>".contains(before));
            if starts_word && at >= word_end && !is_code(line_start + at) {
                let word = word(&content[at + 1..]);
                word_end = at + 1 + word.len();
                found.push((word, line));
            }
        }
        let kiro = content.split(KIRO_OPENING).skip(1).filter_map(|rest| rest.split_once("]]"));
        found.extend(kiro.map(|(path, _)| (path.trim().to_owned(), line)));
        line_start += content.len();
    }
    found
}

/// What `mention` leads to from `folder`, with or without the punctuation after it.
pub(super) fn locate(root: &Path, folder: &str, mention: &str, paths: &Paths) -> Vec<Target> {
    let bare = mention.split('#').next().unwrap_or(mention);
    let trimmed = bare.trim_end_matches(|last: char| !last.is_alphanumeric());
    let mut spellings = vec![mention, bare, trimmed];
    spellings.dedup();
    let found = spellings.iter().filter_map(|spelling| target(root, folder, spelling));
    // A file that exists decides; of spellings that leave the root, the tidiest is reported.
    let exact = found.rev().min_by_key(|(_, real)| real.is_err());
    let twins = spellings.iter().flat_map(|spelling| paths.twins(root, folder, spelling));
    exact.into_iter().chain(twins).collect()
}

/// The file at `path` from `folder`. A word that names no file is no import.
pub(super) fn target(root: &Path, folder: &str, path: &str) -> Option<Target> {
    if path.starts_with("~/") {
        return Some((path.to_owned(), Err(Unread::External)));
    }
    let joined = Path::new(folder).join(path);
    let spelled = disk::spell(&disk::normalise(&joined));
    match disk::resolve(root, &joined) {
        _ if places::file_name(path).chars().all(|letter| letter == '.') => None,
        Destination::Inside(real) if root.join(&real).is_dir() => None,
        Destination::Inside(real) if joined.is_absolute() => Some((disk::spell(&real), Ok(real))),
        Destination::Inside(real) => Some((spelled, Ok(real))),
        // `@/components/button` is a module alias far more often than a path.
        Destination::Outside
            if joined.is_absolute() && !joined.exists() && !places::is_markdown(path) =>
        {
            None
        }
        // To Cline and Roo, `@/docs/a.md` starts from the root.
        Destination::Outside if path.starts_with('/') && !joined.exists() => {
            let inside = target(root, "", path.trim_start_matches('/'));
            inside.or(Some((spelled, Err(Unread::External))))
        }
        Destination::Outside => Some((spelled, Err(Unread::External))),
        Destination::Missing | Destination::Loop => None,
    }
}

/// Up to the first space that no backslash escapes.
fn word(text: &str) -> String {
    let mut word = String::new();
    for letter in text.chars().take(MAX_PATH_BYTES) {
        if letter == ' ' && word.ends_with('\\') {
            word.pop();
        } else if letter.is_whitespace() {
            break;
        }
        word.push(letter);
    }
    word
}

/// Indented code is left in, since not every client takes it for code.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
    };
    Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| is_code(event))
        .map(|(_, range)| range)
        .collect()
}
