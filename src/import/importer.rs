//! Turns records into claims, and writes them in batches as they are read.

use std::{
    mem,
    path::{Path, PathBuf},
};

use indicatif::ProgressBar;
use ledger_format::{Origin, Quality, Scope, Sensitivity};

use super::{
    Format, Summary,
    record::{Parsed, Record, Sink, Skip},
};
use crate::{
    Error, Remembered, Result,
    beliefs::{Citation, NewClaim},
    progress, time,
};

/// One sync for this many records. It also bounds memory, and how long another command waits.
const BATCH_RECORDS: usize = 2_000;
/// Ends a batch of long statements sooner.
const BATCH_BYTES: usize = 8 << 20;

/// An export to read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Import {
    /// A file, or a folder of notes.
    pub path: PathBuf,
    /// The tool that wrote it.
    pub format: Format,
    /// Replaces the scope of every record.
    pub scope: Option<Scope>,
    /// For records that state none, or a lower one.
    pub sensitivity: Option<Sensitivity>,
}

/// Writes a batch, and says what became of each claim.
type Destination<'a> = &'a dyn Fn(&[NewClaim]) -> Result<Vec<Result<Remembered>>>;

struct Importer<'a> {
    import: &'a Import,
    destination: Option<Destination<'a>>,
    batch: Vec<NewClaim>,
    batch_bytes: usize,
    /// Where each claim of the batch was read.
    places: Vec<(PathBuf, usize)>,
    summary: Summary,
    bar: ProgressBar,
}

impl Import {
    /// With each record's own scope and sensitivity.
    pub fn new(path: impl Into<PathBuf>, format: Format) -> Self {
        Self { path: path.into(), format, scope: None, sensitivity: None }
    }

    /// Reads the export and writes nothing. It needs no ledger.
    pub fn preview(&self) -> Result<Summary> {
        self.run(None)
    }

    pub(crate) fn run(&self, destination: Option<Destination>) -> Result<Summary> {
        let summary =
            Summary { dry_run: destination.is_none().then(Default::default), ..Summary::default() };
        let (batch, places, bar) = (Vec::new(), Vec::new(), progress::bar("importing", 1));
        let mut importer =
            Importer { import: self, destination, batch, batch_bytes: 0, places, summary, bar };
        self.format.read(&self.path, &mut importer)?;
        importer.write_batch()?;
        let mut summary = importer.summary;
        summary
            .problems
            .sort_by(|left, right| (&left.file, left.line).cmp(&(&right.file, right.line)));
        if summary.sound() == 0 {
            if let Some(first) = summary.problems.first() {
                let (path, format) = (self.path.display(), self.format.name());
                return Err(Error::input(
                    "bad-import",
                    format!(
                        "no {format} record in `{path}` is valid; line {}: {}",
                        first.line, first.reason
                    ),
                    "check --format against `credence import --help`; nothing was imported",
                ));
            }
            summary.warnings.push(format!("`{}` holds no records", self.path.display()));
        }
        if let Some(first) = summary.problems.iter().find(|problem| problem.invalid) {
            let (count, file, line) = (summary.invalid, &first.file, first.line);
            summary.warnings.push(format!("invalid records: {count}, the first at {file}:{line}"));
        }
        Ok(summary)
    }

    fn claim(&self, file: &Path, record: Record) -> Parsed<NewClaim> {
        if let Some(expires) = record.expires.filter(|expires| *expires <= time::now()) {
            return Err(Skip::LeftOut(format!("it expired at {}", time::format(expires))));
        }
        let mut claim = NewClaim::new(record.statement.replace("\r\n", "\n"));
        claim.origin = Some(Origin::Imported);
        claim.predicate = record.predicate;
        claim.expires = record.expires;
        claim.confidence = record.confidence.unwrap_or(claim.confidence);
        claim.scope = self.scope.clone().or(record.scope).unwrap_or(claim.scope);
        claim.sensitivity = self.sensitivity.max(record.sensitivity).unwrap_or(claim.sensitivity);
        claim.evidence = record.evidence;
        if claim.evidence.is_empty() {
            let id = record
                .id
                .unwrap_or_else(|| file.file_name().unwrap_or_default().display().to_string());
            let label = format!("{}:{id}", self.format.name());
            claim.evidence.push(Citation::label(Quality::ExternalDocument, label));
        }
        Ok(claim)
    }
}

impl Importer<'_> {
    fn write_batch(&mut self) -> Result<()> {
        let Some(write) = self.destination else { return Ok(()) };
        let results = write(&mem::take(&mut self.batch))?;
        self.batch_bytes = 0;
        for (result, (file, line)) in results.into_iter().zip(self.places.drain(..)) {
            match result {
                Ok(belief) if belief.existing => {
                    self.summary.existing += 1;
                    self.summary.skipped += 1;
                }
                Ok(belief) => {
                    self.summary.imported += 1;
                    self.summary.quarantined += u64::from(!belief.signals.is_empty());
                }
                Err(error) => self.summary.skip(&file, line, Skip::Bad(error.to_string())),
            }
        }
        Ok(())
    }
}

impl Sink for Importer<'_> {
    fn take(&mut self, file: &Path, line: usize, record: Parsed) -> Result<()> {
        let doubt = record.as_ref().ok().and_then(|record| record.scope_doubt);
        if let Some(doubt) = doubt.filter(|_| self.import.scope.is_none())
            && !self.summary.warnings.iter().any(|said| said.starts_with(doubt))
        {
            self.warn(format!("{doubt}; --scope sets another"));
        }
        match (record.and_then(|record| self.import.claim(file, record)), &mut self.summary.dry_run)
        {
            (Err(skip), _) => self.summary.skip(file, line, skip),
            (Ok(claim), Some(dry_run)) => dry_run.add(claim),
            (Ok(claim), None) => {
                self.batch_bytes += claim.statement.len();
                self.batch.push(claim);
                self.places.push((file.to_owned(), line));
            }
        }
        let is_full = self.batch.len() >= BATCH_RECORDS || self.batch_bytes >= BATCH_BYTES;
        if is_full { self.write_batch() } else { Ok(()) }
    }

    fn warn(&mut self, message: String) {
        self.summary.warnings.push(message);
    }

    fn advance(&mut self, amount: usize, total: u64) {
        self.bar.set_length(total);
        self.bar.inc(amount as u64);
    }
}
