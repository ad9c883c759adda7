//! What a reviewer is shown of a belief: every piece of text that promoting it could serve.
//!
//! `show`, `review` and `promote` all work from this, so what is signed cannot differ from what was seen.

use ledger_format::{
    Body, EventId, Evidence, FULL_CONFIDENCE, Origin, Quality, Record, Relation, Role, Scope,
    Sensitivity, Slot, Source,
};
use serde::Serialize;

use super::{
    BeliefState, describe_source, evidence_of,
    screen::{free_text, screen},
    wording,
};
use crate::{
    Error, Result,
    ledger::View,
    plan_id,
    rules::{Belief, Claim, gate},
    time,
};

/// A belief with all of its text, past the gate.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// Its ids and axes.
    #[serde(flatten)]
    pub state: BeliefState,
    /// None if erased or withheld.
    pub statement: Option<String>,
    /// Subject, relation and object.
    pub predicate: Option<[String; 3]>,
    /// Where it applies.
    pub scope: Scope,
    /// How far it may travel.
    pub sensitivity: Sensitivity,
    /// Its author's confidence, from 0 to 1.
    pub confidence: f64,
    /// How it came about.
    pub origin: Origin,
    /// When it stops being served, in RFC 3339.
    pub expires: Option<String>,
    /// The principal that claimed it.
    pub author: String,
    /// The principal that promoted it.
    pub vouched_by: Option<String>,
    /// The agent session that claimed it.
    pub session: Option<String>,
    /// The repository that it belongs to, if not to all.
    pub repo: Option<String>,
    /// The belief that promoting this one supersedes.
    pub replaces: Option<EventId>,
    /// Text that the claim carries and no field above holds.
    pub other_text: Vec<String>,
    /// All of the evidence on its claim, oldest first.
    pub evidence: Vec<DescribedEvidence>,
    /// How many pieces of its text, or of its basis, this copy lacks. It cannot be promoted until none does.
    pub missing_pieces: usize,
    /// The strong poisoning signals in its text and its basis that its adoption did not declare.
    pub signals: Vec<String>,
    /// Names all of the above. A promotion that gives it is refused if any of that has changed.
    pub plan: String,
}

/// A piece of evidence with all of its text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DescribedEvidence {
    /// Its event.
    pub evidence_id: EventId,
    /// The principal that signed it.
    pub signed_by: String,
    /// That signer's grading.
    pub quality: Quality,
    /// How it bears on the claim.
    pub relation: Relation,
    /// Its source as it would be typed.
    pub source: String,
    /// What it quotes.
    pub quote: Option<String>,
    /// Its independence group, the text of its locator, and whatever else it carries.
    pub other_text: Vec<String>,
    /// When it is served with the belief.
    pub served: ServedWhen,
    /// The strong poisoning signals in it, unless it is in the basis.
    pub signals: Vec<String>,
}

/// When a piece of evidence is served with its belief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServedWhen {
    /// It is in the basis: the belief was adopted or promoted on it.
    Always,
    /// It is a verifier's, so any promotion names it.
    Promoted,
    /// It was added later, so only a reviewer who was shown it names it.
    PromotedAsShown,
    /// It does not support the claim, carries a signal, lacks a piece, or leads to a quarantine.
    Never,
}

impl Description {
    pub(crate) fn of(view: &View, belief: &Belief, claim: &Claim) -> Result<Self> {
        let record = view.known_record(claim.position)?;
        let Some(Body::Claim(body)) = record.body() else { return Err(not_a_claim(belief)) };
        let (statement, predicate) = wording(view, claim, Sensitivity::Secret).unzip();
        let predicate = predicate.flatten();
        let parts = body.predicate.iter().filter(|_| predicate.is_some());
        let in_fields = parts.flat_map(|it| [it.subject, it.relation, it.object]);
        let evidence = evidence_of(view, belief.claim);
        let basis = evidence.iter().map(|(record, _)| record);
        let basis = basis.filter(|it| belief.basis.contains(&it.envelope().id));
        let mut signals = screen(basis.chain([&record]).flat_map(free_text));
        if let Some(Body::Adopt(adopt)) = view.known_record(belief.position)?.body() {
            signals.retain(|signal| !adopt.signals.contains(signal));
        }
        let mut description = Self {
            state: BeliefState::of(belief),
            statement,
            scope: claim.scope.clone(),
            sensitivity: claim.sensitivity,
            confidence: f64::from(claim.confidence) / f64::from(FULL_CONFIDENCE),
            origin: claim.origin,
            expires: claim.expires.map(time::format),
            author: claim.author.clone(),
            vouched_by: belief.vouched_by.clone(),
            session: body.session.clone(),
            repo: claim.repo.clone(),
            replaces: claim.replaces,
            other_text: pieces_besides(&record, in_fields.chain([body.statement]).collect()),
            missing_pieces: missing_pieces(view, belief),
            evidence: (evidence.iter())
                .map(|(record, it)| DescribedEvidence::of(view, belief, claim, record, it))
                .collect(),
            predicate,
            signals,
            plan: String::new(),
        };
        description.plan = plan_id::of_value(&description);
        Ok(description)
    }

    /// Refuses to let anyone vouch for text that is not here, since it could be supplied afterwards.
    pub(crate) fn require_whole(&self) -> Result<()> {
        if self.missing_pieces == 0 {
            return Ok(());
        }
        Err(missing_content(&format!("belief {}", self.state.belief_id.short())))
    }

    /// The ids of the evidence that a promotion names, newest first.
    pub(super) fn support(&self, was_shown: bool) -> impl Iterator<Item = EventId> {
        let named = self.evidence.iter().rev().filter(move |it| match it.served {
            ServedWhen::Always | ServedWhen::Promoted => it.relation == Relation::Supports,
            ServedWhen::PromotedAsShown => was_shown,
            ServedWhen::Never => false,
        });
        named.map(|it| it.evidence_id)
    }
}

impl DescribedEvidence {
    fn of(
        view: &View,
        belief: &Belief,
        claim: &Claim,
        record: &Record,
        evidence: &Evidence,
    ) -> Self {
        let (id, signed_by) = (record.envelope().id, view.principal_of(&record.envelope().signer));
        let is_in_basis = belief.basis.contains(&id);
        let signals = if is_in_basis { Vec::new() } else { screen(free_text(record)) };
        // A basis never shrinks, so naming such evidence would let any agent have a belief withheld.
        let is_planted = || {
            let resting_on_it = Belief { basis: vec![id], ..belief.clone() };
            record.envelope().role == Role::Agent
                && signed_by != claim.author
                && gate::taint(view, &resting_on_it).is_some()
        };
        let served = match () {
            () if is_in_basis => ServedWhen::Always,
            () if evidence.relation != Relation::Supports
                || !signals.is_empty()
                || absent_pieces(record) > 0
                || is_planted() =>
            {
                ServedWhen::Never
            }
            () if is_verifiers(claim, id) => ServedWhen::Promoted,
            () => ServedWhen::PromotedAsShown,
        };
        let source = match evidence.source {
            Source::Url(slot) | Source::Label(slot) => Some(slot),
            _ => None,
        };
        let mut other_text =
            pieces_besides(record, source.into_iter().chain(evidence.quote).collect());
        other_text.extend(evidence.group.clone());
        Self {
            evidence_id: id,
            signed_by,
            quality: evidence.quality,
            relation: evidence.relation,
            source: describe_source(record, evidence, Sensitivity::Secret),
            quote: evidence.quote.and_then(|slot| record.text(slot)).map(str::to_owned),
            other_text,
            served,
            signals,
        }
    }
}

/// Whether the rules count this evidence as a check of the claim.
pub(super) fn is_verifiers(claim: &Claim, evidence: EventId) -> bool {
    claim.checks.iter().any(|it| it.evidence == evidence)
}

/// Whether an event came after the belief's adoption, so that the belief's id does not fix it.
pub(super) fn is_later(view: &View, belief: &Belief, event: EventId) -> bool {
    view.position_of(event).is_none_or(|position| position > belief.position)
}

/// Whether this evidence is served with the belief. Release 0.1.0 named later evidence without
/// screening it, so what it put into a basis is screened here.
pub(crate) fn is_served_with(view: &View, belief: &Belief, evidence: &Record) -> bool {
    let id = evidence.envelope().id;
    let may_be_unscreened =
        evidence.envelope().role != Role::Reviewer && is_later(view, belief, id);
    belief.basis.contains(&id) && (!may_be_unscreened || screen(free_text(evidence)).is_empty())
}

/// Whether an event was signed in one group with the claim, so that the claim's id fixes it.
pub(super) fn came_with(view: &View, claim: &Claim, event: EventId) -> bool {
    let following = view.record(claim.position).map_or(0, |it| it.envelope().following);
    view.position_of(event).is_some_and(|at| at <= claim.position + u64::from(following))
}

/// How many pieces of a belief's claim and basis this copy lacks.
pub(crate) fn missing_pieces(view: &View, belief: &Belief) -> usize {
    let record = |id: &EventId| view.record(view.position_of(*id)?);
    let in_basis = belief.basis.iter().filter_map(record).map(|it| withheld_pieces(view, &it));
    record(&belief.claim).map_or(1, |claim| absent_pieces(&claim)) + in_basis.sum::<usize>()
}

/// Erased text never comes back, so it is not waited for.
pub(super) fn withheld_pieces(view: &View, record: &Record) -> usize {
    if view.is_erased(record.envelope().id) { 0 } else { absent_pieces(record) }
}

pub(super) fn missing_content(what: &str) -> Error {
    Error::refused(
        "missing-content",
        format!(
            "some of the text of {what} is erased, or withheld from this copy, so nobody can vouch for it here"
        ),
        "get the text with `credence sync` or `credence merge`, or reject the belief",
    )
}

fn absent_pieces(record: &Record) -> usize {
    record.content().iter().filter(|piece| piece.is_none()).count()
}

fn pieces_besides(record: &Record, in_fields: Vec<Slot>) -> Vec<String> {
    let pieces =
        (0..).zip(record.content()).filter(|(slot, _)| !in_fields.contains(&Slot { slot: *slot }));
    pieces.filter_map(|(_, piece)| Some(piece.as_ref()?.text.clone())).collect()
}

fn not_a_claim(belief: &Belief) -> Error {
    Error::unavailable(
        "store-damaged",
        format!("the projections name no claim for belief {}", belief.id.short()),
        "run `credence rebuild`",
    )
}
