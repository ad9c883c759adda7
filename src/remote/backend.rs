//! What a remote offers: read from a position, and append if nothing has moved.

use std::{
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    time::Duration,
};

use ledger_format::{Hash, Head, MAX_LINE_BYTES, Record};
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use crate::{Error, Result, time};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(15);
const MAX_PATIENCE: Duration = Duration::from_secs(86_400);
const PATIENCE_VARIABLE: &str = "CREDENCE_REMOTE_TIMEOUT";
/// A larger download waits in a nameless file.
const SPOOL_BYTES: usize = 4 << 20;
/// Lines travel in runs of about this size: a git segment, or one SQL statement.
const RUN_BYTES: usize = 4 << 20;

/// Two lists that only grow: the events, and late texts, which are published events again with
/// text that they first went without.
pub(super) trait Remote: Send + Sync {
    /// What follows `since`; or everything, if the remote no longer begins with what that stood for.
    fn read(&mut self, since: &Mark) -> Result<Fetched>;

    /// Adds the whole batch if the remote still ends `at` that mark, and gives the new end. None if it
    /// has moved. Repeating an append adds nothing twice. It ends a [`Remote::hold`].
    fn append(&mut self, at: &Mark, batch: &Batch) -> Result<Option<Mark>>;

    /// Asks other writers to wait from the next read to the next append. It makes for fair turns;
    /// nothing rests on it.
    fn hold(&mut self) {}

    /// Ends a hold with no append.
    fn release(&mut self) {}

    /// Drops the events after `sound`, if the remote still ends `at` that mark. False if it has moved.
    fn cut(&mut self, at: &Mark, sound: Head) -> Result<bool>;

    /// False if the remote never forgets.
    fn can_blank(&self) -> bool {
        false
    }

    /// Overwrites the copies of erased events with these bare lines, where that is allowed.
    /// Gives the number of events whose text remains.
    fn blank(&mut self, erased: &[Line]) -> Result<u64> {
        Ok(erased.len() as u64)
    }
}

/// Where a remote once ended. The default is its start.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub events: u64,
    pub texts: u64,
    /// Tells this history from another of the same length: a commit, or a root.
    pub version: String,
}

/// The lines between two marks. Nothing in them has been checked.
pub(super) struct Fetched {
    pub start: Mark,
    pub end: Mark,
    pub events: Spool,
    pub texts: Spool,
}

#[derive(Clone, Default)]
pub(super) struct Batch {
    pub events: Vec<Line>,
    pub texts: Vec<Line>,
    /// The root of the log with these events.
    pub root: Hash,
}

/// An event in the line format, without the line break.
#[derive(Clone)]
pub(super) struct Line {
    pub position: u64,
    pub text: String,
}

pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    count: u64,
}

impl Mark {
    pub fn after(&self, batch: &Batch, version: String) -> Self {
        let (events, texts) = (batch.events.len() as u64, batch.texts.len() as u64);
        Self { events: self.events + events, texts: self.texts + texts, version }
    }
}

impl Fetched {
    pub fn nothing_after(start: &Mark) -> Self {
        Self { start: start.clone(), end: start.clone(), events: Spool::new(), texts: Spool::new() }
    }

    /// Sets the end by what has been added.
    pub fn ending_in(mut self, version: String) -> Self {
        let (events, texts) =
            (self.start.events + self.events.count, self.start.texts + self.texts.count);
        self.end = Mark { events, texts, version };
        self
    }
}

impl Line {
    pub fn of(position: u64, record: &Record) -> Self {
        Self {
            position,
            text: String::from_utf8_lossy(record.to_line().trim_ascii_end()).into_owned(),
        }
    }
}

impl Spool {
    fn new() -> Self {
        Self { file: BufWriter::new(SpooledTempFile::new(SPOOL_BYTES)), count: 0 }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Adds each line of `input` that is not blank.
    pub fn extend(&mut self, input: impl BufRead) -> Result<()> {
        for_each_line(input, |line| {
            self.count += 1;
            self.file.write_all(line).and_then(|()| self.file.write_all(b"\n"))
        })
    }

    /// The lines, from the first.
    pub fn read(&mut self) -> Result<impl BufRead> {
        self.file.rewind().map_err(spool_failed)?;
        Ok(BufReader::with_capacity(64 << 10, self.file.get_mut()))
    }
}

/// A line over the limit arrives in parts, none of which is an event.
pub(super) fn for_each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> Result<()> {
    let mut line = Vec::new();
    while input
        .by_ref()
        .take(MAX_LINE_BYTES as u64)
        .read_until(b'\n', &mut line)
        .map_err(spool_failed)?
        > 0
    {
        if !line.trim_ascii().is_empty() {
            take(line.trim_ascii()).map_err(spool_failed)?;
        }
        line.clear();
    }
    Ok(())
}

/// Splits `lines` into runs of a size that hosts and servers take without complaint.
pub(super) fn runs(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    let mut rest = lines;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let last = rest.iter().position(|line| {
            bytes += line.text.len();
            bytes >= RUN_BYTES
        });
        let run;
        (run, rest) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
        (!run.is_empty()).then_some(run)
    })
}

/// How long a remote may stay silent.
pub(super) fn patience() -> Result<Duration> {
    let typed = std::env::var(PATIENCE_VARIABLE).ok().filter(|typed| !typed.trim().is_empty());
    typed.map_or(Ok(DEFAULT_PATIENCE), |typed| {
        let seconds = typed.trim().parse().map(Duration::from_secs);
        let patience = seconds.ok().or_else(|| time::parse_duration(&typed).ok());
        patience.filter(|it| !it.is_zero() && *it <= MAX_PATIENCE).ok_or_else(|| {
            let message =
                format!("{PATIENCE_VARIABLE} is {typed:?}, not a time above zero and up to a day");
            Error::input("bad-duration", message, "write it like 30s or 2m")
        })
    })
}

pub(super) fn silence(url: &str, waited: Duration) -> Error {
    Error::unavailable(
        "remote-unreachable",
        format!("`{url}` gave no answer for {} s", waited.as_secs_f64().ceil()),
        format!(
            "nothing here is lost; check the network and try again, or raise {PATIENCE_VARIABLE}"
        ),
    )
}

fn spool_failed(cause: io::Error) -> Error {
    Error::io("keep the download in", &std::env::temp_dir(), cause)
}
