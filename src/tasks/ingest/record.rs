//! Writes a checked result's claims, their evidence and the task's own event.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use ledger_format::{self as format, EventId, Origin, Quality, Scope, Sensitivity, TaskVerdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Checked,
    attested::{Attested, Identity},
};
use crate::{
    Citation, Ledger, NewClaim, Result, Signer,
    beliefs::{adoption, evidence_of},
    ledger::{Group, Topic, View},
    tasks::{
        documents::{Claim, TaskSpec, Verdict, VerifyReport},
        quote::shorten,
    },
    text::{compact_json, signals},
};

/// Of each text of the coverage, so that a task stays within one event's limits.
const ENTRY_LIMIT_CHARS: usize = 500;
/// Of the report's advice, which quotes claim ids of any length.
const ADVICE_LIMIT_CHARS: usize = 4000;

/// What the new beliefs are given.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct IngestOptions {
    /// By default, `global`.
    pub scope: Option<Scope>,
    /// By default, `internal`.
    pub sensitivity: Option<Sensitivity>,
    /// The task that the result answers. By default it is the one that last ran under its id.
    pub spec: Option<TaskSpec>,
    pub(crate) session: Option<String>,
}

/// What a task added to the ledger.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Ingested {
    /// The event that holds the coverage, the gaps and the report.
    #[schemars(with = "String")]
    pub task_event_id: EventId,
    /// A belief for each claim that did not fail. None is served until a reviewer promotes it.
    pub adopted: Vec<Adopted>,
    /// Its `failures` were not adopted.
    pub report: VerifyReport,
}

/// The belief that a claim became.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Adopted {
    /// The claim's id in the result.
    pub claim_id: String,
    /// The belief's id.
    #[schemars(with = "String")]
    pub belief_id: EventId,
    /// The ledger already held this statement.
    pub existing: bool,
    /// The poisoning signals for which it was quarantined.
    pub signals: Vec<String>,
    /// Citations that the ledger did not yet hold for it.
    pub evidence_added: usize,
    /// Citations with a poisoning signal, which an existing belief is not given.
    pub evidence_refused: usize,
}

/// A statement's belief, whether it is in the ledger or earlier in this result.
struct Held {
    belief: EventId,
    claim: EventId,
    sensitivity: Sensitivity,
    evidence: HashSet<Identity>,
}

impl Checked {
    /// Writes a group for each claim that adds anything, and the task's own event, all or none.
    pub fn record(
        self,
        ledger: &mut Ledger,
        signer: &Signer,
        options: &IngestOptions,
    ) -> Result<Ingested> {
        let (mut groups, mut adopted) = (Vec::new(), Vec::new());
        let mut by_statement = HashMap::new();
        ledger.read(|view| {
            for (claim_id, claim, evidence) in &self.claims {
                let (new, mut group) = (new_claim(claim, evidence, options), Group::default());
                let (held, signals) = match by_statement
                    .entry(Topic::Statement(&new.statement).key())
                {
                    Entry::Occupied(entry) => (entry.into_mut(), None),
                    Entry::Vacant(entry) => match new.existing(view, &signer.public_key()) {
                        Some(belief) => (entry.insert(Held::of(view, belief)?), None),
                        None => {
                            let (claim, signals) =
                                (new.draft(&mut group, view, &signer.public_key())?, new.signals());
                            let ids = evidence
                                .iter()
                                .map(|item| item.draft(&mut group, claim, new.sensitivity))
                                .collect();
                            let belief = group.push(|_| adoption(claim, ids, signals.clone()));
                            let evidence = evidence.iter().map(Attested::identity).collect();
                            let held =
                                Held { belief, claim, sensitivity: new.sensitivity, evidence };
                            (entry.insert(held), Some(signals))
                        }
                    },
                };
                let (evidence_added, evidence_refused) = match signals {
                    Some(_) => (evidence.len(), 0),
                    None => held.add(&mut group, evidence, new.sensitivity),
                };
                adopted.push(Adopted {
                    claim_id: claim_id.clone(),
                    belief_id: held.belief,
                    existing: signals.is_none(),
                    signals: signals.unwrap_or_default(),
                    evidence_added,
                    evidence_refused,
                });
                groups.extend(Some(group).filter(|group| !group.is_empty()));
            }
            Ok(())
        })?;
        let claims = by_statement.values().map(|held| held.claim).collect();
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
        let mut report = VerifyReport {
            task_id: shorten(&self.report.task_id, ENTRY_LIMIT_CHARS),
            recommendation: shorten(&self.report.recommendation, ADVICE_LIMIT_CHARS),
            ..self.report.clone()
        };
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

impl Held {
    fn of(view: &View, belief: EventId) -> Result<Self> {
        let known = view.known_belief(belief)?;
        let evidence = evidence_of(view, known.claim);
        Ok(Self {
            belief,
            claim: known.claim,
            sensitivity: view.claim_of(&known)?.sensitivity,
            evidence: evidence.iter().map(|(record, item)| Identity::of(record, item)).collect(),
        })
    }

    /// Drafts the evidence that is new, and counts what was added and refused. A signal cannot
    /// quarantine a belief that may have been reviewed, so its text must stay away from it.
    fn add(
        &mut self,
        group: &mut Group,
        evidence: &[Attested],
        sensitivity: Sensitivity,
    ) -> (usize, usize) {
        let new = evidence.iter().filter(|item| !self.evidence.contains(&item.identity()));
        let (poisoned, mut clean): (Vec<_>, Vec<_>) = new.partition(|item| {
            signals::detect(&item.free_text()).iter().any(|signal| signal.strong)
        });
        clean.retain(|item| self.evidence.insert(item.identity()));
        for item in &clean {
            item.draft(group, self.claim, sensitivity.max(self.sensitivity));
        }
        (clean.len(), poisoned.len())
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
