//! A reader for each tool's export.

mod jsonl;
mod letta;
mod lodestar;
mod mcp_memory;
mod mem0;
mod notes;
mod zep;

use std::path::Path;

use super::record::Sink;
use crate::{Result, text::read_text};

/// The largest export that is one JSON value or one Markdown file. JSON Lines have no limit.
const DOCUMENT_LIMIT_BYTES: u64 = 256 << 20;

/// A kind of export that holds statements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Mem0,
    Letta,
    Zep,
    McpMemory,
    ClaudeMemory,
    Lodestar,
    Jsonl,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mem0 => "mem0",
            Self::Letta => "letta",
            Self::Zep => "zep",
            Self::McpMemory => "mcp-memory",
            Self::ClaudeMemory => "claude-memory",
            Self::Lodestar => "lodestar",
            Self::Jsonl => "jsonl",
        }
    }

    pub(super) fn read(self, path: &Path, sink: &mut dyn Sink) -> Result<()> {
        match self {
            Self::Mem0 => mem0::read(path, sink),
            Self::Letta => letta::read(path, sink),
            Self::Zep => zep::read(path, sink),
            Self::McpMemory => mcp_memory::read(path, sink),
            Self::ClaudeMemory => notes::read(path, sink),
            Self::Lodestar => lodestar::read(path, sink),
            Self::Jsonl => jsonl::read(path, sink),
        }
    }
}

/// The text of a file that may be Markdown, where a lone carriage return ends a line too.
fn read_markdown(path: &Path, limit_bytes: u64) -> Result<String> {
    Ok(read_text(path, limit_bytes)?.replace("\r\n", "\n").replace('\r', "\n"))
}
