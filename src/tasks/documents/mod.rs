//! The documents of the evidence contract, and their JSON.

mod report;
mod result;
mod spec;

pub use report::VerifyReport;
pub(crate) use report::*;
pub use result::SubResult;
pub(crate) use result::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
pub(crate) use spec::*;
pub use spec::{Risk, TaskSpec};

use crate::{Error, Result, text::json};

/// The most that a spec or a result may take up.
pub(crate) const DOCUMENT_LIMIT_BYTES: u64 = 16 << 20;

/// No file system takes a longer path, and resolving one takes time by the square of its length.
pub(super) const PATH_LIMIT_BYTES: usize = 4096;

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
