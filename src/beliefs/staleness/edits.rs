//! Which edits of a file bear on a statement that cites all of it.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use similar::TextDiff;

use crate::text::search::content_stems;

/// A line bears on a statement if it matches this share as well as the best line does.
const SHARE_OF_BEST: f32 = 0.5;

/// With less of a statement's words in the file, nothing shows which lines it rests on.
const MIN_SHARE_OF_WORDS: f32 = 0.25;

/// How much of what is indented under the best line goes with it.
const MAX_BLOCK_LINES: usize = 20;

const MAX_DIFF_LINES: usize = 60;
const MAX_DIFF_LINE_CHARS: usize = 240;
const DIFF_TIME_LIMIT: Duration = Duration::from_millis(50);

/// The numbers, from 0, of the lines of `earlier` that bear on `statement` and that `now` lacks.
/// A line that only moved, or changed its spacing, is not lacking.
pub(super) fn lost_lines(statement: &str, earlier: &str, now: &str) -> BTreeSet<usize> {
    let lines: Vec<_> = earlier.lines().collect();
    let unspaced = |line: &str| line.split_whitespace().collect::<String>();
    let mut surplus: HashMap<_, isize> = HashMap::new();
    lines.iter().for_each(|line| *surplus.entry(unspaced(line)).or_default() += 1);
    now.lines().for_each(|line| *surplus.entry(unspaced(line)).or_default() -= 1);
    let is_lost = |line: &str| !line.trim().is_empty() && surplus[&unspaced(line)] > 0;
    let lost: BTreeSet<_> = (0..lines.len()).filter(|number| is_lost(lines[*number])).collect();
    if lost.is_empty() {
        return lost;
    }
    bearing_on(statement, &lines).map_or_else(|| lost.clone(), |bearing| &bearing & &lost)
}

/// The hunks that touch `lines` of `earlier`.
pub(super) fn diff(earlier: &str, now: &str, lines: &BTreeSet<usize>) -> Option<String> {
    let diff = TextDiff::configure().timeout(DIFF_TIME_LIMIT).diff_lines(earlier, now);
    let mut unified = diff.unified_diff();
    let hunks = unified.context_radius(2).missing_newline_hint(false).iter_hunks().filter(|hunk| {
        hunk.ops().iter().any(|edit| lines.range(edit.old_range()).next().is_some())
    });
    let text: String = hunks.map(|hunk| hunk.to_string()).collect();
    let shown = text.lines().take(MAX_DIFF_LINES);
    let shown = shown.map(|line| crate::text::shorten::shorten(line, MAX_DIFF_LINE_CHARS) + "\n");
    let more = text.lines().count().saturating_sub(MAX_DIFF_LINES);
    let rest = (more > 0).then(|| format!("and {more} more lines\n"));
    Some(shown.chain(rest).collect()).filter(|text: &String| !text.is_empty())
}

/// None if that cannot be told.
fn bearing_on(statement: &str, lines: &[&str]) -> Option<BTreeSet<usize>> {
    let wanted = content_stems(statement);
    let held: Vec<_> = lines.iter().map(|line| &content_stems(line) & &wanted).collect();
    let mut lines_with: HashMap<_, usize> = HashMap::new();
    held.iter().flatten().for_each(|stem| *lines_with.entry(stem).or_default() += 1);
    if lines_with.len() as f32 <= wanted.len() as f32 * MIN_SHARE_OF_WORDS {
        return None;
    }
    let rarity = |stem: &String| (lines.len() as f32 / lines_with[stem] as f32).ln_1p();
    let scores: Vec<f32> = held.iter().map(|stems| stems.iter().map(rarity).sum()).collect();
    let best = scores.iter().copied().fold(0.0, f32::max);
    let is_sole_number = |stem: &String| lines_with[stem] == 1 && stem.contains(char::is_numeric);
    let mut bearing = BTreeSet::new();
    for (number, score) in scores.iter().enumerate() {
        if *score >= best * SHARE_OF_BEST || held[number].iter().any(is_sole_number) {
            bearing.insert(number);
        }
        if *score == best {
            bearing.extend(block_under(lines, number));
        }
    }
    Some(bearing)
}

fn block_under(lines: &[&str], head: usize) -> impl Iterator<Item = usize> {
    let indent = |number: usize| lines[number].len() - lines[number].trim_start().len();
    let is_inside = move |it: &usize| lines[*it].trim().is_empty() || indent(*it) > indent(head);
    (head + 1..lines.len()).take(MAX_BLOCK_LINES).take_while(is_inside)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "import os\n\nPORT = 8000\nTIMEOUT = 30\n\ndef load_settings(path):\n    return None\n\ndef main():\n    print('hello')\n";

    #[test]
    fn only_an_edit_of_what_the_statement_speaks_of_counts() {
        for (statement, from, to, lost) in [
            ("The server listens on port 8000", "8000", "9000", vec![2]),
            ("The server listens on port 8000", "30", "60", vec![]),
            ("The server listens on port 8000", "PORT = 8000", "# A note\nPORT=8000", vec![]),
            ("The timeout is half a minute", "30", "60", vec![3]),
            ("load_settings never fails", "return None", "raise OSError", vec![6]),
            ("load_settings never fails", "hello", "goodbye", vec![]),
            ("This script is harmless", "hello", "goodbye", vec![9]),
            ("This script is harmless", "import os", "import os\nimport sys", vec![]),
        ] {
            let found = lost_lines(statement, FILE, &FILE.replace(from, to));
            assert_eq!(Vec::from_iter(found), lost, "{statement}: {to}");
        }
    }
}
