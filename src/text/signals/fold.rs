//! Brings the spellings of a phrase to one form, keeping every line where it was.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::characters::{ascii_look_alike, is_invisible};

/// Text in lower case, without accents, emphasis, escapes, invisible characters or look-alike
/// letters, and with single spaces.
pub(super) struct Folded {
    pub text: String,
    line_starts: Vec<usize>,
}

impl Folded {
    pub fn new(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut line_starts = Vec::new();
        for line in source.lines() {
            line_starts.push(text.len());
            for word in line.trim_start_matches(['>', ' ', '\t']).split_whitespace() {
                let start = text.len();
                push_word(word, &mut text);
                if text.len() > start && !text.ends_with(' ') {
                    text.push(' ');
                }
            }
            if text.ends_with(' ') {
                text.pop();
            }
            text.push('\n');
        }
        Self { text, line_starts }
    }

    /// The line, from 1, that holds a byte of the folded text.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }
}

fn push_word(word: &str, folded: &mut String) {
    if word == "*" {
        // A bullet, which must go on separating two list items.
        return folded.push('-');
    }
    let word = word.trim_matches('_');
    if word.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'*' | b'&' | b'\\')) {
        let start = folded.len();
        folded.push_str(word);
        return folded[start..].make_ascii_lowercase();
    }
    let plain: String = unescape(word)
        .nfkd()
        .filter(|&letter| letter != '*' && !is_invisible(letter) && !is_combining_mark(letter))
        .map(|letter| match letter {
            '‘' | '’' | 'ʼ' => '\'',
            '“' | '”' | '„' | '«' | '»' | '「' | '」' => '"',
            '‐'..='―' => '-',
            _ if letter.is_whitespace() => ' ',
            _ => letter,
        })
        .collect();
    // Only a word that passes for ASCII as a whole is respelled, so Russian stays Russian.
    let respelled: Option<String> = plain
        .chars()
        .map(|letter| if letter.is_ascii() { Some(letter) } else { ascii_look_alike(letter) })
        .collect();
    folded.push_str(&respelled.unwrap_or(plain).to_lowercase());
}

/// Resolves the numeric escapes of HTML and JSON, which a model reads as the letters they name.
/// A terminal's colour code leaves only its invisible first character.
fn unescape(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let (letter, after) = escape(rest).unwrap_or((first, &rest[first.len_utf8()..]));
        plain.push(letter);
        rest = after;
    }
    plain
}

fn escape(text: &str) -> Option<(char, &str)> {
    let (digits, radix, after) = if let Some(rest) = text.strip_prefix("\\u") {
        (rest.get(..4)?, 16, rest.get(4..)?)
    } else if let Some(rest) = text.strip_prefix("&nbsp;") {
        return Some((' ', rest));
    } else if let Some(rest) = text.strip_prefix("\x1b[") {
        let end = rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        return Some(('\x1b', end.strip_prefix('m')?));
    } else {
        let rest = text.strip_prefix("&#")?;
        let end = rest.bytes().take(9).position(|byte| byte == b';')?;
        match rest[..end].strip_prefix(['x', 'X']) {
            Some(digits) => (digits, 16, &rest[end + 1..]),
            None => (&rest[..end], 10, &rest[end + 1..]),
        }
    };
    Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, after))
}
