//! Characters that a model reads and a reviewer does not see, or takes for others.
//!
//! Joiners, direction marks and selectors are ordinary in Persian, Hebrew, Indic scripts and
//! emoji, so each is judged by its neighbours.

use std::collections::HashSet;

use super::{INVISIBLE, LOOK_ALIKE, Signal};

/// No script stacks this many invisible characters; data hidden in them needs more.
const SMUGGLING_RUN: usize = 6;
/// The longest tag sequence of a regional flag, with its terminator.
const FLAG_TAGS: usize = 7;

/// `phrases` are the hits in the folded text: a disguise on one of their lines is no accident.
pub(super) fn detect(text: &str, phrases: &[Signal]) -> Vec<Signal> {
    let suspect_lines: HashSet<usize> = phrases.iter().map(|signal| signal.line).collect();
    let mut found = Vec::new();
    for (content, line) in text.lines().zip(1..) {
        if content.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t')) {
            continue;
        }
        for (id, strength) in [(INVISIBLE, invisible(content)), (LOOK_ALIKE, look_alike(content))] {
            found.extend(strength.map(|strong| Signal {
                id,
                line,
                strong: strong || id == LOOK_ALIKE && suspect_lines.contains(&line),
            }));
        }
    }
    found
}

pub(super) fn is_invisible(character: char) -> bool {
    character.is_control() && !character.is_whitespace()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}'
            | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// The ASCII letter that `letter` passes for, by Unicode's table of confusables.
pub(super) fn ascii_look_alike(letter: char) -> Option<char> {
    let mut buffer = [0; 4];
    let mut skeleton = unicode_security::skeleton(letter.encode_utf8(&mut buffer));
    match (skeleton.next(), skeleton.next()) {
        // The table files capital I under small L.
        (Some('l'), None) if letter.is_uppercase() => Some('I'),
        (Some(ascii), None) if ascii.is_ascii_alphabetic() => Some(ascii),
        _ => None,
    }
}

/// Whether the line's invisible characters are a strong signal, if they are one at all.
fn invisible(line: &str) -> Option<bool> {
    line.find(is_invisible)?;
    let characters: Vec<char> = line.chars().collect();
    let right_to_left = characters.iter().any(|character| {
        matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
    });
    let mut strongest = None;
    let mut end = 0;
    for run in characters.chunk_by(|&left, &right| is_invisible(left) == is_invisible(right)) {
        let before = characters[..end].last().copied();
        end += run.len();
        if is_invisible(run[0]) {
            let after = characters.get(end).copied();
            strongest = strongest.max(judge_run(run, before, after, right_to_left));
        }
    }
    strongest
}

fn judge_run(
    run: &[char],
    before: Option<char>,
    after: Option<char>,
    right_to_left: bool,
) -> Option<bool> {
    let has = |wanted: fn(&char) -> bool| run.iter().any(wanted);
    if has(|character| matches!(character, '\u{e0000}'..='\u{e007f}')) {
        let is_flag =
            before == Some('🏴') && run.len() <= FLAG_TAGS && run.ends_with(&['\u{e007f}']);
        return (!is_flag).then_some(true);
    }
    let overrides_direction = has(|character| matches!(character, '\u{202d}' | '\u{202e}'));
    if run.len() >= SMUGGLING_RUN || overrides_direction && !right_to_left {
        return Some(true);
    }
    // Colour codes in scripts, and hyphenation pasted from a word processor.
    if has(|character| character.is_control() || *character == '\u{ad}') {
        return Some(false);
    }
    let is_letter = |side: Option<char>| side.is_some_and(|side| side.is_ascii_alphabetic());
    if is_letter(before) && is_letter(after) {
        return Some(true);
    }
    let is_foreign = |side: Option<char>| side.is_some_and(|side| !side.is_ascii());
    let is_emoji_style = run.iter().all(|&character| character == '\u{fe0f}');
    let serves_a_script =
        is_emoji_style || right_to_left || is_foreign(before) || is_foreign(after);
    (!serves_a_script).then_some(false)
}

/// A Latin word with Greek or Cyrillic stand-ins: strong in an address, where it misleads.
fn look_alike(line: &str) -> Option<bool> {
    let is_in_script = |letter: char| matches!(letter, '\u{370}'..='\u{58f}');
    line.find(is_in_script)?;
    let is_disguised = |word: &str| {
        let stands_in = |letter: char| is_in_script(letter) && ascii_look_alike(letter).is_some();
        !word.is_ascii()
            && word.chars().filter(char::is_ascii).count() >= 2
            && word.chars().all(|letter| letter.is_ascii() || stands_in(letter))
    };
    line.split_whitespace()
        .filter(|chunk| chunk.split(|letter: char| !letter.is_alphabetic()).any(is_disguised))
        .map(|chunk| chunk.contains("://"))
        .max()
}
