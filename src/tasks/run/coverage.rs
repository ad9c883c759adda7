//! What was really read, and what of `must_cover` that leaves out.

use serde_json::{Map, json};

use crate::{
    tasks::{
        documents::{CoverKind, MustCover, Scanned, Strategy},
        filter::{Tally, Window},
        quote::{counted, shorten},
        sources::{Form, LINE_LIMIT_BYTES, Source},
        workers::{Job, ReadOutcome},
    },
    text::glob,
};

/// An entry for each input, or each file, of which anything was read.
pub(super) fn scanned(
    job: Job<'_>,
    labels: &[String],
    readings: &[Option<ReadOutcome>],
    method: &str,
) -> Vec<Scanned> {
    let by_input = job.spec.map_reduce.strategy == Strategy::ByInput;
    let read: Vec<_> = read(job, readings).collect();
    let entry = |files: &[(&Source, &ReadOutcome)]| {
        let (first, tally) = (files[0].0, total(files.iter().copied()));
        let share = if files.iter().all(|(_, reading)| reading.whole) { "all" } else { "part:" };
        let amount = match (&first.form, files.len()) {
            (Form::Image, images) => counted(images, "image"),
            (_, 1) => counted(tally.lines, "line"),
            (_, several) => format!("{} of {several} files", counted(tally.lines, "line")),
        };
        let mut counts = Map::from_iter([
            ("lines".into(), json!(tally.lines)),
            ("matched".into(), json!(tally.matched)),
        ]);
        if !tally.by_keyword.is_empty() {
            let keywords = job.filter.terms.keywords.iter().cloned().zip(tally.by_keyword);
            counts.insert("keywords".into(), keywords.collect());
        }
        let source = if files.len() == 1 { &first.name } else { &labels[first.input] };
        Scanned {
            source: source.clone(),
            method: method.into(),
            scope: format!("{share} {amount}"),
            counts,
        }
    };
    read.chunk_by(|(one, _), (other, _)| by_input && one.input == other.input).map(entry).collect()
}

/// A gap for each thing that had to be covered and was not.
pub(super) fn unmet(job: Job<'_>, readings: &[Option<ReadOutcome>]) -> Vec<String> {
    let mut gaps = Vec::new();
    for (Source { name, .. }, ReadOutcome { tally, .. }) in read(job, readings) {
        if tally.cut_lines > 0 {
            gaps.push(format!(
                "{name}: {} read only up to {LINE_LIMIT_BYTES} bytes",
                counted(tally.cut_lines, "line")
            ));
        }
        if tally.undated > 0 {
            gaps.push(format!(
                "{name}: {} kept though undated",
                counted(tally.undated, "matching line")
            ));
        }
    }
    let names = || read(job, readings).map(|(source, _)| source.name.as_str());
    let by_keyword = total(read(job, readings)).by_keyword;
    let check = |MustCover { kind, value }: &MustCover| {
        let (value, shown) = (value.trim(), shorten(value.trim(), 60));
        match kind {
            CoverKind::Keyword => {
                let mut counts = job.filter.terms.keywords.iter().zip(&by_keyword);
                let found = counts.any(|(keyword, &count)| {
                    count > 0 && keyword.to_lowercase() == value.to_lowercase()
                });
                let lines = if job.filter.windows.is_empty() {
                    "line read"
                } else {
                    "line read in the time window"
                };
                (!found).then(|| format!("keyword `{shown}`: in no {lines}"))
            }
            CoverKind::TimeWindow => match Window::parse(value) {
                Ok(window) => {
                    let spans: Vec<_> =
                        read(job, readings).filter_map(|(_, reading)| reading.tally.span).collect();
                    window
                        .first_hole(&spans)
                        .map(|hole| format!("time window `{shown}`: nothing read is dated {hole}"))
                }
                Err(cause) => Some(format!("not applied: {cause}")),
            },
            CoverKind::PathGlob => {
                let glob = glob(value.trim_start_matches("./"), |_| {});
                let found = glob.is_ok_and(|glob| names().any(|name| glob.is_match(name)));
                (!found).then(|| format!("path glob `{shown}`: matches no file read"))
            }
            CoverKind::Module => {
                let module = path_words(value);
                let found = names().any(|name| path_words(name).contains(&module));
                (!found).then(|| format!("module `{shown}`: in the path of no file read"))
            }
            CoverKind::Note => Some(format!("note `{shown}`: no program can check it")),
        }
    };
    gaps.extend(
        job.spec.must_cover.iter().filter_map(check).map(|gap| format!("must_cover {gap}")),
    );
    gaps
}

fn read<'a>(
    job: Job<'a>,
    readings: &'a [Option<ReadOutcome>],
) -> impl Iterator<Item = (&'a Source, &'a ReadOutcome)> {
    job.sources
        .iter()
        .zip(readings)
        .filter_map(|(source, reading)| Some((source, reading.as_ref()?)))
}

fn total<'a>(files: impl Iterator<Item = (&'a Source, &'a ReadOutcome)>) -> Tally {
    let mut total = Tally::default();
    files.for_each(|(_, reading)| total.add(&reading.tally));
    total
}

/// `/a/b/` for `a/b`, `a::b` and `a.b`.
fn path_words(path: &str) -> String {
    let words: Vec<_> = path.split(['/', '.', ':']).filter(|word| !word.is_empty()).collect();
    format!("/{}/", words.join("/").to_lowercase())
}
