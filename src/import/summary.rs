//! What became of each record.

use std::path::Path;

use ledger_format::{Scope, Sensitivity};
use serde::Serialize;

use super::record::Skip;
use crate::{beliefs::NewClaim, time};

/// Lists stop here, so that a huge file of the wrong kind costs no memory. Counts do not.
const LIST_LIMIT: usize = 1_000;

/// What became of the records of an export.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// New beliefs.
    pub imported: u64,
    /// Those of them that a poisoning signal put in quarantine.
    pub quarantined: u64,
    /// The sum of the next three.
    pub skipped: u64,
    /// Statements that the ledger already held.
    pub existing: u64,
    /// Sound records with nothing to import: empty, expired or withdrawn.
    pub left_out: u64,
    /// Records that could not be read, or that the ledger refused.
    pub invalid: u64,
    /// The records that were left out or invalid.
    pub problems: Vec<Problem>,
    /// What the user should know of the export as a whole.
    pub warnings: Vec<String>,
    /// Only from [`Import::preview`](super::Import::preview).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dry_run: Option<DryRun>,
}

/// A record that was not imported.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where it was read.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// If false, it was sound, and left out.
    pub invalid: bool,
    /// Why, in words.
    pub reason: String,
}

/// What was read, when nothing is to be written.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DryRun {
    /// How many records would be offered to the ledger.
    pub readable: u64,
    /// The first 1,000 of them.
    pub records: Vec<Preview>,
}

/// A record, as the belief that it would become.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// What it says.
    pub statement: String,
    /// Subject, relation and object.
    pub predicate: Option<[String; 3]>,
    /// Where it applies.
    pub scope: Scope,
    /// Who may read it.
    pub sensitivity: Sensitivity,
    /// From 0 to 1.
    pub confidence: f64,
    /// In RFC 3339.
    pub expires: Option<String>,
}

impl Summary {
    pub(super) fn skip(&mut self, file: &Path, line: usize, skip: Skip) {
        let (count, invalid, reason) = match skip {
            Skip::Bad(reason) => (&mut self.invalid, true, reason),
            Skip::LeftOut(reason) => (&mut self.left_out, false, reason),
        };
        *count += 1;
        self.skipped += 1;
        if *count <= LIST_LIMIT as u64 {
            // A reason may quote a field, which may be of any length.
            let reason = format!("{reason:.300}");
            self.problems.push(Problem { file: file.display().to_string(), line, invalid, reason });
        }
    }

    /// The number of records that were understood.
    pub(super) fn sound(&self) -> u64 {
        let previewed = self.dry_run.as_ref().map_or(0, |dry_run| dry_run.readable);
        self.imported + self.existing + self.left_out + previewed
    }
}

impl DryRun {
    pub(super) fn add(&mut self, claim: NewClaim) {
        self.readable += 1;
        if self.records.len() < LIST_LIMIT {
            let NewClaim { statement, predicate, scope, sensitivity, confidence, .. } = claim;
            let expires = claim.expires.map(time::format);
            self.records.push(Preview {
                statement,
                predicate,
                scope,
                sensitivity,
                confidence,
                expires,
            });
        }
    }
}
