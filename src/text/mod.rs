//! What beliefs and context files both need from text.

mod compact_json;
pub(crate) mod credentials;
mod digest;
pub(crate) mod front_matter;
mod glob;
mod input;
pub(crate) mod json;
mod phrases;
mod printable;
pub(crate) mod search;
pub(crate) mod settings;
pub(crate) mod shell;
pub(crate) mod shorten;
pub(crate) mod signals;
pub(crate) mod tokens;

pub(crate) use compact_json::compact_json;
pub(crate) use digest::{digest, file_digest};
pub(crate) use glob::{MAX_EXCLUSIONS, check_glob_length, glob};
pub(crate) use input::{decode, read_bytes, read_standard_input, read_text};
pub(crate) use phrases::{count, grouped, serialized_word};
pub(crate) use printable::{printable, printable_lines};
