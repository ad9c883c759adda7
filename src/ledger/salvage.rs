//! What can still be read of a damaged store.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use ledger_format::{Body, Chain, Hash, NothingEarlier, Record, Verified, merkle::Frontier};

use super::index;
use crate::{
    Error, Result, progress,
    rules::{State, Table},
    store::{Folder, Phase, Seal, raw_lines},
};

/// Of this many events, only the last that holds needs its signature checked.
const CANDIDATES: usize = 256;

/// Signs of events that a damaged store once held. A log that lacks any would lose those events.
#[derive(Default)]
pub(super) struct Traces {
    seal: Option<Seal>,
    /// The newest intact event that ends a group, whose root covers what its signer had seen; and
    /// each intact merge, which covers the rest. With each, how many events are known to follow it.
    leaves: HashMap<Hash, u64>,
    least_size: u64,
    passed: Frontier,
}

impl Traces {
    pub fn of(folder: &Folder) -> Result<Self> {
        let seal = Seal::read(folder);
        let (spliced, mut traces) = (splice(folder, seal.as_ref())?, Self::default());
        traces.seal = seal.filter(|seal| seal.phase != Phase::Replacing);
        let _busy = progress::busy("reading the damaged journal");
        spliced.into_iter().chain([folder.journal()]).try_for_each(|log| traces.gather(&log))?;
        Ok(traces)
    }

    /// Strikes off what the next event of another log accounts for.
    pub fn pass(&mut self, record: &Record) {
        self.passed.push(record.leaf());
        if let Some(followers) = self.leaves.remove(&record.leaf()) {
            self.least_size = self.least_size.max(self.passed.size() + followers);
        }
        self.seal.take_if(|it| it.size == self.passed.size() && it.records(self.passed.head()));
    }

    pub fn remain(&self) -> bool {
        self.seal.is_some() || !self.leaves.is_empty() || self.passed.size() < self.least_size
    }

    fn gather(&mut self, log: &Path) -> Result<()> {
        let (mut newest, mut ends) = (None, Vec::new());
        let mut lines = (1..).zip(raw_lines(log)).peekable();
        while let Some((number, line)) = lines.next() {
            if let Some(end) = parse(&line?).filter(|record| record.envelope().following == 0) {
                if matches!(end.body(), Some(Body::Merge(_))) {
                    intact(end.clone()).into_iter().for_each(|leaf| self.note(leaf, 0));
                }
                ends.push((number, end));
            }
            if ends.len() == CANDIDATES || lines.peek().is_none() {
                let mut candidates = ends.drain(..).rev();
                newest = candidates.find_map(|(number, it)| Some((number, intact(it)?))).or(newest);
            }
        }
        if let Some((number, leaf)) = newest {
            self.note(leaf, damaged_events_after(log, number)?);
        }
        Ok(())
    }

    fn note(&mut self, leaf: Hash, followers: u64) {
        let known = self.leaves.entry(leaf).or_default();
        *known = followers.max(*known);
    }
}

/// How many events followed the first `count` lines. None if that tail can be a write that was cut
/// short: intact lines, and one with no end. Damage can add line breaks, so it counts line starts.
fn damaged_events_after(log: &Path, count: usize) -> Result<u64> {
    let (mut starts, mut is_damaged) = (0, false);
    for line in raw_lines(log).skip(count) {
        let line = line?;
        if line.ends_with(b"\n") && !line.trim_ascii().is_empty() {
            starts += u64::from(line.starts_with(b"{"));
            is_damaged = is_damaged || parse(&line).and_then(intact).is_none();
        }
    }
    Ok(if is_damaged { starts.max(1) } else { 0 })
}

/// Writes a file of the events that a copy of sled gives, and then of the journal's later lines,
/// since sled lags behind what was acknowledged. None if sled gives no event.
pub(super) fn splice(folder: &Folder, seal: Option<&Seal>) -> Result<Option<PathBuf>> {
    let _busy = progress::busy("reading a copy of sled");
    let Ok(cache) = folder.open_sled_copy(Table::NAMES) else { return Ok(None) };
    let (state, path) = (State::over(Arc::new(cache)), folder.scratch().join("salvaged.jsonl"));
    let failed = |cause| Error::io("write", &path, cause);
    let mut file = BufWriter::new(File::create(&path).map_err(failed)?);
    let (mut chain, mut last) = (Chain::default(), None);
    for (_, record) in index::records(&state, 0..u64::MAX) {
        if chain.push(&record, &NothingEarlier).is_err() {
            break;
        }
        file.write_all(&record.to_line()).map_err(failed)?;
        last = Some(record.leaf());
    }
    let (Some(last), head) = (last, chain.frontier().head()) else { return Ok(None) };
    let is_complete = seal.is_some_and(|it| it.phase == Phase::Closed && it.records(head));
    if !is_complete {
        let mut write = |line: &[u8]| file.write_all(line).map_err(failed);
        if !pass_later_lines(folder, last, head.size, &mut write)? {
            copy_unplaced_end(folder, &mut file).map_err(failed)?;
        }
    }
    file.flush().map_err(failed)?;
    Ok(Some(path))
}

/// Hands `write` the journal's lines after its first `size` events, the `last` of which is given.
/// Damage can add or remove line breaks, so it goes by the events. False if none marks the place.
fn pass_later_lines(
    folder: &Folder,
    last: Hash,
    size: u64,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<bool> {
    let is_later = |it: Record| it.envelope().prior.size >= size && Verified::check(it).is_ok();
    let mut is_past = false;
    for line in raw_lines(&folder.journal()) {
        let line = line?;
        let record = if is_past { None } else { parse(&line) };
        let is_last = record.as_ref().is_some_and(|record| record.leaf() == last);
        is_past |= record.is_some_and(is_later);
        if is_past {
            write(&line)?;
        }
        is_past |= is_last;
    }
    Ok(is_past)
}

/// Copies whatever the journal has beyond the length of `file`. The damage began before that, so it
/// is no torn write, and a line break at its end keeps it from passing for one.
fn copy_unplaced_end(folder: &Folder, file: &mut (impl Write + Seek)) -> io::Result<()> {
    if folder.journal().exists() {
        let mut journal = File::open(folder.journal())?;
        journal.seek(SeekFrom::Start(file.stream_position()?))?;
        io::copy(&mut journal, file)?;
    }
    file.write_all(b"\n")
}

fn parse(line: &[u8]) -> Option<Record> {
    Record::from_line(line.trim_ascii()).ok()
}

fn intact(record: Record) -> Option<Hash> {
    Verified::check(record).ok().map(|record| record.leaf())
}
