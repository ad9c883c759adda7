//! Where a belief or a file came from, and why an agent is or is not given it.

use std::{
    collections::{BTreeSet, HashSet, VecDeque},
    path::Path,
};

use ledger_format::{Body, EventId, Hash, Label, Quality, Relation, Source};
use serde::Serialize;

use super::{Dossier, Entry, Judge, Lens, Standing, paths, summary};
use crate::{
    Error, Ledger, Result,
    beliefs::evidence_of,
    context::{Reach, Review, Reviews, Survey},
    ledger::Topic,
    rules::Belief,
};

/// Past this many, a tree is no longer read by anyone; `why` on one of its leaves goes on.
const MAX_CITED_BELIEFS: usize = 100;

/// The answer to `why`.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Provenance {
    /// Of a belief.
    Belief(Box<BeliefProvenance>),
    /// Of a file.
    File(FileProvenance),
}

/// A belief, all that it rests on, and the gate's verdict.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BeliefProvenance {
    /// Its state, text and history.
    #[serde(flatten)]
    pub dossier: Dossier,
    /// Whether recall serves it now.
    pub served: bool,
    /// Why not, in recall's words.
    pub reason: Option<&'static str>,
    /// The verdict as a sentence.
    pub explanation: String,
    /// The evidence on its claim.
    pub evidence: Vec<Ground>,
    /// The beliefs that this evidence leads to, nearest first and each once.
    pub cited: Vec<CitedBelief>,
    /// Whether it leads to more beliefs than the 100 that are listed.
    pub truncated: bool,
}

/// A piece of evidence.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Ground {
    /// The position of its event.
    pub position: u64,
    /// The principal that signed it.
    pub principal: String,
    /// That signer's grading.
    pub quality: Quality,
    /// How it bears on the claim.
    pub relation: Relation,
    /// Its source as it would be typed, or `(erased)` or `(withheld)`.
    pub source: String,
    /// The digest that the source had.
    pub source_digest: Option<Hash>,
    /// What it quotes, unless erased or withheld.
    pub quote: Option<String>,
    /// The source, if that is a belief.
    pub belief_id: Option<EventId>,
    /// Whether the belief was adopted or promoted on it. Taint travels only through such evidence.
    pub in_basis: bool,
}

/// A belief that another one cites, directly or not.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CitedBelief {
    /// Where it stands.
    #[serde(flatten)]
    pub standing: Standing,
    /// The evidence on its claim.
    pub evidence: Vec<Ground>,
}

/// A file, its history, and the strict scan's verdict.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileProvenance {
    /// From the project's root.
    pub path: String,
    /// Its present digest; none if it is no context file now, or was not read.
    pub digest: Option<Hash>,
    /// Its present label; none if it is no context file now.
    pub trust: Option<Label>,
    /// Where its present bytes stand with the reviewers.
    pub review: Option<Review>,
    /// Whether it passes a strict scan.
    pub passes: bool,
    /// The verdict as a sentence.
    pub explanation: String,
    /// Every event that names it, and the revocations of keys that approved it.
    pub history: Vec<Entry>,
}

impl Ledger {
    /// Explains a belief, or a file named from the project's root. This is the investigator's view:
    /// its text has not been through the gate.
    pub fn why(&self, belief_or_path: &str) -> Result<Provenance> {
        self.inspect(None, |lens| match BeliefProvenance::like(lens, belief_or_path)? {
            Some(belief) => Ok(Provenance::Belief(Box::new(belief))),
            None => {
                let survey = Survey::take(
                    self.root(),
                    &Reviews::of(lens.view, lens.view.repository)?,
                    &Reach::default(),
                )?;
                FileProvenance::of(lens, self.root(), &survey, belief_or_path).map(Provenance::File)
            }
        })
    }
}

impl BeliefProvenance {
    /// None if `typed` names no belief. Ask this first, so that no file can stand in for a belief.
    pub(crate) fn like(lens: &Lens, typed: &str) -> Result<Option<Self>> {
        lens.view.could_be_belief(typed).then(|| Self::of(lens, typed)).transpose()
    }

    pub(crate) fn of(lens: &Lens, typed: &str) -> Result<Self> {
        let (dossier, judge) = (Dossier::of(lens, typed)?, Judge::now(lens));
        let belief = lens.view.known_belief(dossier.state.belief_id)?;
        let reason = judge.standing(&belief).map_or(Some("content_withheld"), |it| it.reason);
        let evidence = grounds(lens, &belief);
        let mut seen = HashSet::from([belief.id]);
        let mut unread = VecDeque::from_iter(unseen(&evidence, &mut seen));
        let mut cited = Vec::new();
        while cited.len() < MAX_CITED_BELIEFS
            && let Some(id) = unread.pop_front()
        {
            let source = lens.view.known_belief(id)?;
            let evidence = grounds(lens, &source);
            unread.extend(unseen(&evidence, &mut seen));
            cited
                .extend(judge.standing(&source).map(|standing| CitedBelief { standing, evidence }));
        }
        Ok(Self {
            dossier,
            served: reason.is_none(),
            reason,
            explanation: judge.explain(&belief, reason),
            evidence,
            cited,
            truncated: !unread.is_empty(),
        })
    }
}

impl FileProvenance {
    pub(crate) fn of(lens: &Lens, root: &Path, survey: &Survey, typed: &str) -> Result<Self> {
        let path = paths::known(lens.view, root, typed).ok_or_else(|| {
            let message = format!("{typed:?} is neither a belief nor a file of this project");
            Error::input("unknown-id", message, "give a path, or an id from `credence log`")
        })?;
        let found = survey.find(&path);
        let verdict = found.map(|(_, verdict)| verdict);
        let (digest, row) = (found.and_then(|(file, _)| file.digest()), lens.view.file(&path));
        let approval = row.approvals.iter().rfind(|approval| Some(approval.digest) == digest);
        let explanation = match (verdict.map(|it| &it.violations[..]), approval) {
            (Some([]), Some(approval)) => format!(
                "{} approved these bytes at position {}",
                approval.principals.join(" and "),
                approval.position
            ),
            (Some(findings), _) => {
                // A message can quote an import from the unapproved file, so an agent gets the code.
                let for_agent = lens.gate().is_some();
                let worded =
                    findings.iter().map(|it| if for_agent { it.code } else { &it.message });
                worded.collect::<Vec<_>>().join("; ")
            }
            (None, _) => {
                let held =
                    if row.quarantines.is_empty() { "" } else { "; a version is under quarantine" };
                format!("it is gone, or is not among the files that agents load{held}")
            }
        };
        Ok(Self {
            digest,
            trust: verdict.map(|it| it.label),
            review: verdict.map(|it| it.review),
            passes: verdict.is_some_and(|it| it.passes()),
            explanation,
            history: Entry::list(lens, positions_about_file(lens, &path)),
            path,
        })
    }
}

fn positions_about_file(lens: &Lens, path: &str) -> BTreeSet<u64> {
    let view = lens.view;
    let vouching = view
        .effective(Topic::Path(path))
        .filter(|(_, record)| matches!(record.body(), Some(Body::Approve(_) | Body::Clear(_))));
    let revocations =
        vouching.filter_map(|(_, record)| view.key(&record.envelope().signer)?.revoked_at);
    revocations.chain(view.mentions(Topic::Path(path))).collect()
}

pub(super) fn grounds(lens: &Lens, belief: &Belief) -> Vec<Ground> {
    let view = lens.view;
    let pieces = evidence_of(view, belief.claim).into_iter().filter_map(|(record, evidence)| {
        let envelope = record.envelope();
        Some(Ground {
            position: view.position_of(envelope.id)?,
            principal: view.principal_of(&envelope.signer),
            quality: evidence.quality,
            relation: evidence.relation,
            source: summary::source(lens, &record, &evidence),
            source_digest: evidence.source_digest,
            quote: evidence.quote.and_then(|slot| lens.text(&record, slot)).map(str::to_owned),
            belief_id: if let Source::Belief(id) = evidence.source { Some(id) } else { None },
            in_basis: belief.basis.contains(&envelope.id),
        })
    });
    pieces.collect()
}

fn unseen(evidence: &[Ground], seen: &mut HashSet<EventId>) -> Vec<EventId> {
    evidence.iter().filter_map(|ground| ground.belief_id).filter(|id| seen.insert(*id)).collect()
}
