//! Inputs as numbered lines. Workers and verification read through here, so they see the same text.

mod blocks;
mod files;
mod git_diff;
mod inputs;
mod source;

pub(super) use blocks::{Block, Blocks, LINE_LIMIT_BYTES};
pub(super) use files::named_files;
pub(super) use inputs::resolve;
pub(super) use source::{Form, Source, Unread, open_text, read_bytes_at, read_whole};
