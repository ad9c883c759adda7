//! A line with its changing parts masked, so that repeats of one message look alike.

use super::time::MONTHS;

const MASK: u8 = b'#';
const WEEKDAYS: [&[u8]; 7] = [b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat", b"Sun"];

/// Appends `line`, with `#` for each month, weekday or word that holds a digit, and single spaces.
/// Masks that only punctuation separates become one, as in a time or an address.
pub(in crate::evidence) fn append_template(line: &[u8], template: &mut Vec<u8>) {
    let start = template.len();
    let mut rest = line.trim_ascii();
    while let Some(&first) = rest.first() {
        let (mut length, mut has_digit) = (0, false);
        while let Some(byte) = rest
            .get(length)
            .filter(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-' && length > 0)
        {
            has_digit |= byte.is_ascii_digit();
            length += 1;
        }
        let word = &rest[..length];
        if has_digit
            || length == 3
                && first.is_ascii_uppercase()
                && (MONTHS.contains(&word) || WEEKDAYS.contains(&word))
        {
            match template[start..] {
                [.., MASK, b' ' | b'.' | b':' | b',' | b'/' | b'+'] => _ = template.pop(),
                _ => template.push(MASK),
            }
        } else if length > 0 {
            template.extend_from_slice(word);
        } else if !first.is_ascii_whitespace() {
            template.push(first);
        } else if template.last() != Some(&b' ') {
            template.push(b' ');
        }
        rest = &rest[length.max(1)..];
    }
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
            append_template(line.as_bytes(), &mut template);
            assert_eq!(str::from_utf8(&template[2..]).unwrap(), expected);
        }
    }
}
