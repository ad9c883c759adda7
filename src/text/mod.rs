//! What beliefs and context files both need from text.

pub(crate) mod front_matter;
mod input;
mod printable;
pub(crate) mod search;
pub(crate) mod signals;
pub(crate) mod tokens;

pub(crate) use input::{decode, digest, read_bytes, read_text};
pub(crate) use printable::{printable, printable_lines};
