//! JSON as it is shown to a model or on a terminal.

use serde::Serialize;

use super::printable;

/// JSON on one line that is safe on a terminal. Token budgets are measured on this text.
pub(crate) fn compact_json(document: &impl Serialize) -> String {
    let json = serde_json::to_value(document).unwrap_or_default().to_string();
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        let mut bytes = [0; 4];
        let text = &*character.encode_utf8(&mut bytes);
        if matches!(character, ' '..='~') || printable(text) == text {
            safe.push(character);
        } else {
            safe.extend(text.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compact_json_spells_out_controls_and_reads_back_the_same() {
        let text = "é\u{9b}\u{202e}\u{e0041}\n";
        let json = compact_json(&text);
        assert_eq!(json, r#""é\u009b\u202e\udb40\udc41\n""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
