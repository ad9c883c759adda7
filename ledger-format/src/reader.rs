//! Streams lines into verified records, checking signatures in batches on all cores.

use std::{
    collections::VecDeque,
    io::{BufRead, Read},
    sync::{LazyLock, mpsc},
    thread,
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    Flaw, MAX_LINE_BYTES, Record, Verified, line,
    verified::{Checked, Run},
};

/// About 1,000 events. Past that, the cache loses what batch verification gains.
const BATCH_BYTES: usize = 1 << 19;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// More would only wait for the one thread that takes the events in order.
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(16));

type CheckedBatch = Vec<Result<Checked, Flaw>>;

/// The events of a file in the line format, in order. It ends after the first flaw.
///
/// A byte order mark, CRLF and blank lines are passed over. Memory stays at a few batches, and
/// at most one run of covered events, which is held back until its cover has been checked.
pub struct Reader<R> {
    input: Option<R>,
    checked: std::vec::IntoIter<Result<Checked, Flaw>>,
    run: Run,
    ready: VecDeque<Verified>,
    held_back: u64,
    /// The batches that the pool has, oldest first.
    pending: VecDeque<mpsc::Receiver<CheckedBatch>>,
    pool: Option<ThreadPool>,
}

/// Whole lines, and what ended the reading after them.
struct Batch {
    bytes: Vec<u8>,
    failure: Option<Flaw>,
}

impl<R: BufRead> Reader<R> {
    /// Starts reading at the beginning of a line.
    pub fn new(input: R) -> Self {
        let (checked, run, ready, pending) = Default::default();
        Self { input: Some(input), checked, run, ready, held_back: 0, pending, pool: None }
    }

    /// After a flaw: how many sound lines before it were not given, since their cover had not come.
    pub fn held_back(&self) -> u64 {
        self.held_back
    }

    fn next_checked(&mut self) -> Option<CheckedBatch> {
        while (self.pending.is_empty() || self.pending.len() < 2 * *THREADS)
            && let Some(batch) = self.read_batch()
        {
            // A short input is checked sooner than a thread is started.
            if self.input.is_none() && self.pool.is_none() {
                return Some(batch.check());
            }
            self.pool = self.pool.take().or_else(start_pool);
            let (result, pending) = mpsc::sync_channel(1);
            self.pending.push_back(pending);
            if let Some(pool) = &self.pool {
                pool.spawn_fifo(move || _ = result.send(batch.check()));
            }
        }
        let no_thread = || Flaw::Unreadable("no thread could check the signatures".to_owned());
        Some(self.pending.pop_front()?.recv().unwrap_or_else(|_| vec![Err(no_thread())]))
    }

    fn read_batch(&mut self) -> Option<Batch> {
        let mut input = self.input.take()?;
        let mut bytes = Vec::with_capacity(BATCH_BYTES + BATCH_BYTES / 16);
        let read = input.by_ref().take(BATCH_BYTES as u64).read_to_end(&mut bytes).and_then(|_| {
            input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)
        });
        match &read {
            Ok(0) => {}
            Ok(_) => self.input = Some(input),
            Err(_) => bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1)),
        }
        Some(Batch { bytes, failure: read.err().map(|cause| Flaw::Unreadable(cause.to_string())) })
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Verified, Flaw>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let pushed = if let Some(next) = self.checked.next() {
                next.and_then(|next| self.run.push(next, |event| self.ready.push_back(event)))
            } else if let Some(batch) = self.next_checked() {
                self.checked = batch.into_iter();
                Ok(())
            } else if self.run.waiting() > 0 {
                Err(Flaw::Incomplete)
            } else {
                return None;
            };
            if let Err(flaw) = pushed {
                self.held_back = self.run.waiting() as u64;
                (self.input, self.checked, self.run, self.pending) = Default::default();
                return Some(Err(flaw));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}

impl Batch {
    fn check(mut self) -> CheckedBatch {
        let (mut records, mut start) = (Vec::with_capacity(self.bytes.len() / 400), 0);
        for end in
            memchr::memchr_iter(b'\n', &self.bytes).map(|at| at + 1).chain([self.bytes.len()])
        {
            let line = &self.bytes[std::mem::replace(&mut start, end)..end];
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
            let record = match text.trim_ascii() {
                _ if line.len() > MAX_LINE_BYTES => Err(line::too_long()),
                [] => continue,
                _ => Record::from_line(text),
            };
            match record {
                Ok(record) => records.push(record),
                Err(flaw) => {
                    self.failure = Some(flaw);
                    break;
                }
            }
        }
        let mut checked = Verified::check_own_signatures(records);
        checked.extend(self.failure.map(Err));
        checked
    }
}

/// A pool of its own, so that a caller that is itself in a pool cannot starve it.
fn start_pool() -> Option<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(*THREADS).panic_handler(drop).build().ok()
}
