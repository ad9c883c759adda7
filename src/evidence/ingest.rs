//! `task ingest`: a checked result becomes signed events. A matching quote shows only that a
//! document says so, and so nothing here is adopted above `unverified` and `restricted`.

use std::collections::HashMap;

use ledger_format::{
    self as format, EventId, Hash, Origin, Quality, Scope, Sensitivity, TaskVerdict,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Project,
    archive::Shelf,
    attested::Attested,
    documents::{
        Claim, Constraints, Coverage, SubResult, TaskSpec, Verdict, VerifyReport, compact_json,
    },
    quote::{counted, shorten},
    verify::{Checker, Outcome, report},
};
use crate::{
    Citation, Error, Ledger, NewClaim, Result, Signer,
    beliefs::{adoption, span_digest},
    ledger::{Group, Topic},
};

/// Of claims, of scanned inputs and of gaps. With the next, it keeps a task within one event's limits.
const ENTRY_LIMIT: usize = 1000;
const ENTRY_LIMIT_CHARS: usize = 500;

/// A result whose every citation was just read again. No report is taken on trust.
pub(crate) struct Checked {
    /// The claims that did not fail, by id.
    claims: Vec<(String, Claim, Vec<Attested>)>,
    coverage: Coverage,
    report: VerifyReport,
}

/// What the new beliefs are given.
#[derive(Debug, Clone, Default)]
pub(crate) struct IngestOptions {
    /// By default, `global`.
    pub scope: Option<Scope>,
    /// By default, `internal`.
    pub sensitivity: Option<Sensitivity>,
    pub session: Option<String>,
}

/// What a task added to the ledger.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Ingested {
    /// The event that holds the coverage, the gaps and the report.
    #[schemars(with = "String")]
    pub task_event_id: EventId,
    /// A belief for each claim that did not fail. None is served until a reviewer promotes it.
    pub adopted: Vec<Adopted>,
    /// Its `failures` were not adopted.
    pub report: VerifyReport,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Adopted {
    /// The claim's id in the result.
    pub claim_id: String,
    #[schemars(with = "String")]
    pub belief_id: EventId,
    /// The ledger already held this statement.
    pub existing: bool,
    /// The poisoning signals for which it was quarantined.
    pub signals: Vec<String>,
}

impl Checked {
    /// Reads the sources, which may be slow, and needs no ledger. `spec` is by default the task
    /// that last ran under the result's id.
    pub fn new(project: &Project, result: &SubResult, spec: Option<TaskSpec>) -> Result<Self> {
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
        let outcomes =
            Checker::new(project, spec.as_ref()).check(&all, |_, span| digest_of_lines(span));
        let report = report(
            &result.task_id,
            &claims,
            &outcomes,
            format!("Checked all of {}.", counted(all.len(), "claim")),
        );
        project.keep(Shelf::Reports, &result.task_id, &report)?;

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

    /// Writes a group for each new claim, and the task's own event, all or none.
    pub fn record(
        self,
        ledger: &mut Ledger,
        signer: &Signer,
        options: &IngestOptions,
    ) -> Result<Ingested> {
        let (mut groups, mut adopted, mut claims) = (Vec::new(), Vec::new(), Vec::new());
        let mut in_this_result = HashMap::new();
        ledger.read(|view| {
            for (claim_id, claim, evidence) in &self.claims {
                let new = new_claim(claim, evidence, options);
                let key = Topic::Statement(&new.statement).key();
                let (belief_id, signals) = if let Some(&belief) = in_this_result.get(&key) {
                    (belief, None)
                } else if let Some(belief) = new.existing(view, signer) {
                    claims.push(view.known_belief(belief)?.claim);
                    (belief, None)
                } else {
                    let (mut group, signals) = (Group::default(), new.signals());
                    let claim = new.draft(&mut group, view, signer)?;
                    let evidence = evidence
                        .iter()
                        .map(|item| item.draft(&mut group, claim, new.sensitivity))
                        .collect();
                    let belief = group.push(|_| adoption(claim, evidence, signals.clone()));
                    claims.push(claim);
                    groups.push(group);
                    (belief, Some(signals))
                };
                in_this_result.insert(key, belief_id);
                let (existing, signals) = (signals.is_none(), signals.unwrap_or_default());
                adopted.push(Adopted { claim_id: claim_id.clone(), belief_id, existing, signals });
            }
            Ok(())
        })?;
        let mut task = Group::default();
        let task_event_id = self.draft_task(
            &mut task,
            claims,
            options.sensitivity.unwrap_or(Sensitivity::Internal),
        );
        groups.push(task);
        ledger.write_all(signer, &groups)?;
        Ok(Ingested { task_event_id, adopted, report: self.report })
    }

    fn draft_task(
        &self,
        group: &mut Group,
        mut claims: Vec<EventId>,
        sensitivity: Sensitivity,
    ) -> EventId {
        claims.sort_unstable();
        let mut report = self.report.clone();
        while compact_json(&report).len() > format::MAX_CONTENT_BYTES && !report.failures.is_empty()
        {
            report.failures.truncate(report.failures.len() / 2);
        }
        group.push(|texts| {
            let report_text = texts.add(&compact_json(&report), sensitivity);
            let mut add = |text: &str| texts.add(&shorten(text, ENTRY_LIMIT_CHARS), sensitivity);
            let coverage = self.coverage.inputs_scanned.iter().map(|entry| format::Coverage {
                source: add(&entry.source),
                method: add(&entry.method),
                scope: add(&entry.scope),
            });
            format::Task {
                coverage: coverage.collect(),
                gaps: self.coverage.known_gaps.iter().map(|gap| add(gap)).collect(),
                task_id: add(&report.task_id),
                claims,
                verdict: match report.status {
                    Verdict::Ok => TaskVerdict::Ok,
                    Verdict::Partial => TaskVerdict::Partial,
                    Verdict::Failed => TaskVerdict::Failed,
                },
                checked: report.checked as u32,
                failed: report.failed as u32,
                report: Some(report_text),
            }
        })
    }
}

/// Its citations are there only to be screened for poison with the statement: `Attested` drafts the evidence.
fn new_claim(claim: &Claim, evidence: &[Attested], options: &IngestOptions) -> NewClaim {
    let usual = NewClaim::new(claim.claim.trim());
    NewClaim {
        evidence: evidence
            .iter()
            .map(|item| Citation::label(Quality::ExternalDocument, item.free_text()))
            .collect(),
        scope: options.scope.clone().unwrap_or(usual.scope.clone()),
        sensitivity: options.sensitivity.unwrap_or(usual.sensitivity),
        confidence: claim.confidence,
        // Not even a reviewer who ingests a result thereby asserts it.
        origin: Some(Origin::Inferred),
        session: options.session.clone(),
        ..usual
    }
}

fn digest_of_lines(span: &[u8]) -> Hash {
    span_digest(String::from_utf8_lossy(span).lines())
}
