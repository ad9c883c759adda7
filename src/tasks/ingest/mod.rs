//! `task ingest`: a checked result becomes signed events. A matching quote shows only that a
//! document says so, and so nothing here is adopted above `unverified` and `restricted`.

mod attested;
mod record;

use std::collections::HashMap;

use attested::Attested;
use ledger_format::Hash;
pub use record::{Adopted, IngestOptions, Ingested};

use super::{
    Workspace,
    archive::Folder,
    documents::{Claim, Constraints, Coverage, SubResult, TaskSpec, VerifyReport},
    quote::counted,
    verify::{Checker, Outcome, report},
};
use crate::{
    Error, Result,
    beliefs::{MAX_CITATIONS, MAX_STATEMENT_BYTES, span_digest},
};

/// Of claims, of scanned inputs and of gaps. It keeps a task within one event's limits.
const ENTRY_LIMIT: usize = 1000;

/// A result whose every citation was just read again. No report is taken on trust.
pub(crate) struct Checked {
    /// The claims that did not fail, by id.
    claims: Vec<(String, Claim, Vec<Attested>)>,
    coverage: Coverage,
    report: VerifyReport,
}

impl Checked {
    /// Reads the sources, which may be slow, and needs no ledger. `spec` is by default the task
    /// that last ran under the result's id.
    pub fn new(project: &Workspace, result: &SubResult, spec: Option<TaskSpec>) -> Result<Self> {
        result.check()?;
        let claims: Vec<_> = result.claims().collect();
        let Coverage { inputs_scanned, known_gaps } = &result.coverage;
        if claims.len().max(inputs_scanned.len()).max(known_gaps.len()) > ENTRY_LIMIT {
            let message =
                format!("the result has more than {ENTRY_LIMIT} claims, scanned inputs or gaps");
            return Err(Error::input("too-large", message, "split it into smaller tasks"));
        }
        let spec = spec.or_else(|| project.kept_spec(&result.task_id));
        let Constraints { quote_max_chars, .. } =
            spec.as_ref().map_or(project.settings.constraints, |spec| spec.constraints);
        let all: Vec<&Claim> = claims.iter().map(|&(_, claim)| claim).collect();
        let mut outcomes =
            Checker::new(project, spec.as_ref()).check(&all, |_, span| digest_of_lines(span));
        for (claim, outcomes) in all.iter().zip(&mut outcomes) {
            if let Some(reason) = excess(claim) {
                outcomes.fill(Outcome::Failed(reason));
            }
        }
        let report = report(
            &result.task_id,
            &claims,
            &outcomes,
            format!("Checked all of {}.", counted(all.len(), "claim")),
        );
        project.keep(Folder::Reports, &result.task_id, &report)?;

        let (mut kept, mut digests) = (Vec::new(), HashMap::new());
        for ((id, claim), outcomes) in claims.into_iter().zip(outcomes) {
            if !outcomes.is_empty()
                && !outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_)))
            {
                let evidence = claim.evidence.iter().zip(outcomes).map(|(evidence, outcome)| {
                    Attested::new(project, evidence, outcome.held(), quote_max_chars, &mut digests)
                });
                kept.push((id, claim.clone(), evidence.collect::<Result<_>>()?));
            }
        }
        Ok(Self { claims: kept, coverage: result.coverage.clone(), report })
    }
}

/// Why no belief could hold this claim, if none could.
fn excess(claim: &Claim) -> Option<String> {
    let (bytes, citations) = (claim.claim.trim().len(), claim.evidence.len());
    (bytes > MAX_STATEMENT_BYTES || citations > MAX_CITATIONS).then(|| {
        format!(
            "it has {bytes} bytes and {}; a belief's limits are {MAX_STATEMENT_BYTES} and {MAX_CITATIONS}",
            counted(citations, "citation")
        )
    })
}

fn digest_of_lines(span: &[u8]) -> Hash {
    span_digest(String::from_utf8_lossy(span).lines())
}
