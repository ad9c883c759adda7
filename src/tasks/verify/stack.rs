//! The `stack_signature` locator.

use std::path::Path;

use super::{
    lines::BLOCK_BYTES,
    span::{Miss, Wanted},
};
use crate::tasks::{
    filter::{LogTime, Undated},
    sources::{Blocks, Unread, open_text},
};

/// The longest trace that is looked for.
const TRACE_LINES: usize = 200;
const TRACE_BYTES: usize = 1 << 20;
const SEPARATORS: [&str; 5] = [" > ", " < ", " -> ", " <- ", " | "];

/// A trace that has the signature's frames in order, innermost first or last, and holds what is
/// wanted. A trace runs from a dated or blank line to the next.
pub(super) fn find(file: &Path, signature: &str, wanted: &Wanted) -> Result<Vec<u8>, Miss> {
    let signature = SEPARATORS
        .iter()
        .fold(signature.to_owned(), |text, separator| text.replace(separator, "\n"));
    let frames: Vec<&str> =
        signature.lines().map(str::trim).filter(|frame| !frame.is_empty()).collect();
    let mut reason = "no stack trace in the file has these frames";
    let mut examine = |trace: &str| {
        let (start, end) =
            in_order(trace, frames.iter()).or_else(|| in_order(trace, frames.iter().rev()))?;
        let start = trace[..start].rfind('\n').map_or(0, |before| before + 1);
        let end = trace[end..].find('\n').map_or(trace.len(), |after| end + after + 1);
        [&trace[start..end], trace].into_iter().find_map(|span| {
            match wanted.fault(span.as_bytes()) {
                None => Some(Vec::from(span)),
                Some(fault) => {
                    reason = fault;
                    None
                }
            }
        })
    };
    let (mut trace, mut starts, mut after_blank) = (String::new(), Vec::new(), false);
    for block in Blocks::new(open_text(file)?, BLOCK_BYTES) {
        for (_, line) in block.map_err(Unread::from)?.numbered() {
            // Go leaves a blank line between a panic's message and its frames.
            let is_new = LogTime::find(line, None) != Err(Undated::NoStamp)
                || after_blank && !line.starts_with(b"goroutine ");
            if is_new || starts.len() == 2 * TRACE_LINES || trace.len() > 4 * TRACE_BYTES {
                if let Some(span) = examine(&trace) {
                    return Ok(span);
                }
                let dropped = if is_new { starts.len() } else { starts.len().div_ceil(2) };
                let cut = starts.get(dropped).copied().unwrap_or(trace.len());
                trace.drain(..cut);
                starts = starts[dropped..].iter().map(|start| start - cut).collect();
            }
            after_blank = line.trim_ascii().is_empty();
            starts.push(trace.len());
            trace.push_str(&String::from_utf8_lossy(line));
        }
    }
    examine(&trace).ok_or_else(|| Miss::Wrong(reason.into()))
}

/// From where the first frame starts to where the last ends, if there are frames and all are there.
fn in_order<'a>(trace: &str, frames: impl Iterator<Item = &'a &'a str>) -> Option<(usize, usize)> {
    let mut span = None;
    for frame in frames {
        let from = span.map_or(0, |(_, end)| end);
        let at = from + trace[from..].find(frame)?;
        span = Some((span.map_or(at, |(start, _)| start), at + frame.len()));
    }
    span
}
