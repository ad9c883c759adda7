//! Clients cut a long reply, often in the middle. A long text is sent in pages that they leave whole.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Result, service::Loaded, text::compact_json};

/// A part of each client's name, and a size safely under its cap: 10,000 bytes for some of Codex's
/// models, 25,000 tokens in Claude Code and 40,000 characters in Gemini CLI. The others document none.
const REPLY_LIMITS_BYTES: [(&str, usize); 6] = [
    ("codex", 9_000),
    ("claude", 32_000),
    ("gemini", 32_000),
    ("copilot", 16_000),
    ("cursor", 16_000),
    ("visual studio code", 16_000),
];
/// For the fields that [`Page`] adds.
const PAGE_FIELDS_BYTES: usize = 200;

#[derive(Serialize, JsonSchema)]
pub(super) struct Page {
    #[serde(flatten)]
    loaded: Loaded,
    /// Which part of the text this is, from 1.
    page: usize,
    /// How many parts the text has.
    pages: usize,
    /// What to do if the text goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// None for a client that is not known to cut replies, such as a program of the user's own.
pub(super) fn reply_limit_bytes(client: &str) -> Option<usize> {
    let client = client.to_lowercase();
    REPLY_LIMITS_BYTES.iter().find(|(name, _)| client.contains(name)).map(|(_, limit)| *limit)
}

impl Page {
    pub fn of(mut loaded: Loaded, page: usize, limit_bytes: Option<usize>) -> Result<Self> {
        let text = std::mem::take(&mut loaded.text);
        let parts = match limit_bytes {
            None => vec![text.as_str()],
            Some(limit) => {
                // The lists must leave room for the text.
                while compact_json(&loaded).len() > limit / 2
                    && loaded.sections.len() + loaded.references.len() > 0
                {
                    loaded.sections.truncate(loaded.sections.len() / 2);
                    loaded.references.truncate(loaded.references.len() / 2);
                }
                let room = limit.saturating_sub(compact_json(&loaded).len() + PAGE_FIELDS_BYTES);
                split(&text, room.max(limit / 4))
            }
        };
        let pages = parts.len();
        let part = page.checked_sub(1).and_then(|index| parts.get(index)).ok_or_else(|| {
            Error::input(
                "usage",
                format!("there is no page {page}"),
                format!("ask for a page from 1 to {pages}"),
            )
        })?;
        loaded.text = (*part).to_owned();
        let note = (page < pages)
            .then(|| format!("The text goes on. Call again with `page`: {}.", page + 1));
        Ok(Self { loaded, page, pages, note })
    }
}

/// Parts that each take at most `room` bytes as JSON, and end with a line where they can.
fn split(text: &str, room: usize) -> Vec<&str> {
    let size = |piece: &str| compact_json(&piece).len() - 2;
    let (mut parts, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for line in text.split_inclusive('\n') {
        let is_long = size(line) > room;
        for piece in line.split_inclusive(|_| is_long) {
            if used + size(piece) > room {
                parts.push(&text[start..end]);
                (start, used) = (end, 0);
            }
            (end, used) = (end + piece.len(), used + size(piece));
        }
    }
    parts.push(&text[start..]);
    parts
}
