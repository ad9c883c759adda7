//! Streams lines into verified records, checking signatures in batches on all cores.

use std::{
    collections::VecDeque,
    io::{BufRead, Read},
    ops::Range,
    sync::LazyLock,
    thread::{self, JoinHandle},
};

use crate::{Flaw, MAX_LINE_BYTES, Record, Verified, line};

/// Batch verification gains little past this many signatures.
const BATCH_LINES: usize = 2_048;
const BATCH_BYTES: usize = 2 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Counting the cores reads several files, so it is done once.
static BATCHES_AT_ONCE: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(16) + 1);

type Checked = Vec<Result<Verified, Flaw>>;

/// The events of a file in the line format, in order. It ends after the first flaw.
///
/// A byte order mark, CRLF and blank lines are passed over. Memory stays at a few batches.
pub struct Reader<R> {
    input: Option<R>,
    ready: std::vec::IntoIter<Result<Verified, Flaw>>,
    running: VecDeque<std::io::Result<JoinHandle<Checked>>>,
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    lines: Vec<Range<usize>>,
    failure: Option<Flaw>,
}

impl<R: BufRead> Reader<R> {
    /// Starts reading at the beginning of a line.
    pub fn new(input: R) -> Self {
        Self { input: Some(input), ready: Vec::new().into_iter(), running: VecDeque::new() }
    }

    fn read_batch(&mut self) -> Option<Batch> {
        let mut input = self.input.take()?;
        let mut batch = Batch::default();
        while batch.lines.len() < BATCH_LINES && batch.bytes.len() < BATCH_BYTES {
            let start = batch.bytes.len();
            match input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut batch.bytes)
            {
                Ok(0) => return Some(batch),
                Ok(1..=MAX_LINE_BYTES) => batch.note_line(start),
                Ok(_) => return Some(Batch { failure: Some(line::too_long()), ..batch }),
                Err(cause) => {
                    return Some(Batch {
                        failure: Some(Flaw::Unreadable(cause.to_string())),
                        ..batch
                    });
                }
            }
        }
        self.input = Some(input);
        Some(batch)
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Verified, Flaw>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            while self.running.len() < *BATCHES_AT_ONCE
                && let Some(batch) = self.read_batch()
            {
                // A short input is checked sooner than a thread is started.
                if self.input.is_none() && self.running.is_empty() {
                    self.ready = batch.check().into_iter();
                    return self.hand_over();
                }
                self.running.push_back(thread::Builder::new().spawn(|| batch.check()));
            }
            let checked = self.running.pop_front()?.ok().and_then(|worker| worker.join().ok());
            let no_worker =
                || vec![Err(Flaw::Unreadable("no thread could check the signatures".to_owned()))];
            self.ready = checked.unwrap_or_else(no_worker).into_iter();
        }
        self.hand_over()
    }
}

impl<R> Reader<R> {
    fn hand_over(&mut self) -> Option<Result<Verified, Flaw>> {
        let item = self.ready.next()?;
        if item.is_err() {
            (self.input, self.ready) = (None, Vec::new().into_iter());
            self.running.clear();
        }
        Some(item)
    }
}

impl Batch {
    fn note_line(&mut self, start: usize) {
        let marked = self.bytes[start..].starts_with(BYTE_ORDER_MARK);
        let start = start + if marked { BYTE_ORDER_MARK.len() } else { 0 };
        if !self.bytes[start..].trim_ascii().is_empty() {
            self.lines.push(start..self.bytes.len());
        }
    }

    fn check(mut self) -> Checked {
        let mut records = Vec::with_capacity(self.lines.len());
        for line in self.lines {
            match Record::from_line(&self.bytes[line]) {
                Ok(record) => records.push(record),
                Err(flaw) => {
                    self.failure = Some(flaw);
                    break;
                }
            }
        }
        let mut checked = Verified::check_all(records);
        checked.extend(self.failure.map(Err));
        checked
    }
}
