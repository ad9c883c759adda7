//! The line that stays behind when text moves down to Tier 3.

use super::{outline::Outline, prose};
use crate::text::front_matter::Markdown;

pub(super) const LOAD_COMMAND: &str = "credence context load ";

const MAX_TOPICS: usize = 6;
const TOPICS_BYTES: usize = 120;

/// The route to `id`, which holds `moved`. Without `when`, its headings say what is there.
pub(super) fn line(id: &str, moved: &str, when: Option<&str>) -> String {
    let outline = Outline::of(moved);
    let topics = outline.chapters().into_iter().filter(|_| outline.sections.len() > 1);
    let topics: Vec<_> = topics.take(MAX_TOPICS).map(|section| section.title.as_str()).collect();
    let occasion = match when {
        Some(when) => when.split_whitespace().collect::<Vec<_>>().join(" "),
        None if topics.is_empty() => "before work that it bears on".to_owned(),
        None => format!("before work on: {}", prose::summary(&topics.join("; "), TOPICS_BYTES)),
    };
    format!("Run `{LOAD_COMMAND}{id}` {}.\n", occasion.trim_end_matches('.'))
}

/// Whether `text` only points elsewhere, by routes or imports.
pub(super) fn is_pointer(text: &str) -> bool {
    let lines = Markdown::split(text).body.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    let is_route =
        |line: &str| line.strip_prefix("Run `").is_some_and(|it| it.starts_with(LOAD_COMMAND));
    let is_import = |line: &str| line.starts_with('@') && !line.contains(' ');
    lines.peek().is_some() && lines.all(|line| is_route(line) || is_import(line))
}
