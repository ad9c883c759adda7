//! Makes untrusted text safe to show on a terminal.

/// `text` on one line, with control, bidirectional and invisible characters written as escapes.
pub(crate) fn printable(text: &str) -> String {
    escape(text, |_| false)
}

/// As [`printable`], but line breaks and tabs stay.
pub(crate) fn printable_lines(text: &str) -> String {
    escape(text, |character| matches!(character, '\n' | '\t'))
}

fn escape(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unseen(character) && !keep(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Characters that drive a terminal, reorder text, or take up no room.
fn is_unseen(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}'
            | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_every_script_is_kept() {
        assert_eq!(
            printable("a\x1b[2J\u{9b}\r\n\u{202e}日本"),
            r"a\u{1b}[2J\u{9b}\r\n\u{202e}日本"
        );
        assert_eq!(printable_lines("a\n\tb\r"), "a\n\tb\\r");
    }
}
