//! The documents of the evidence contract, and their JSON.

mod report;
mod result;
mod spec;

pub(crate) use report::*;
pub(crate) use result::*;
use schemars::{Schema, schema_for};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
pub(crate) use spec::*;

use super::Settings;
use crate::{
    Error, Result,
    text::{json, printable},
};

/// The most that a spec or a result may take up.
pub(crate) const DOCUMENT_LIMIT_BYTES: u64 = 16 << 20;

/// No file system takes a longer path, and resolving one takes time by the square of its length.
pub(super) const PATH_LIMIT_BYTES: usize = 4096;

/// A document with a published schema.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum Document {
    TaskSpec,
    SubResult,
    VerifyReport,
    Settings,
    WorkerReply,
}

impl Document {
    pub fn schema(self) -> Schema {
        match self {
            Self::TaskSpec => schema_for!(TaskSpec),
            Self::SubResult => schema_for!(SubResult),
            Self::VerifyReport => schema_for!(VerifyReport),
            Self::Settings => schema_for!(Settings),
            Self::WorkerReply => schema_for!(super::workers::Reply),
        }
    }
}

/// JSON on one line that is safe on a terminal. A result's token budget is measured on this text.
pub(crate) fn compact_json(document: &impl Serialize) -> String {
    let json = to_value(document).to_string();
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

/// Our documents have string keys only, so this cannot fail.
pub(super) fn to_value(document: &impl Serialize) -> Value {
    serde_json::to_value(document).unwrap_or_default()
}

fn parse<T: DeserializeOwned>(text: &str, invalid: fn(String) -> Error) -> Result<T> {
    json::parse(text).map_err(|cause| invalid(cause.to_string()))
}

/// The reason why `value` is out of range, if it is.
pub(super) fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    least: T,
    most: T,
) -> Result<(), String> {
    if value >= least && value <= most {
        return Ok(());
    }
    Err(format!("`{name}` is {value}, and must be from {least} to {most}"))
}

fn filled(name: &str, text: &str) -> Result<(), String> {
    if text.trim().is_empty() { Err(format!("`{name}` is empty")) } else { Ok(()) }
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
