//! A folder of Markdown notes, or one note: Claude Code's auto memory and Letta's MemFS.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Parser, Tag};

use super::read_markdown;
use crate::{
    Error, Result,
    import::record::{Fields, Parsed, Record, Sink, Skip},
    text::front_matter::Markdown,
};

const NOTE_LIMIT_BYTES: u64 = 4 << 20;
const INDEX_NAME: &str = "MEMORY.md";

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    if !path.is_dir() {
        let text = read_markdown(path, NOTE_LIMIT_BYTES)?;
        // Any text would pass for a note, so only the name can show a wrong --format.
        if !is_markdown(path) {
            let message = format!("`{}` is not a Markdown note", path.display());
            return Err(Error::input(
                "bad-import",
                message,
                "give the folder, or a `.md` file in it",
            ));
        }
        if is_index(path) && text.lines().any(|line| is_pointer(line, path)) {
            sink.warn(format!("{INDEX_NAME} points to other notes: import its folder to get them"));
        }
        return read_note(path, path.file_name().unwrap_or_default().as_ref(), &text, sink);
    }
    let files = markdown_files(path)?;
    for file in &files {
        sink.advance(1, files.len() as u64);
        // A link could lead to any file of the user's, and its text would enter a shared log.
        let text = if file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            read_markdown(file, NOTE_LIMIT_BYTES).map_err(|error| error.to_string())
        } else {
            Err("it is a link or a special file, and was not read".to_owned())
        };
        match text {
            Ok(text) => read_note(file, file.strip_prefix(path).unwrap_or(file), &text, sink)?,
            Err(cause) => sink.take(file, 1, Err(Skip::Bad(cause)))?,
        }
    }
    Ok(())
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

fn is_index(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(INDEX_NAME))
}

fn markdown_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(OsStr::cmp);
    let entries = walk.build().map(|entry| entry.map(ignore::DirEntry::into_path));
    let mut files: Vec<_> =
        entries.collect::<Result<_, _>>().map_err(|cause| Error::unreadable(folder, cause))?;
    files.retain(|file| is_markdown(file) && !file.is_dir());
    Ok(files)
}

fn read_note(file: &Path, name: &Path, text: &str, sink: &mut dyn Sink) -> Result<()> {
    let note = Markdown::split(text);
    let id = name.to_string_lossy().replace('\\', "/");
    let record = |statement| Record { statement, id: Some(id.clone()), ..Record::default() };
    if !is_index(file) {
        return sink.take(file, 1, statement(&note).map(record));
    }
    // The index may hold notes of its own between its pointers. Each keeps its heading, without
    // which "Never" over "push to main" would say the opposite.
    let mut line = note.body_line;
    for section in sections(note.body) {
        let kept: Vec<_> = section.lines().filter(|line| !is_pointer(line, file)).collect();
        if kept.iter().any(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            sink.take(file, line, Ok(record(kept.join("\n").trim().to_owned())))?;
        }
        line += section.lines().count();
    }
    Ok(())
}

fn statement(note: &Markdown) -> Parsed<String> {
    let body = Some(note.body.trim().to_owned()).filter(|body| !body.is_empty());
    let description = || Fields(note.fields()).text("description").ok().flatten();
    body.or_else(description).ok_or_else(|| Skip::LeftOut("the note is empty".to_owned()))
}

/// The text from each heading to the next.
fn sections(text: &str) -> Vec<&str> {
    let headings = Parser::new(text).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Start(Tag::Heading { .. })).then_some(range.start)
    });
    let bounds: Vec<_> = [0].into_iter().chain(headings).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// Whether `line` starts with a link to another note beside `index`.
fn is_pointer(line: &str, index: &Path) -> bool {
    let first = Parser::new(line).find(|event| {
        !matches!(event, Event::Start(Tag::List(_) | Tag::Item | Tag::Paragraph | Tag::Strong))
    });
    let Some(Event::Start(Tag::Link { dest_url, .. })) = first else { return false };
    let target = index.with_file_name(&*dest_url);
    is_markdown(&target) && target.exists()
}
