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
#[non_exhaustive]
pub enum Format {
    /// A JSON listing, `history` rows as JSON, or the editor plugin's Markdown.
    Mem0,
    /// An Agent File, a list of blocks, or a MemFS folder.
    Letta,
    /// The edges of a Zep or Graphiti graph.
    Zep,
    /// `memory.jsonl` of the MCP reference memory server.
    McpMemory,
    /// Claude Code's memory folder, or one note.
    ClaudeMemory,
    /// A Lodestar event log.
    Lodestar,
    /// A JSON object on each line, with a `statement` and any option of `remember`.
    Jsonl,
}

impl Format {
    pub(super) fn name(self) -> &'static str {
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
