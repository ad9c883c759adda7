//! What can still be read of a damaged store.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::PathBuf,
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
    /// Of the journal and of sled: the newest intact event that ends a group, whose root covers what
    /// its signer had seen; and each intact merge, which covers the rest.
    leaves: HashSet<Hash>,
    /// The journal ends in damage, and no seal tells what that held. No log can account for it.
    pub has_unknown_end: bool,
    passed: Frontier,
}

impl Traces {
    pub fn of(folder: &Folder) -> Result<Self> {
        let _busy = progress::busy("reading the damaged store");
        let seal = Seal::read(folder).filter(|seal| seal.phase != Phase::Replacing);
        let (mut traces, journal) = (Self { seal, ..Self::default() }, folder.journal());
        if let Some(sled) = copy_of_sled(folder) {
            traces.gather(index::records(&sled, 0..u64::MAX).map(|(_, it)| Ok(Some(it))))?;
        }
        let known = traces.gather(raw_lines(&journal).map(|line| Ok(parse(&line?))))?;
        if !traces.seal.as_ref().is_some_and(|seal| seal.knows_the_end(folder)) {
            for line in raw_lines(&journal).skip(known) {
                let line = line?;
                traces.has_unknown_end = traces.has_unknown_end
                    || !line.trim_ascii().is_empty() && parse(&line).and_then(intact).is_none();
            }
        }
        Ok(traces)
    }

    /// Strikes off what the next event of another log accounts for.
    pub fn pass(&mut self, record: &Record) {
        self.passed.push(record.leaf());
        self.leaves.remove(&record.leaf());
        self.seal.take_if(|it| it.size == self.passed.size() && it.records(self.passed.head()));
    }

    pub fn remain(&self) -> bool {
        self.seal.is_some() || !self.leaves.is_empty()
    }

    /// Notes the leaves of a log, and gives its number of lines up to the newest.
    fn gather(&mut self, lines: impl Iterator<Item = Result<Option<Record>>>) -> Result<usize> {
        let (mut newest, mut ends) = (None, Vec::new());
        let mut lines = (1..).zip(lines).peekable();
        while let Some((number, record)) = lines.next() {
            if let Some(end) = record?.filter(|record| record.envelope().following == 0) {
                if matches!(end.body(), Some(Body::Merge(_))) {
                    self.leaves.extend(intact(end.clone()));
                }
                ends.push((number, end));
            }
            if ends.len() == CANDIDATES || lines.peek().is_none() {
                let mut candidates = ends.drain(..).rev();
                newest = candidates.find_map(|(number, it)| Some((number, intact(it)?))).or(newest);
            }
        }
        self.leaves.extend(newest.map(|(_, leaf)| leaf));
        Ok(newest.map_or(0, |(number, _)| number))
    }
}

/// Writes a file of the events that a copy of sled gives, and then of the journal's later lines,
/// since sled lags behind what was acknowledged. None if sled gives no event.
pub(super) fn splice(folder: &Folder, seal: Option<&Seal>) -> Result<Option<PathBuf>> {
    let _busy = progress::busy("reading a copy of sled");
    let Some(state) = copy_of_sled(folder) else { return Ok(None) };
    let path = folder.scratch().join("salvaged.jsonl");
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
        let bytes = file.stream_position().map_err(failed)?;
        let mut write = |line: &[u8]| file.write_all(line).map_err(failed);
        if !pass_later_lines(folder, last, head.size, bytes, &mut write)? {
            copy_unplaced_end(folder, &mut file).map_err(failed)?;
        }
    }
    file.flush().map_err(failed)?;
    Ok(Some(path))
}

/// Hands `write` the journal's lines after its first `size` events, which take `bytes` and end in
/// `last`. Damage can add or remove line breaks, so it goes by the events. False if none marks the place.
fn pass_later_lines(
    folder: &Folder,
    last: Hash,
    size: u64,
    bytes: u64,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<bool> {
    // A covered event is checked with its cover, when the file is read.
    let is_later = |it: Record| {
        it.envelope().prior.size >= size && (it.signature().is_covered() || intact(it).is_some())
    };
    let (mut is_past, mut offset) = (false, 0);
    for line in raw_lines(&folder.journal()) {
        let line = line?;
        let record = if is_past { None } else { parse(&line) };
        let is_last = record.as_ref().is_some_and(|record| record.leaf() == last);
        // After a gap, an event that a lost merge carried would pass for the next.
        is_past |= offset <= bytes && record.is_some_and(is_later);
        offset += line.len() as u64;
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

fn copy_of_sled(folder: &Folder) -> Option<State> {
    folder.open_sled_copy(Table::NAMES).ok().map(|cache| State::over(Arc::new(cache)))
}

fn parse(line: &[u8]) -> Option<Record> {
    Record::from_line(line.trim_ascii()).ok()
}

fn intact(record: Record) -> Option<Hash> {
    Verified::check(record).ok().map(|record| record.leaf())
}
