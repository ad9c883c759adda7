//! The headings of a Markdown file, and where its code lies.

use std::{collections::HashMap, ops::Range};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::prose;
use crate::{Error, Result, text::front_matter::Markdown};

/// An error lists this many sections.
const MAX_LISTED: usize = 20;

/// Offsets count from the start of the whole text, front matter included.
#[derive(Debug, Default)]
pub(super) struct Outline {
    /// In order. A section holds its subsections.
    pub sections: Vec<Section>,
    pub code: Vec<Range<usize>>,
}

#[derive(Debug)]
pub(super) struct Section {
    pub level: usize,
    pub title: String,
    /// The title as a slug, numbered if it repeats.
    pub anchor: String,
    pub range: Range<usize>,
    /// Where the text below the heading starts.
    pub below: usize,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let offset = body_start(text);
        let mut outline = Self::default();
        let (mut depth, mut in_heading) = (0, false);
        for (event, range) in Parser::new(&text[offset..]).into_offset_iter() {
            let range = range.start + offset..range.end + offset;
            match &event {
                // A heading in a list or a quote starts no section.
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    outline.open(*level as usize, range, text.len());
                    in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::CodeBlock(_)) => outline.code.push(range),
                Event::Text(words) | Event::Code(words) if in_heading => {
                    outline.extend_title(words)
                }
                Event::SoftBreak if in_heading => outline.extend_title(" "),
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
        }
        let mut uses = HashMap::<String, usize>::new();
        for section in &mut outline.sections {
            let slug = Some(prose::slug(&section.title)).filter(|slug| !slug.is_empty());
            let slug = slug.unwrap_or_else(|| "section".to_owned());
            let count = uses.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(1);
            section.anchor = if *count == 1 { slug } else { format!("{slug}~{count}") };
        }
        outline
    }

    /// The outline as if `block` were not Markdown: no section starts in it or runs into it.
    pub fn around(mut self, block: Option<&Range<usize>>) -> Self {
        if let Some(block) = block {
            self.sections.retain(|section| !block.contains(&section.range.start));
            let before = self.sections.iter_mut().filter(|it| it.range.start < block.start);
            for section in before {
                section.range.end = section.range.end.min(block.start).max(section.below);
            }
        }
        self
    }

    /// The section with this title or anchor, or `@3` for the third, in the file that messages call `owner`.
    pub fn section(&self, typed: &str, owner: &str) -> Result<&Section> {
        let with_anchor = |anchor: &str| self.sections.iter().find(|it| it.anchor == anchor);
        let numbered =
            || self.sections.get(typed.strip_prefix('@')?.parse::<usize>().ok()?.checked_sub(1)?);
        with_anchor(typed)
            .or_else(numbered)
            .or_else(|| with_anchor(&prose::slug(typed)))
            .ok_or_else(|| {
                let anchors: Vec<_> =
                    self.sections.iter().take(MAX_LISTED).map(|it| it.anchor.as_str()).collect();
                let hint = match anchors.is_empty() {
                    true => "it has no headings, so take it whole".to_owned(),
                    false => format!("name a heading, such as: {}", anchors.join(", ")),
                };
                Error::input("unknown-section", format!("`{owner}` has no section {typed:?}"), hint)
            })
    }

    /// The sections that the text falls into, looking past a title that holds all the rest.
    pub fn chapters(&self) -> Vec<&Section> {
        let outermost = outermost(&self.sections);
        match outermost[..] {
            [_title] if self.sections.len() > 1 => self::outermost(&self.sections[1..]),
            _ => outermost,
        }
    }

    pub fn is_code(&self, offset: usize) -> bool {
        let next = self.code.partition_point(|range| range.end <= offset);
        self.code.get(next).is_some_and(|range| range.start <= offset)
    }

    fn open(&mut self, level: usize, heading: Range<usize>, text_end: usize) {
        for earlier in self.sections.iter_mut().rev() {
            if earlier.level < level {
                break;
            }
            earlier.range.end = earlier.range.end.min(heading.start);
            if earlier.level == level {
                break;
            }
        }
        let (title, anchor) = Default::default();
        let range = heading.start..text_end;
        self.sections.push(Section { level, title, anchor, range, below: heading.end });
    }

    fn extend_title(&mut self, words: &str) {
        self.sections.last_mut().into_iter().for_each(|section| section.title.push_str(words));
    }
}

/// Where the text below the byte order mark and the front matter starts.
pub(super) fn body_start(text: &str) -> usize {
    text.len() - Markdown::split(text).body.len()
}

/// Each line of `text`, with its ending, and its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    })
}

/// The line that holds `offset`, counted from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

fn outermost(sections: &[Section]) -> Vec<&Section> {
    let mut outermost: Vec<&Section> = Vec::new();
    for section in sections {
        if outermost.last().is_none_or(|last| section.level <= last.level) {
            outermost.push(section);
        }
    }
    outermost
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        "---\na: b\n---\n# T\n## Set `up`\n```\n# no\n```\n### Deep\nx\n## Set up\n> # no\n";

    #[test]
    fn sections_nest_and_skip_code_quotes_and_front_matter() {
        let outline = Outline::of(TEXT);
        let anchors: Vec<_> = outline.sections.iter().map(|it| it.anchor.as_str()).collect();
        assert_eq!(anchors, ["t", "set-up", "deep", "set-up~2"]);
        let text_of = |typed| &TEXT[outline.section(typed, "").unwrap().range.clone()];
        assert_eq!(text_of("## SET UP"), "## Set `up`\n```\n# no\n```\n### Deep\nx\n");
        assert_eq!(text_of("set-up~2"), "## Set up\n> # no\n");
        assert_eq!(outline.chapters().len(), 2);
    }
}
