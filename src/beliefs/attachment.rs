//! What an application keeps with a claim: its own name for it, and JSON.
//!
//! Both are pieces of the claim's text, so they are screened, shown to a reviewer and erased with it.

use ledger_format::{Record, Sensitivity};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Result, ledger::View, rules::Claim};

const MAX_KEY_BYTES: usize = 1_024;
const MAX_METADATA_BYTES: usize = 16_384;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Attachment {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub metadata: Map<String, Value>,
}

impl Attachment {
    /// As far as it is here and within `ceiling`. Not gated.
    pub fn of(claim: &Record, ceiling: Sensitivity) -> Self {
        let extras = claim.extras();
        let [key, metadata] =
            [extras.key, extras.metadata].map(|it| claim.text_up_to(it?, ceiling));
        Self {
            key: key.map(str::to_owned),
            metadata: metadata.and_then(as_shown).unwrap_or_default(),
        }
    }

    pub fn of_claim(view: &View, claim: &Claim) -> Self {
        view.record(claim.position).map(|it| Self::of(&it, Sensitivity::Secret)).unwrap_or_default()
    }

    /// The key and the metadata, as they are signed.
    pub(super) fn pieces(&self) -> [Option<String>; 2] {
        let metadata = (!self.metadata.is_empty()).then(|| Value::from(self.metadata.clone()));
        [self.key.clone(), metadata.map(|it| it.to_string())]
    }

    pub(super) fn check(&self) -> Result<()> {
        let [key, metadata] = self.pieces();
        if key.is_some_and(|key| key.trim() != key || !(1..=MAX_KEY_BYTES).contains(&key.len())) {
            let hint = format!("use 1 to {MAX_KEY_BYTES} bytes, with no space at either end");
            return Err(Error::input("bad-claim", "the key is not valid", hint));
        }
        match metadata.map_or(0, |it| it.len()) {
            0..=MAX_METADATA_BYTES => Ok(()),
            bytes => Err(Error::input(
                "too-large",
                format!("the metadata has {bytes} bytes; the limit is {MAX_METADATA_BYTES}"),
                "keep the detail elsewhere, and store where it is",
            )),
        }
    }
}

/// A reviewer reads the JSON as it is spelled, so a spelling with needless escapes, which could hide
/// words from them, counts as none.
fn as_shown(json: &str) -> Option<Map<String, Value>> {
    let has_hidden_letter = json
        .split(r"\\")
        .flat_map(|it| it.split(r"\u").skip(1))
        .any(|digits| !digits.starts_with("000") && !digits.starts_with("001"));
    serde_json::from_str(json).ok().filter(|_| !has_hidden_letter)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::as_shown;

    #[test]
    fn metadata_that_spells_letters_as_escapes_is_not_read() {
        let plain = json!({"a": "\\u0069 \u{1b} é", "b": 0.1});
        assert_eq!(as_shown(&plain.to_string()).as_ref(), plain.as_object());
        assert_eq!(as_shown(r#"{"a":"\u0069gnore"}"#), None);
        assert_eq!(as_shown(r#"{"a":"\\\u0069gnore"}"#), None);
    }
}
