//! Reads line ranges in one pass over a file, holding no more than the range at hand.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use super::span::{Miss, SPAN_LIMIT_BYTES};
use crate::tasks::sources::{Block, Blocks, Unread, open_text};

pub(super) const BLOCK_BYTES: usize = 64 << 10;

pub(super) struct LineCursor {
    file: PathBuf,
    blocks: Blocks,
    held: VecDeque<Block>,
    /// No range may start before the last one did.
    last_start: u64,
    failure: Option<String>,
}

impl LineCursor {
    /// The cursor in `slot` if it can reach line `start` of `file`, and otherwise a new one.
    pub fn at<'a>(
        slot: &'a mut Option<Self>,
        file: &Path,
        start: u64,
    ) -> Result<&'a mut Self, Unread> {
        let cursor = match slot.take() {
            Some(cursor) if cursor.file == file && cursor.last_start <= start => cursor,
            _ => {
                let blocks = Blocks::new(open_text(file)?, BLOCK_BYTES);
                Self {
                    file: file.into(),
                    blocks,
                    held: VecDeque::new(),
                    last_start: 0,
                    failure: None,
                }
            }
        };
        Ok(slot.insert(cursor))
    }

    /// Lines `start` to `end`, or to the file's end, and whether all of them were within the limit.
    pub fn read(&mut self, start: u64, end: Option<u64>) -> Result<(Vec<u8>, bool), Miss> {
        self.last_start = start;
        let (mut span, mut index) = (Vec::new(), 0);
        while index < self.held.len() || self.advance()? {
            let block = &self.held[index];
            if block.first_line + block.lines <= start {
                self.held.pop_front();
                continue;
            }
            for (number, line) in block.numbered().skip_while(|&(number, _)| number < start) {
                span.extend_from_slice(line);
                if Some(number) == end || block.cut || span.len() > SPAN_LIMIT_BYTES {
                    return Ok((span, Some(number) == end && !block.cut));
                }
            }
            index += 1;
        }
        end.map_or(Ok((span, true)), |end| {
            Err(Miss::Wrong(format!("the file ends before line {end}")))
        })
    }

    fn advance(&mut self) -> Result<bool, Unread> {
        match self.blocks.next() {
            Some(Ok(block)) => {
                self.held.push_back(block);
                return Ok(true);
            }
            Some(Err(cause)) => self.failure = Some(cause.to_string()),
            None => {}
        }
        self.failure.clone().map_or(Ok(false), |cause| Err(Unread::Because(cause)))
    }
}
