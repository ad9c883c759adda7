//! Small operations on what people write: slugs, sentences, paths and overlap.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

/// So many words in a row are seldom shared by chance.
const RUN_WORDS: usize = 8;

/// Lower-case words joined by hyphens. File systems differ in how they store accents, hence NFC.
pub(super) fn slug(text: &str) -> String {
    let text = if is_nfc(text) {
        text.to_lowercase()
    } else {
        text.nfc().collect::<String>().to_lowercase()
    };
    let text = text.replace("c++", "cpp").replace("c#", "csharp");
    words(&text).collect::<Vec<_>>().join("-")
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |it: char| {
        if it.is_ascii() {
            return it.is_ascii_alphanumeric();
        }
        // Dashes, arrows and box drawings are common, and not worth a look in the tables.
        !matches!(it, '\u{2010}'..='\u{206f}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}')
            && (it.is_alphanumeric()
                || ('\u{300}'..'\u{fe00}').contains(&it) && is_combining_mark(it))
    };
    text.split(move |character| !is_letter(character)).filter(|word| !word.is_empty())
}

/// The paragraphs and list items of some Markdown, as plain text. Headings, code blocks, tables
/// and HTML are left out.
pub(super) fn passages(markdown: &str) -> impl Iterator<Item = String> {
    let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS);
    let mut is_skipped = false;
    std::iter::from_fn(move || {
        let mut passage = String::new();
        for event in events.by_ref() {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::Table(_)) => {
                    is_skipped = true;
                }
                Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                    is_skipped = false;
                }
                Event::Text(text) | Event::Code(text) if !is_skipped => passage.push_str(&text),
                Event::SoftBreak | Event::HardBreak => passage.push(' '),
                Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item)
                    if !passage.trim().is_empty() =>
                {
                    return Some(passage.trim().to_owned());
                }
                _ => {}
            }
        }
        None
    })
}

pub(super) fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (offset, mark) in text.match_indices(['.', '!', '?', '。', '！', '？']) {
        let (sentence, rest) = text[start..].split_at(offset + mark.len() - start);
        let is_followed = rest.starts_with(char::is_whitespace)
            && !rest.trim_start().starts_with(char::is_lowercase);
        let is_abbreviation = ["e.g.", "i.e.", "vs."].iter().any(|it| sentence.ends_with(it));
        if !mark.is_ascii() || is_followed && !is_abbreviation {
            sentences.push(sentence.trim());
            start += sentence.len();
        }
    }
    sentences.extend(Some(text[start..].trim()).filter(|rest| !rest.is_empty()));
    sentences
}

/// `text` on one line and within `limit_bytes`, with `…` for each path and for what was cut.
pub(super) fn summary(text: &str, limit_bytes: usize) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        // An opened comment would hide the lines below from the reviewer.
        let word = if is_path(word) || word.contains("<!--") { "…" } else { word };
        if word == "…" && line.ends_with("… ") {
            continue;
        }
        if line.len() + word.len() > limit_bytes {
            // Some scripts put no spaces between words. Part of `a/b` could look like a folder.
            if !word.contains(['/', '\\', '.']) && (!word.is_ascii() || line.is_empty()) {
                let room = limit_bytes.saturating_sub(line.len());
                line.extend(word.char_indices().take_while(|(at, _)| *at < room).map(|(_, it)| it));
            }
            return format!("{}…", line.trim_end_matches([' ', '…', ',', ';']));
        }
        line.extend(word.chars().filter(|character| !character.is_control()).chain([' ']));
    }
    line.trim_end().to_owned()
}

/// Whether `word`, less the punctuation around it, names a file or a folder. `/command` and
/// `and/or` do not.
pub(super) fn is_path(word: &str) -> bool {
    let word = word.trim_start_matches(|it: char| !it.is_alphanumeric() && !"./~".contains(it));
    let word = word.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '/');
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if name.len() == word.len() {
        return ["md", "mdc"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    }
    let has_shape = extension.starts_with(|it: char| it.is_ascii_alphabetic())
        || name.is_empty()
        || word.starts_with(['.', '~'])
        || ["/.", "/*", "://"].iter().any(|mark| word.contains(mark))
        || word.starts_with('/') && word.matches('/').count() > 1;
    has_shape && word.contains(char::is_alphanumeric)
}

/// Whether two texts share at least half of their vocabulary.
pub(super) fn are_alike(left: &str, right: &str) -> bool {
    left == right || {
        let [left, right] = [left, right].map(|text| words(text).collect::<HashSet<_>>());
        2 * left.intersection(&right).count() >= left.union(&right).count()
    }
}

pub(super) fn have_same_words(left: &str, right: &str) -> bool {
    left.split_whitespace().eq(right.split_whitespace())
}

/// A hash of each run of words in `text`, with its offset. Wrapping and markup change none.
pub(super) fn runs(text: &str) -> Vec<(u64, usize)> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let words: Vec<_> = words(text).collect();
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    words.windows(RUN_WORDS).map(|run| (hasher.hash_one(run), offset(run[0]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_from_commands_and_alternatives() {
        for path in [
            "`src/a.rs`,",
            ".claude/skills",
            "(docs/)",
            "~/x",
            "src/**",
            "SKILL.md",
            "/etc/x",
            "a\\b.txt",
        ] {
            assert!(is_path(path), "{path}");
        }
        for word in ["/deploy", "and/or", "CI/CD.", "/", "Node.js", "1/2.5"] {
            assert!(!is_path(word), "{word}");
        }
    }

    #[test]
    fn a_summary_is_one_bounded_line_with_no_path() {
        assert_eq!(summary("See\n a/b.md c/d.md <!-- now", 40), "See … now");
        assert_eq!(summary("one two, three", 10), "one two…");
        assert_eq!(summary("日本語のテキスト", 9), "日本語…");
    }

    #[test]
    fn sentences_end_at_stops_but_not_in_names_or_abbreviations() {
        assert_eq!(
            sentences("Fix Node.js, e.g. Express. Use when red. 好。好"),
            ["Fix Node.js, e.g. Express.", "Use when red.", "好。", "好"]
        );
    }

    #[test]
    fn a_slug_is_the_same_however_accents_are_stored() {
        assert_eq!(slug("Cafe\u{301} ⚠️ C++ Rules"), "café-cpp-rules");
    }
}
