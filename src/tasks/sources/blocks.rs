//! Splits a stream into blocks of whole lines that know their true line numbers.

use std::io::{self, BufRead, BufReader, Read};

use memchr::{memchr, memchr_iter, memrchr};

/// Of a longer line, only the start is read.
pub(in crate::tasks) const LINE_LIMIT_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Default)]
pub(in crate::tasks) struct Block {
    pub first_line: u64,
    /// The lines that end in this block.
    pub lines: u64,
    pub bytes: Vec<u8>,
    /// Whether this is the start of a line whose rest was skipped.
    pub cut: bool,
}

pub(in crate::tasks) struct Blocks {
    stream: BufReader<Box<dyn Read + Send>>,
    block_bytes: usize,
    next_line: u64,
    /// The start of a line that the last read broke off.
    carried: Vec<u8>,
    ended: bool,
    /// Held back until the lines before it are out.
    failure: Option<io::Error>,
}

impl Blocks {
    pub fn new(stream: Box<dyn Read + Send>, block_bytes: usize) -> Self {
        let stream = BufReader::new(stream);
        Self { stream, block_bytes, next_line: 1, carried: Vec::new(), ended: false, failure: None }
    }

    /// Fills `bytes` to the block size or, if no line ends there, to the end of that line.
    /// Returns whether the line was cut.
    fn fill(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let wanted = self.block_bytes.saturating_sub(bytes.len()).max(1);
        bytes.reserve_exact(wanted);
        self.ended = self.stream.by_ref().take(wanted as u64).read_to_end(bytes)? < wanted;
        if self.ended {
            return Ok(false);
        }
        if let Some(end) = memrchr(b'\n', bytes) {
            self.carried = bytes.split_off(end + 1);
            return Ok(false);
        }
        let room = LINE_LIMIT_BYTES.saturating_sub(bytes.len()) as u64;
        self.stream.by_ref().take(room).read_until(b'\n', bytes)?;
        Ok(!bytes.ends_with(b"\n") && self.stream.skip_until(b'\n')? > 0)
    }
}

impl Iterator for Blocks {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut bytes = std::mem::take(&mut self.carried);
        let mut cut = false;
        if !self.ended {
            match self.fill(&mut bytes) {
                Ok(was_cut) => cut = was_cut,
                Err(cause) => {
                    bytes.truncate(memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
                    (self.ended, self.failure) = (true, Some(cause));
                }
            }
        }
        if bytes.is_empty() {
            return self.failure.take().map(Err);
        }
        let lines = line_breaks(&bytes) + u64::from(!bytes.ends_with(b"\n"));
        let first_line = self.next_line;
        self.next_line += lines;
        Some(Ok(Block { first_line, lines, bytes, cut }))
    }
}

impl Block {
    /// Each line or part of a line, with its number and its line break.
    pub fn numbered(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let mut rest = self.bytes.as_slice();
        (self.first_line..).zip(std::iter::from_fn(move || {
            let line;
            (line, rest) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |end| end + 1));
            (!line.is_empty()).then_some(line)
        }))
    }

    pub fn last_line(&self) -> u64 {
        self.first_line + line_breaks(&self.bytes) - u64::from(self.bytes.ends_with(b"\n"))
    }

    /// Pieces of about `limit_bytes`. Those of one long line all bear its number.
    pub fn split(self, limit_bytes: usize) -> Vec<Self> {
        let (mut pieces, mut rest) = (Vec::new(), self.bytes.as_slice());
        let mut first_line = self.first_line;
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(Self::character_start(rest, limit_bytes));
            let lines = if rest.is_empty() {
                self.first_line + self.lines - first_line
            } else {
                line_breaks(piece)
            };
            pieces.push(Self {
                first_line,
                lines,
                bytes: piece.into(),
                cut: self.cut && rest.is_empty(),
            });
            first_line += lines;
        }
        pieces
    }

    /// The first offset from `at` on that is not in the middle of a character.
    pub fn character_start(bytes: &[u8], at: usize) -> usize {
        let continued = bytes.iter().skip(at).take(3).take_while(|&&byte| byte & 0xc0 == 0x80);
        (at + continued.count()).min(bytes.len())
    }
}

fn line_breaks(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn every_byte_keeps_its_line_number_however_the_text_is_split() {
        let mut random = StdRng::seed_from_u64(6);
        for _ in 0..500 {
            let text: String = (0..random.random_range(0..60))
                .map(|_| ["a", "é", "日", "\n", "\r\n"][random.random_range(0..5)])
                .collect();
            let size = random.random_range(1..20);
            let stream = Box::new(io::Cursor::new(text.clone()));
            let (mut found, mut lines) = (BTreeMap::<u64, String>::new(), 0);
            for piece in Blocks::new(stream, size).flat_map(|block| block.unwrap().split(size)) {
                lines += piece.lines;
                for (number, line) in piece.numbered() {
                    found.entry(number).or_default().push_str(str::from_utf8(line).unwrap());
                }
            }
            let expected: BTreeMap<_, _> =
                (1..).zip(text.split_inclusive('\n').map(String::from)).collect();
            assert_eq!((lines, &found), (expected.len() as u64, &expected), "{text:?} by {size}");
        }
    }

    #[test]
    fn a_line_past_the_limit_is_cut_and_the_next_keeps_its_number() {
        let stream = io::repeat(b'x').take(LINE_LIMIT_BYTES as u64 + 9).chain(&b"\nnext\n"[..]);
        let blocks: Vec<_> = Blocks::new(Box::new(stream), 1024).map(Result::unwrap).collect();
        let seen: Vec<_> =
            blocks.iter().map(|block| (block.first_line, block.bytes.len(), block.cut)).collect();
        assert_eq!(seen, [(1, LINE_LIMIT_BYTES, true), (2, 5, false)]);
    }
}
