//! The marked block that holds the bridge in a file that is otherwise the user's.

use std::ops::Range;

use super::outline::{self, Outline};
use crate::{
    Error, Result,
    context::inventory::{File, Kind},
};

const BEGIN: &str = "<!-- credence:begin -->";
const END: &str = "<!-- credence:end -->";

/// Codex drops whatever follows, so in a longer file the block goes first.
const SAFE_BYTES: usize = 32 << 10;

/// From the opening marker to the end of the closing one's line. Markers in code do not count.
pub(super) fn locate(path: &str, text: &str) -> Result<Option<Range<usize>>> {
    if !text.contains("credence:") {
        return Ok(None);
    }
    let outline = Outline::of(text);
    let damaged = |offset, fault: &str| {
        Error::input(
            "damaged-block",
            format!("`{path}`, line {}: {fault}", outline::line_at(text, offset)),
            format!(
                "leave one `{BEGIN}` line and one `{END}` line around the generated text, or remove both and that text"
            ),
        )
    };
    let (mut begin, mut block) = (None, None);
    for (start, line) in outline::lines(text) {
        let marker = line.trim_start_matches('\u{feff}');
        let (start, end) = (start + line.len() - marker.len(), start + line.len());
        // Within the block, a fence left open must not hide the closing marker.
        if !is_marker(marker)
            || begin.is_none() && outline.is_code(start + marker.len() - marker.trim_start().len())
        {
            continue;
        }
        match (marker.trim(), begin.take()) {
            (BEGIN, None) if block.is_none() => begin = Some(start),
            (BEGIN, _) => return Err(damaged(start, "the block is opened a second time")),
            (END, Some(begin)) => block = Some(begin..end),
            (END, None) => return Err(damaged(start, "the block is closed but was not opened")),
            _ => return Err(damaged(start, "the marker is misspelled or shares its line")),
        }
    }
    begin.map_or(Ok(block), |begin| Err(damaged(begin, "the block is never closed")))
}

/// Whether it is an instruction file with a block, whole or damaged.
pub(super) fn is_host(file: &File) -> bool {
    let has_block = |text: &str| !matches!(locate(&file.path, text), Ok(None));
    file.kind == Kind::Instructions
        && !file.user_level
        && file.text().is_some_and(|text| has_block(&text))
}

/// `content` between the markers.
pub(super) fn wrap(content: &str) -> String {
    format!("{BEGIN}\n{content}{END}\n")
}

/// `text` with `block` in place of the one it has, or added. No other byte of it changes.
pub(super) fn splice(path: &str, text: &str, block: &str) -> Result<String> {
    let around = |range: Range<usize>, middle: &str| {
        format!("{}{}{}", &text[..range.start], with_endings_of(text, middle), &text[range.end..])
    };
    if let Some(range) = locate(path, text)? {
        return Ok(if is_same(&text[range.clone()], block) {
            text.to_owned()
        } else {
            around(range, block)
        });
    }
    let gap = match text.trim_start_matches('\u{feff}') {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let appended = around(text.len()..text.len(), &format!("{gap}{block}"));
    // After a code fence that is never closed, the block would be code.
    if appended.len() <= SAFE_BYTES && matches!(locate(path, &appended), Ok(Some(_))) {
        return Ok(appended);
    }
    let top = outline::body_start(text);
    Ok(around(top..top, &format!("{block}\n")))
}

/// Whether two texts differ only as checkouts and editors make them: in their line endings, the
/// last line break and a byte order mark.
pub(super) fn is_same(left: &str, right: &str) -> bool {
    left.trim_start_matches('\u{feff}').lines().eq(right.trim_start_matches('\u{feff}').lines())
}

/// `addition` with the line ending that `text` starts with.
pub(super) fn with_endings_of(text: &str, addition: &str) -> String {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => addition.replace('\n', "\r\n"),
        _ => addition.to_owned(),
    }
}

/// Loose on purpose: a marker that was mangled is reported, and no second block is added.
fn is_marker(line: &str) -> bool {
    let comment = line.trim_start().strip_prefix("<!--").map(str::trim_start);
    comment.is_some_and(|it| it.starts_with("credence:"))
        || [BEGIN, END].iter().any(|marker| line.trim_end().ends_with(marker))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const PIECES: &[&str] = &[
        "text", "é", "\n", "\r\n", "```\n", "---\n", "# T\n", "    ", "- ", "> ", "<!-- ",
        "<div>\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_users_text_survives_and_a_second_splice_changes_nothing(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12),
        ) {
            let text = pieces.concat();
            let once = splice("a", &text, &wrap("old\n")).unwrap();
            let block = locate("a", &once).unwrap().unwrap();
            let (before, after) = (&once[..block.start], &once[block.end..]);
            let top = outline::body_start(&text);
            prop_assert!(before.starts_with(&text) || before == &text[..top] && after.ends_with(&text[top..]));
            prop_assert_eq!(&splice("a", &once, &wrap("old\n")).unwrap(), &once);
            prop_assert_eq!(splice("a", &once, &wrap("new\n")).unwrap(), once.replace("old", "new"));
        }
    }

    #[test]
    fn damage_is_named_by_line_and_quoted_markers_are_ignored() {
        for (text, line) in [
            (format!("a\n{BEGIN}\nb\n"), 2),
            (format!("{END}\n"), 1),
            (wrap("a\n").repeat(2), 4),
            (format!("{BEGIN}\n<!-- credence:ned -->\n"), 2),
            (format!("{BEGIN}\na {END}\n"), 2),
        ] {
            let error = locate("A.md", &text).unwrap_err();
            assert!(error.message().starts_with(&format!("`A.md`, line {line}:")), "{error}");
        }
        assert_eq!(locate("a", &format!("```\n{BEGIN}\n```\nSee `{END}`\n")).unwrap(), None);
    }
}
