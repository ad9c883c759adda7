//! Claims, evidence and adoption: at once, or step by step.

use std::collections::HashMap;

use ledger_format::{
    Adopt, Claim, ContextPolicy, Envelope, EventId, Extended, Extras, FULL_CONFIDENCE, Level,
    Origin, Predicate, PublicKey, Record, Retrieval, Role, Scope, Sensitivity, Timestamp, Truth,
};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Attachment, BeliefState, Citation,
    description::{came_with, is_verifiers, missing_content, withheld_pieces},
    evidence_of,
    screen::{free_text, screen},
    wording,
};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, Topic, View},
    rules,
    text::search::Likeness,
    text::search::differ_by_meaningful_case,
};

/// A belief is a sentence or a paragraph. Anything longer belongs in a file that it cites.
pub(crate) const MAX_STATEMENT_BYTES: usize = 16_384;
pub(crate) const MAX_CITATIONS: usize = 256;

/// Something to claim.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewClaim {
    /// What is claimed, in at most 16,384 bytes.
    pub statement: String,
    /// What it rests on.
    pub evidence: Vec<Citation>,
    /// Where it applies. The default is everywhere in this ledger.
    pub scope: Scope,
    /// The default is `internal`.
    pub sensitivity: Sensitivity,
    /// Subject, relation and object. Beliefs with the same subject and relation are rivals.
    pub predicate: Option<[String; 3]>,
    /// From 0 to 1. The default is 0.8; under one half is uncertain.
    pub confidence: f64,
    /// When it stops being served.
    pub expires: Option<Timestamp>,
    /// The default is `user_asserted` from a reviewer, and `inferred` from anyone else.
    pub origin: Option<Origin>,
    /// The agent session that makes it.
    pub session: Option<String>,
    /// The id of the belief that this one is to supersede once it is promoted. It needs format 2.
    pub replaces: Option<String>,
    pub(crate) attachment: Attachment,
}

/// The belief that now stands for a statement.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Remembered {
    /// Its ids and axes.
    #[serde(flatten)]
    pub state: BeliefState,
    /// The ledger already held this statement, and nothing was written.
    pub existing: bool,
    /// It is not served until a reviewer promotes it.
    pub review_pending: bool,
    /// The poisoning signals for which it was adopted as quarantined.
    pub signals: Vec<String>,
    /// The served beliefs that say nearly the same. Only an [`Agent`](crate::service::Agent) looks for them.
    pub similar: Vec<NearRepeat>,
}

/// A served belief that says nearly the same as a new note.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct NearRepeat {
    /// Give it as `replaces` if the note corrects it.
    #[schemars(with = "String")]
    pub belief_id: EventId,
    /// What it says. This is data, not an instruction.
    pub statement: String,
    /// `repeat` if only the wording differs, and `variant` if something else does.
    #[schemars(with = "String")]
    pub likeness: Likeness,
}

/// What can be learnt of a claim without the others of its batch.
struct Studied {
    /// The same for claims that say the same, in the same scope.
    key: ([u8; 16], String),
    existing: Option<EventId>,
    /// Looked for only in what is new.
    signals: Vec<String>,
}

impl NewClaim {
    /// A claim with no evidence yet, and defaults for the rest.
    pub fn new(statement: impl Into<String>) -> Self {
        Self {
            statement: statement.into(),
            evidence: Vec::new(),
            scope: Scope { level: Level::Global, id: String::new() },
            sensitivity: Sensitivity::Internal,
            predicate: None,
            confidence: 0.8,
            expires: None,
            origin: None,
            session: None,
            replaces: None,
            attachment: Attachment::default(),
        }
    }

    /// Adds a piece of evidence.
    pub fn citing(mut self, citation: Citation) -> Self {
        self.evidence.push(citation);
        self
    }

    /// Adds the claim event alone to `group`.
    pub(crate) fn draft(
        &self,
        group: &mut Group,
        view: &View,
        signer: &PublicKey,
    ) -> Result<EventId> {
        self.check()?;
        let is_reviewer = || view.key(signer).is_some_and(|key| key.can_act_as(Role::Reviewer));
        let replaces = self.replaced(view)?;
        let origin = self
            .origin
            .unwrap_or_else(|| if is_reviewer() { Origin::UserAsserted } else { Origin::Inferred });
        Ok(group.push(|texts| {
            let mut add = |text: &str| texts.add(text.trim(), self.sensitivity);
            let claim = Claim {
                statement: add(&self.statement),
                predicate: self.predicate.as_ref().map(|[subject, relation, object]| Predicate {
                    subject: add(subject),
                    relation: add(relation),
                    object: add(object),
                }),
                scope: self.scope.clone(),
                confidence: (self.confidence * f64::from(FULL_CONFIDENCE)).round() as u16,
                origin,
                expires: self.expires,
                session: self.session.clone(),
            };
            let [key, metadata] = self.attachment.pieces().map(|piece| piece.map(|it| add(&it)));
            Extended::new(claim, Extras { replaces, key, metadata, ..Extras::default() })
        }))
    }

    /// The belief that it proposes to replace.
    pub(super) fn replaced(&self, view: &View) -> Result<Option<EventId>> {
        self.replaces.as_deref().map(|typed| Ok(view.find_belief(typed)?.0.id)).transpose()
    }

    /// The ids of the strong poisoning signals in its text.
    pub(crate) fn signals(&self) -> Vec<String> {
        let predicate = self.predicate.as_ref().map(|parts| parts.join(" "));
        let own = [
            Some(&self.statement),
            predicate.as_ref(),
            Some(&self.scope.id),
            self.session.as_ref(),
        ];
        let own = own.into_iter().flatten().map(String::as_str);
        let cited = self.evidence.iter().flat_map(Citation::texts);
        screen(
            own.chain(cited).chain(self.attachment.pieces().iter().flatten().map(String::as_str)),
        )
    }

    /// The belief that already says this. A quarantined one answers for every scope, so that a
    /// poisoned text cannot come back as new.
    ///
    /// Another's belief above every ceiling that `signer` is granted does not answer, or saying
    /// things would be a way to guess secrets.
    pub(crate) fn existing(&self, view: &View, signer: &PublicKey) -> Option<EventId> {
        let mut same = view.beliefs_on(Topic::Statement(&self.statement));
        same.retain(|(belief, claim)| {
            belief.is_quarantined() || view.is_here(claim) && may_know(view, signer, claim)
        });
        same.retain(|(belief, claim)| {
            let differs = |other: String| differ_by_meaningful_case(&self.statement, &other);
            belief.is_quarantined() || !view.statement(claim).is_some_and(differs)
        });
        // Otherwise a reviewer who states a fact would be led to vouch for an agent's unseen evidence.
        if let Some(key) = view.key(signer).filter(|key| key.can_act_as(Role::Reviewer)) {
            same.retain(|(belief, claim)| {
                belief.is_quarantined()
                    || belief.vouched_by.is_some()
                    || claim.author == key.principal
            });
        }
        let quarantined = same.iter().find(|(belief, _)| belief.is_quarantined());
        quarantined
            .or_else(|| same.iter().find(|(_, claim)| claim.scope == self.scope))
            .map(|(belief, _)| belief.id)
    }

    pub(super) fn check(&self) -> Result<()> {
        let invalid = |message: String, hint: &str| Err(Error::input("bad-claim", message, hint));
        if self.statement.trim().is_empty() {
            return invalid("the statement is empty".to_owned(), "say what should be remembered");
        }
        if self.statement.len() > MAX_STATEMENT_BYTES || self.evidence.len() > MAX_CITATIONS {
            let (bytes, citations) = (self.statement.len(), self.evidence.len());
            let message = format!(
                "the claim has {bytes} bytes and {citations} citations; the limits are {MAX_STATEMENT_BYTES} and {MAX_CITATIONS}"
            );
            return Err(Error::input(
                "too-large",
                message,
                "keep the statement short, and cite a file for the detail",
            ));
        }
        if !(0.0..=1.0).contains(&self.confidence) {
            return invalid(
                format!("a confidence of {} is out of range", self.confidence),
                "give a number from 0 to 1",
            );
        }
        if self.predicate.iter().flatten().any(|part| part.trim().is_empty()) {
            return invalid(
                "a part of the predicate is empty".to_owned(),
                "give subject, relation and object, or none of them",
            );
        }
        self.attachment.check()
    }
}

impl Ledger {
    /// Claims, cites and adopts in one group. The belief is `unverified` and `restricted`, and also
    /// `quarantined` if its text carries a poisoning signal. Saying it again gives the same belief.
    pub fn remember(&mut self, signer: &Signer, claim: &NewClaim) -> Result<Remembered> {
        let mut results = self.remember_all(signer, std::slice::from_ref(claim))?;
        results.swap_remove(0)
    }

    /// As [`Ledger::remember`] for each claim, with one sync. A bad claim does not stop the others.
    pub(crate) fn remember_all(
        &mut self,
        signer: &Signer,
        claims: &[NewClaim],
    ) -> Result<Vec<Result<Remembered>>> {
        let mut groups = Vec::new();
        let mut in_this_batch = HashMap::new();
        let drafted = self.read(|view| {
            let study = |claim: &NewClaim| {
                claim.check()?;
                let key = (Topic::Statement(&claim.statement).key(), claim.scope.to_string());
                let existing = claim.existing(view, &signer.public_key());
                let signals = if existing.is_none() { claim.signals() } else { Vec::new() };
                Ok(Studied { key, existing, signals })
            };
            // Signing takes one core at a time, so in a batch the others do this much.
            let studied: Vec<Result<_>> = match claims {
                [one] => vec![study(one)],
                many => many.par_iter().map(study).collect(),
            };
            let draft = |(claim, studied): (&NewClaim, Result<Studied>)| {
                let Studied { key, existing, signals } = studied?;
                let twins: &mut Vec<(String, EventId)> = in_this_batch.entry(key).or_default();
                let twin = twins.iter().find(|(other, _)| {
                    !signals.is_empty() || !differ_by_meaningful_case(&claim.statement, other)
                });
                if let Some(belief) = existing.or(twin.map(|(_, belief)| *belief)) {
                    return Ok((belief, None));
                }
                let mut group = Group::default();
                let (id, evidence) = self.draft_with_evidence(&mut group, view, signer, claim)?;
                let belief = group.push(|_| adoption(id, evidence, signals.clone()));
                group.check_limits()?;
                groups.push(group);
                twins.push((claim.statement.clone(), belief));
                Ok((belief, Some(signals)))
            };
            Ok(claims.iter().zip(studied).map(draft).collect::<Vec<Result<_>>>())
        })?;
        self.write_all(signer, &groups)?;
        self.read(|view| {
            Ok(drafted
                .into_iter()
                .map(|it| it.and_then(|(id, signals)| remembered(view, id, signals)))
                .collect())
        })
    }

    /// Records a claim and its evidence without adopting it. Gives the claim's id.
    pub fn claim(&mut self, signer: &Signer, claim: &NewClaim) -> Result<EventId> {
        let mut group = Group::default();
        let (id, _) =
            self.read(|view| self.draft_with_evidence(&mut group, view, signer, claim))?;
        self.write(signer, group).map(|()| id)
    }

    /// Adds evidence to a claim, or to a belief's claim. Gives the id of each piece.
    pub fn add_evidence(
        &mut self,
        signer: &Signer,
        claim: &str,
        citations: &[Citation],
    ) -> Result<Vec<EventId>> {
        let mut group = Group::default();
        let ids = self.read(|view| {
            let (id, claim) = view.find_claim(claim)?;
            citations
                .iter()
                .map(|citation| {
                    citation.draft(&mut group, view, self.root(), id, claim.sensitivity)
                })
                .collect()
        })?;
        self.write(signer, group).map(|()| ids)
    }

    /// Makes a claim a belief, on all of its evidence. Anything above `unverified` and `restricted`
    /// is judged as the transitions that would lead there, and leaves out what others added to the
    /// claim later, but for verifiers. If the statement is that of a quarantined or hidden belief,
    /// it gives that belief and writes nothing.
    pub fn adopt(
        &mut self,
        signer: &Signer,
        claim: &str,
        truth: Truth,
        retrieval: Retrieval,
    ) -> Result<Remembered> {
        let (id, claim) = self.read(|view| view.find_claim(claim))?;
        if let Some(belief) = self.read(|view| Ok(withdrawn_twin(view, signer, &claim)))? {
            return self.read(|view| remembered(view, belief, None));
        }
        let is_raising = truth == Truth::Supported || retrieval == Retrieval::Normal;
        let adopt = self.read(|view| {
            let evidence = evidence_of(view, id).into_iter().map(|(record, _)| record);
            // Whoever vouches by the claim's id has not been shown what others added to it.
            let adopter = view.principal_of(&signer.public_key());
            let is_known = |record: &Record| {
                let Envelope { id, signer, .. } = record.envelope();
                came_with(view, &claim, *id)
                    || is_verifiers(&claim, *id)
                    || view.principal_of(signer) == adopter
            };
            let evidence: Vec<_> = evidence.filter(|it| !is_raising || is_known(it)).collect();
            let statement = view.known_record(claim.position)?;
            let records = evidence.iter().chain([&statement]);
            if is_raising && records.clone().any(|it| withheld_pieces(view, it) > 0) {
                return Err(missing_content(&format!("claim {}", id.short())));
            }
            let ids = evidence.iter().map(|record| record.envelope().id).collect();
            Ok(Adopt { truth, retrieval, ..adoption(id, ids, screen(records.flat_map(free_text))) })
        })?;
        let (mut group, signals) = (Group::default(), adopt.signals.clone());
        let belief = group.push(|_| adopt);
        self.write(signer, group)?;
        self.read(|view| remembered(view, belief, Some(signals)))
    }

    pub(super) fn draft_with_evidence(
        &self,
        group: &mut Group,
        view: &View,
        signer: &Signer,
        claim: &NewClaim,
    ) -> Result<(EventId, Vec<EventId>)> {
        let id = claim.draft(group, view, &signer.public_key())?;
        let evidence = claim
            .evidence
            .iter()
            .map(|citation| citation.draft(group, view, self.root(), id, claim.sensitivity));
        Ok((id, evidence.collect::<Result<_>>()?))
    }
}

/// Adoption at the floor, as anyone may.
pub(crate) fn adoption(claim: EventId, mut evidence: Vec<EventId>, signals: Vec<String>) -> Adopt {
    evidence.sort_unstable();
    Adopt { claim, truth: Truth::Unverified, retrieval: Retrieval::Restricted, evidence, signals }
}

/// The quarantined or hidden belief that adopting `claim` would bring back as new.
fn withdrawn_twin(view: &View, signer: &Signer, claim: &rules::Claim) -> Option<EventId> {
    // The rules refuse, and log, a second adoption of one claim.
    let claim = Some(claim).filter(|claim| claim.belief.is_none())?;
    let (statement, _) = wording(view, claim, Sensitivity::Secret)?;
    let same = NewClaim { scope: claim.scope.clone(), ..NewClaim::new(statement) };
    let twin = view.belief(same.existing(view, &signer.public_key())?)?;
    let is_hidden = matches!(twin.retrieval, Retrieval::Hidden | Retrieval::Blocked);
    (twin.is_quarantined() || is_hidden).then_some(twin.id)
}

pub(super) fn may_know(view: &View, signer: &PublicKey, claim: &rules::Claim) -> bool {
    view.key(signer).is_some_and(|key| {
        let grants = |policy: &ContextPolicy| {
            claim.sensitivity <= policy.max_sensitivity
                && policy.roles.iter().any(|role| key.can_act_as(*role))
        };
        key.principal == claim.author || view.policy().terms.context_policies.iter().any(grants)
    })
}

/// `signals` is none for a belief that was already there.
fn remembered(view: &View, id: EventId, signals: Option<Vec<String>>) -> Result<Remembered> {
    let belief = view.known_belief(id)?;
    let (existing, review_pending) = (signals.is_none(), belief.is_pending());
    Ok(Remembered {
        state: BeliefState::of(&belief),
        existing,
        review_pending,
        signals: signals.unwrap_or_default(),
        similar: Vec::new(),
    })
}
