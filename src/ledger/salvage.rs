//! What can still be read of a damaged store.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
    sync::Arc,
};

use ledger_format::{Chain, Hash, NothingEarlier, Record, Verified, merkle::Frontier};

use super::index;
use crate::{
    Error, Result, progress,
    rules::{State, Table},
    store::{Folder, Phase, Seal},
};

/// Signs of events that a damaged store once held. A log that lacks any would lose those events.
#[derive(Default)]
pub(super) struct Traces {
    seal: Option<Seal>,
    /// The newest intact event that ends a group. Its signed root covers all before it.
    newest: Option<Hash>,
    passed: Frontier,
}

impl Traces {
    pub fn of(folder: &Folder) -> Result<Self> {
        let _busy = progress::busy("reading the damaged journal");
        let (mut newest, mut records) = (None, Vec::new());
        let mut lines = folder.journal_lines().peekable();
        while let Some(line) = lines.next() {
            records.extend(parse(&line?).filter(|record| record.envelope().following == 0));
            if records.len() == CANDIDATES || lines.peek().is_none() {
                let intact = records.drain(..).rev().find_map(|it| Verified::check(it).ok());
                newest = intact.map(|record| record.leaf()).or(newest);
            }
        }
        let seal = Seal::read(folder).filter(|seal| seal.phase != Phase::Replacing);
        Ok(Self { seal, newest, ..Self::default() })
    }

    /// Strikes off what the next event of another log accounts for.
    pub fn pass(&mut self, record: &Record) {
        self.passed.push(record.leaf());
        self.newest.take_if(|leaf| *leaf == record.leaf());
        self.seal.take_if(|it| it.size == self.passed.size() && it.records(self.passed.head()));
    }

    pub fn remain(&self) -> bool {
        self.seal.is_some() || self.newest.is_some()
    }
}

/// Of this many events, only the last that holds needs its signature checked.
const CANDIDATES: usize = 256;

/// Writes a file of the events that a copy of sled gives, and then of the journal's later lines,
/// since sled lags behind what was acknowledged. None if sled gives no event.
pub(super) fn splice(folder: &Folder) -> Result<Option<PathBuf>> {
    let _busy = progress::busy("reading a copy of sled");
    let Ok(cache) = folder.open_sled_copy(Table::NAMES) else { return Ok(None) };
    let (state, path) = (State::over(Arc::new(cache)), folder.scratch().join("salvaged.jsonl"));
    let failed = |cause| Error::io("write", &path, cause);
    let mut file = BufWriter::new(File::create(&path).map_err(failed)?);
    let (mut chain, mut last) = (Chain::default(), None);
    for (position, record) in index::records(&state, 0..u64::MAX) {
        if chain.push(&record, &NothingEarlier).is_err() {
            break;
        }
        file.write_all(&record.to_line()).map_err(failed)?;
        last = Some((position, record.leaf()));
    }
    let Some((position, leaf)) = last else { return Ok(None) };
    // Damage can add or remove line breaks, so the place is found by the events, not by counting.
    let is_later = |it: Record| it.envelope().prior.size > position && Verified::check(it).is_ok();
    let mut is_past_sled = false;
    for line in folder.journal_lines() {
        let line = line?;
        let record = if is_past_sled { None } else { parse(&line) };
        let is_last_of_sled = record.as_ref().is_some_and(|record| record.leaf() == leaf);
        is_past_sled |= record.is_some_and(is_later);
        if is_past_sled {
            file.write_all(&line).map_err(failed)?;
        }
        is_past_sled |= is_last_of_sled;
    }
    file.flush().map_err(failed)?;
    Ok(Some(path))
}

fn parse(line: &[u8]) -> Option<Record> {
    Record::from_line(line.trim_ascii()).ok()
}
