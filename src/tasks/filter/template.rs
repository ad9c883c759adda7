//! A line with its changing parts masked, so that repeats of one message look alike.

use std::ops::Range;

use super::log_time::MONTHS;

const MASK: u8 = b'#';
const WEEKDAYS: [&[u8]; 7] = [b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat", b"Sun"];

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const HYPHEN: u8 = 4;
/// Looked up, because testing each byte of a hexadecimal id defeats the branch predictor.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            b'0'..=b'9' => DIGIT,
            b'-' => HYPHEN,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Appends `line`, with `#` for each month, weekday or word that holds a digit, and single spaces.
/// Masks that only punctuation separates become one, as in a time or an address. Where each
/// masked value lies in `line` is added to `masked`.
pub(in crate::tasks) fn append_template(
    line: &[u8],
    template: &mut Vec<u8>,
    masked: &mut Vec<Range<usize>>,
) {
    let (line, start) = (line.trim_ascii_end(), template.len());
    let first_masked = masked.len();
    // A template is never longer than its line.
    template.resize(start + line.len(), 0);
    let (out, mut read, mut written) =
        (&mut template[start..], line.len() - line.trim_ascii_start().len(), 0);
    while let Some(&first) = line.get(read) {
        if CLASSES[usize::from(first)] & (LETTER | DIGIT) == 0 {
            let is_space = first.is_ascii_whitespace();
            out[written] = if is_space { b' ' } else { first };
            written += usize::from(!is_space || out[..written].last() != Some(&b' '));
            read += 1;
            continue;
        }
        let (mut length, mut classes) = (0, 0);
        for (&byte, copy) in line[read..].iter().zip(&mut out[written..]) {
            let class @ 1.. = CLASSES[usize::from(byte)] else { break };
            (*copy, length, classes) = (byte, length + 1, classes | class);
        }
        let word = &line[read..read + length];
        read += length;
        if classes & DIGIT == 0 && !is_date_word(word) {
            written += length;
            continue;
        }
        if let [.., MASK, b' ' | b'.' | b':' | b',' | b'/' | b'+'] = out[..written] {
            written -= 1;
        } else {
            out[written] = MASK;
            written += 1;
        }
        let word_start = read - length;
        match masked[first_masked..].last_mut() {
            Some(last) if last.end + 1 == word_start && b".:/+".contains(&line[last.end]) => {
                last.end = read
            }
            _ => masked.push(word_start..read),
        }
    }
    template.truncate(start + written);
}

pub(in crate::tasks) fn is_date_word(word: &[u8]) -> bool {
    matches!(word, [b'A'..=b'Z', b'a'..=b'z', _])
        && (MONTHS.contains(&word) || WEEKDAYS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_ids_and_numbers_are_masked() {
        for (line, expected) in [
            ("2026-01-20T10:00:00.123+02:00 WARN  slow: 30ms\r", "# WARN slow: #"),
            ("Jan  5 10:00:00 sshd[77]: from 10.0.0.1:22", "# sshd[#]: from #"),
            ("id=6f1c2a90-abcd-4e11-beef-0123456789ab re-try 失败", "id=# re-try 失败"),
        ] {
            let mut template = b"#.".to_vec();
            append_template(line.as_bytes(), &mut template, &mut Vec::new());
            assert_eq!(str::from_utf8(&template[2..]).unwrap(), expected);
        }
    }
}
