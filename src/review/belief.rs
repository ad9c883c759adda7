//! A belief in the inbox: pending, reported, stale, or quarantined or contradicted by a program.

use std::path::Path;

use ledger_format::{
    EventId, Evidence, Freshness, Record, Retrieval, Role, Security, Status, Truth,
};
use serde::Serialize;

use super::{
    Choice, CitedText, Compared, Concern, Excerpt, Inbox, Item, Matter, SimilarBelief, Subject,
    Waiting,
    belief_decision::raises,
    concern::{cause_of, concerns},
    conflict,
    excerpt::excerpts,
    similar::compare,
    unsettled::Unsettled,
};
use crate::{
    Description, Likeness, Result, ServedWhen, SourceChange,
    activity::Reading,
    beliefs::{evidence_of, missing_pieces, promotion_votes},
    ledger::View,
    rules::{Belief, Dependency, gate},
};

/// The most urgent first.
const REASONS: [&str; 7] =
    ["reported", "quarantined", "contradicted", "overruled", "pending", "incomplete", "stale"];

/// A belief that waits for a reviewer.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BeliefItem {
    /// All that approving it could serve.
    #[serde(flatten)]
    pub description: Description,
    /// What the files that it cites say now.
    pub excerpts: Vec<Excerpt>,
    /// The reviewers whose votes for it are short of `belief_quorum`.
    pub votes: Vec<String>,
    /// The pending notes that only repeat it. They share its fate.
    pub repeats: Vec<Description>,
    /// The beliefs that are most like it, in the order that [`Choice::Replace`] counts.
    pub compared: Vec<Compared>,
    /// The changes to the files that it rests on, each with its diff.
    pub changes: Vec<SourceChange>,
    /// What its session had taken in from outside before it was written.
    pub reading: Reading,
    /// The promoted beliefs that disagree with it.
    pub rivals: Vec<Description>,
    /// What stands against it.
    pub concerns: Vec<Concern>,
    /// The quarantined belief or file that its evidence leads to.
    pub tainted_by: Option<String>,
    #[serde(skip)]
    pub(super) evidence: Vec<(Record, Evidence)>,
}

pub(super) fn candidates(inbox: &Inbox) -> Vec<EventId> {
    let mut beliefs = Unsettled::of(inbox.view).all(inbox.view);
    beliefs.extend(inbox.changes.iter().map(|change| change.belief_id));
    beliefs.into_iter().collect()
}

impl Waiting {
    /// Of a belief's entry. The most urgent has the lowest.
    pub(crate) fn urgency_rank(&self) -> Option<usize> {
        REASONS.iter().position(|reason| *reason == self.reason)
    }
}

/// For an inbox with no reviewer and no changes to files.
pub(super) fn count_waiting(inbox: &Inbox) -> usize {
    let unsettled = Unsettled::of(inbox.view);
    unsettled.certain() + unsettled.possible.iter().filter_map(|id| entry(inbox, *id)).count()
}

pub(super) fn entry(inbox: &Inbox, id: EventId) -> Option<Waiting> {
    let belief = inbox.view.belief(id)?;
    inbox.view.claim(belief.claim).filter(|claim| inbox.view.is_here(claim))?;
    let entry = Waiting::new(Subject::belief(id), reason(inbox, &belief)?);
    Some(Waiting { votes: promotion_votes(inbox.view, id), ..entry })
}

fn reason(Inbox { view, reviewer, changes, .. }: &Inbox, belief: &Belief) -> Option<&'static str> {
    let is_disputed = is_disputed(view, belief);
    let is_in_play = (is_disputed || matches!(belief.truth, Truth::Unverified | Truth::Supported))
        && !matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked)
        && !view.is_erased(belief.claim);
    let is_by_reviewer =
        |position| view.record(position).is_some_and(|it| it.envelope().role == Role::Reviewer);
    let is_pending = is_in_play && belief.is_pending() && belief.freshness != Freshness::Expired;
    let is_whole = !is_pending || missing_pieces(view, belief) == 0;
    let is_stale = is_in_play
        && !belief.is_quarantined()
        && (belief.freshness == Freshness::Stale
            || conflict::is_standing(belief) && changes.iter().any(|it| it.belief_id == belief.id));
    let applies = [
        !view.open_reports(belief.id).is_empty(),
        is_in_play
            && belief.security == Security::Quarantined
            && !belief.quarantines.iter().any(|open| is_by_reviewer(open.position)),
        is_in_play
            && is_disputed
            && !belief.is_quarantined()
            && belief.freshness != Freshness::Expired,
        !is_stale && !view.is_erased(belief.claim) && view.overruling(belief).is_some(),
        is_pending && is_whole,
        is_pending,
        is_stale,
    ];
    let reason =
        REASONS.into_iter().zip(applies).find_map(|(it, applies)| applies.then_some(it))?;
    let has_voted = |reviewer| promotion_votes(view, belief.id).contains(reviewer);
    (!reviewer.as_ref().is_some_and(has_voted)).then_some(reason)
}

pub(super) fn is_disputed(view: &View, belief: &Belief) -> bool {
    cause_of(view, belief, Status::Truth(Truth::Contradicted))
        .is_some_and(|record| record.envelope().role != Role::Reviewer)
}

pub(super) fn item(inbox: &Inbox, id: EventId, similar: &[SimilarBelief]) -> Result<Option<Item>> {
    let (view, belief) = (inbox.view, inbox.view.known_belief(id)?);
    let Some(reason) = reason(inbox, &belief) else { return Ok(None) };
    let claim = view.claim_of(&belief)?;
    let description = Description::of(view, &belief, &claim)?;
    let is_whole = description.missing_pieces == 0;
    let changes: Vec<_> = inbox.changes.iter().filter(|it| it.belief_id == id).cloned().collect();
    let is_note = is_whole && belief.is_pending();
    let (repeats, compared) =
        if is_note { compare(view, &description, similar)? } else { Default::default() };
    let mut rewordings = Vec::from_iter(is_note.then_some((Choice::Edit, "edit")));
    if compared.iter().any(|it| it.likeness != Likeness::Related) {
        rewordings.push((Choice::ReplaceVariants, "it replaces what differs"));
    }
    let numbers = (1..).take(compared.len());
    rewordings.extend(numbers.map(|number| (Choice::Replace(number), "it replaces that one")));
    let way_up = match (belief.security, raises(view, &belief).is_empty() && changes.is_empty()) {
        (Security::Quarantined, _) if is_whole => Some((Choice::Clear, "clear")),
        (_, true) if reason == "overruled" => None,
        (_, true) => Some((Choice::Approve, "keep it, close the reports")),
        (_, false) if !is_whole => None,
        (_, false) if belief.is_pending() => Some((Choice::Approve, "approve")),
        (_, false) => Some((Choice::Approve, "it still holds")),
    };
    let item = BeliefItem {
        description,
        excerpts: Vec::new(),
        repeats,
        compared,
        changes,
        reading: if belief.is_pending() {
            Reading::before(view, &claim)
        } else {
            Reading::default()
        },
        votes: promotion_votes(view, id),
        rivals: conflict::described(view, &conflict::rivals_of(view, &belief, &claim))?,
        concerns: concerns(view, &belief),
        tainted_by: gate::taint(view, &belief).map(|source| match source {
            Dependency::Belief(id) => format!("belief {}", id.short()),
            Dependency::File { path, .. } => format!("`{path}`"),
            Dependency::Named { .. } => "a URL or label".to_owned(),
        }),
        evidence: evidence_of(view, belief.claim),
    };
    let choices = way_up
        .into_iter()
        .chain(rewordings)
        .chain([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
    Ok(Some(Item::new(
        Subject::Belief { belief_id: id, similar: similar.to_vec() },
        reason,
        Matter::Belief(item.into()),
        choices,
    )))
}

impl BeliefItem {
    pub(crate) fn add_excerpts(&mut self, root: &Path) {
        self.excerpts = excerpts(root, &self.evidence);
    }

    /// Whether nothing about it calls for a closer look.
    pub(super) fn is_routine(&self) -> bool {
        let Description { signals, evidence, .. } = &self.description;
        self.compared.iter().all(|it| it.likeness == Likeness::Related)
            && self.excerpts.iter().all(|it| matches!(it.text, CitedText::Holds { .. }))
            && evidence.iter().all(|it| it.served == ServedWhen::Always)
            && (signals.is_empty() && self.rivals.is_empty() && self.concerns.is_empty())
            && (self.tainted_by.is_none() && self.reading.is_empty())
    }
}
