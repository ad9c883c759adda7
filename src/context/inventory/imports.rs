//! The files that a Markdown file pulls in, as the most liberal client reads it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{
    Unread,
    disk::{self, Destination},
    paths::Paths,
    places,
};
use crate::{platform, text::front_matter::Markdown};

/// What opens and closes the references of Kiro, Cursor and VS Code.
const REFERENCES: &[(&str, &[char])] =
    &[("#[[file:", &[']']), ("](mdc:", &[')']), ("#file:", &[' ', '\n'])];
/// Where a Markdown parser may end a piece of text, and with it a path.
const MARKUP: &[char] = &['#', '*', '_', '`', '<', '[', ']', '~', '\\', '!', '|', '&'];
const MAX_SPELLINGS: usize = 12;
/// No file system takes a longer path.
pub(super) const MAX_PATH_BYTES: usize = 4_096;

/// A file that another names: its spelling from the root, and the real file or why it is not read.
pub(super) type Target = (String, Result<PathBuf, Unread>);

/// A word that may be an import.
pub(super) struct Mention {
    pub word: String,
    pub line: usize,
    /// Only some clients take it for one, and those load nothing from outside the project.
    pub is_disputed: bool,
    /// It is an editor's link, which usually points at code to work on.
    pub is_link: bool,
}

/// Each word of `text` that some client may import. What all of them take for code is passed over.
pub(super) fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    for (content, line) in text.split_inclusive('\n').zip(1..).filter(|(it, _)| it.contains(':')) {
        for (index, (opening, closing)) in REFERENCES.iter().enumerate() {
            let paths =
                content.split(opening).skip(1).filter_map(|rest| rest.split(*closing).next());
            let is_link = index > 0;
            found.extend(paths.map(|path| Mention {
                word: path.trim().to_owned(),
                line,
                is_disputed: is_link,
                is_link,
            }));
        }
    }
    if text.contains('@') {
        at_words(text, &mut found);
        // Claude Code drops comments first, which can join two halves of a path.
        if text.contains("<!--") {
            let kept = text.split("<!--").enumerate().map(|(index, piece)| match index {
                0 => piece,
                _ => piece.split_once("-->").map_or(piece, |(_, after)| after),
            });
            at_words(&kept.collect::<String>(), &mut found);
        }
    }
    found
}

fn at_words(text: &str, found: &mut Vec<Mention>) {
    let (markdown, backticks) = (markdown_code(text), between_backticks(text));
    let covers = |ranges: &[Range<usize>], offset: usize| {
        let next = ranges.get(ranges.partition_point(|range| range.end <= offset));
        next.is_some_and(|range| range.start <= offset)
    };
    let mut line_start = 0;
    for (content, line) in text.split_inclusive('\n').zip(1..) {
        let mut tries = 0;
        for (at, _) in content.match_indices('@') {
            let before = content[..at].chars().next_back();
            let follows_blank = before.is_none_or(|it| it.is_whitespace() || it == '\u{feff}');
            tries = if follows_blank { 0 } else { tries + 1 };
            let is_markdown_code = covers(&markdown.code, line_start + at);
            // Claude Code also searches the raw text of a list item, and Gemini knows only backticks.
            let is_raw_to_some = follows_blank
                && (covers(&markdown.in_lists, line_start + at)
                    || !covers(&backticks, line_start + at));
            let is_apart = before.is_none_or(|it| !it.is_alphanumeric());
            if is_apart && tries < MAX_SPELLINGS && (!is_markdown_code || is_raw_to_some) {
                let is_usual = follows_blank || before.is_some_and(|it| "*_([>`".contains(it));
                let is_disputed = is_markdown_code || !is_usual;
                found.push(Mention {
                    word: word(&content[at + 1..]),
                    line,
                    is_disputed,
                    is_link: false,
                });
            }
        }
        line_start += content.len();
    }
}

/// What `mention` leads to from `folder`, with or without the punctuation after it.
pub(super) fn locate(root: &Path, folder: &str, mention: &str, paths: &Paths) -> Vec<Target> {
    let ends = mention.match_indices(MARKUP).map(|(at, _)| at).take(MAX_SPELLINGS);
    let bare = mention.split('#').next().unwrap_or(mention);
    let trimmed = bare.trim_end_matches(|last: char| !last.is_alphanumeric());
    let mut spellings = vec![mention, bare, trimmed];
    spellings.dedup();
    let cut = ends.map(|end| &mention[..end]).filter(|it| !spellings.contains(it));
    let cut: Vec<_> =
        cut.filter_map(|it| target(root, folder, it)).filter(|it| it.1.is_ok()).collect();
    let found = spellings.iter().filter_map(|spelling| target(root, folder, spelling));
    // Of spellings that leave the root, the tidiest is reported.
    let (inside, outside): (Vec<_>, Vec<_>) = found.partition(|(_, real)| real.is_ok());
    let outside = outside.into_iter().next_back().filter(|_| inside.is_empty());
    let twins = spellings.iter().flat_map(|spelling| paths.twins(root, folder, spelling));
    inside.into_iter().chain(outside).chain(cut).chain(twins).collect()
}

/// The file at `path` from `folder`. A word that names no file is no import.
pub(super) fn target(root: &Path, folder: &str, path: &str) -> Option<Target> {
    if path.starts_with("~/") {
        return Some((path.to_owned(), Err(Unread::External)));
    }
    let joined = Path::new(folder).join(path);
    let spelled = platform::with_slashes(&disk::normalise(&joined));
    match disk::resolve(root, &joined) {
        _ if places::file_name(path).chars().all(|letter| letter == '.') => None,
        Destination::Inside(real) if root.join(&real).is_dir() => None,
        Destination::Inside(real) if joined.is_absolute() => {
            Some((platform::with_slashes(&real), Ok(real)))
        }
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

struct MarkdownCode {
    /// Spans and fenced blocks. Indented code is left out, since not every client takes it for code.
    code: Vec<Range<usize>>,
    /// The spans that lie in a list.
    in_lists: Vec<Range<usize>>,
}

fn markdown_code(text: &str) -> MarkdownCode {
    // A fence in the front matter opens nothing.
    let body = Markdown::split(text).body;
    let start = text.len() - body.len();
    let (mut code, mut in_lists, mut lists) = (Vec::new(), Vec::new(), 0);
    for (event, range) in Parser::new(body).into_offset_iter() {
        let range = start + range.start..start + range.end;
        match event {
            Event::Start(Tag::List(_)) => lists += 1,
            Event::End(TagEnd::List(_)) => lists -= 1,
            Event::Code(_) => {
                in_lists.extend((lists > 0).then(|| range.clone()));
                code.push(range);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => code.push(range),
            _ => {}
        }
    }
    MarkdownCode { code, in_lists }
}

/// What Gemini takes for code: from a run of backticks to the next as long, or failing that, as
/// long as some shorter start of the run.
fn between_backticks(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut from) = (Vec::new(), 0);
    while let Some(start) = text[from..].find('`').map(|offset| from + offset) {
        let run = text[start..].bytes().take_while(|byte| *byte == b'`').count();
        // Past a few lengths, nothing after it is taken for code.
        let lengths = (1..=run).rev().take(MAX_SPELLINGS);
        let mut ends = lengths.filter_map(|length| {
            let after = start + length;
            Some(after + text[after..].find(&text[start..after])? + length)
        });
        let Some(end) = ends.next() else { break };
        ranges.push(start..end);
        from = end;
    }
    ranges
}
