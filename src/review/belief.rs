//! A belief in the inbox: pending, reported, stale, or quarantined or contradicted by a program.

use std::path::Path;

use ledger_format::{
    Dismiss, EventId, Evidence, Freshness, PublicKey, Record, Retrieval, Role, Security, Status,
    Target, Truth,
};
use serde::Serialize;

use super::{
    Choice, Concern, Excerpt, Inbox, Item, Matter, Subject, Waiting,
    concern::{cause_of, concerns},
    conflict,
    excerpt::excerpts,
    inbox::Drafted,
};
use crate::{
    Description, Result,
    beliefs::{
        Moves, draft_clearance, draft_dismissal, draft_quarantine, evidence_of, missing_pieces,
        promotion_votes, promotions, reason_sensitivity, way_down, way_up,
    },
    ledger::{Group, View},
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
    /// The promoted beliefs that disagree with it.
    pub rivals: Vec<Description>,
    /// What stands against it.
    pub concerns: Vec<Concern>,
    /// The quarantined belief or file that its evidence leads to.
    pub tainted_by: Option<String>,
    #[serde(skip)]
    evidence: Vec<(Record, Evidence)>,
}

pub(super) fn waiting(inbox: &Inbox) -> Vec<Waiting> {
    let entry = |belief: Belief| {
        let reason = reason(inbox, &belief)?;
        Some(Waiting { subject: Subject::Belief { belief_id: belief.id }, reason })
    };
    let mut waiting: Vec<_> = inbox.view.beliefs_here().filter_map(entry).collect();
    waiting.sort_by_key(|entry| REASONS.iter().position(|reason| *reason == entry.reason));
    waiting
}

fn reason(Inbox { view, reviewer, .. }: &Inbox, belief: &Belief) -> Option<&'static str> {
    let is_disputed = is_disputed(view, belief);
    let is_in_play = (is_disputed || matches!(belief.truth, Truth::Unverified | Truth::Supported))
        && !matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked)
        && !view.is_erased(belief.claim);
    let is_by_reviewer =
        |position| view.record(position).is_some_and(|it| it.envelope().role == Role::Reviewer);
    let is_pending = is_in_play && belief.is_pending() && belief.freshness != Freshness::Expired;
    let is_whole = !is_pending || missing_pieces(view, belief) == 0;
    let is_stale = is_in_play && !belief.is_quarantined() && belief.freshness == Freshness::Stale;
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

fn is_disputed(view: &View, belief: &Belief) -> bool {
    cause_of(view, belief, Status::Truth(Truth::Contradicted))
        .is_some_and(|record| record.envelope().role != Role::Reviewer)
}

pub(super) fn item(inbox: &Inbox, id: EventId) -> Result<Option<Item>> {
    let (view, belief) = (inbox.view, inbox.view.known_belief(id)?);
    let Some(reason) = reason(inbox, &belief) else { return Ok(None) };
    let claim = view.claim_of(&belief)?;
    let description = Description::of(view, &belief, &claim)?;
    let is_whole = description.missing_pieces == 0;
    let way_up = match (belief.security, raises(view, &belief).is_empty()) {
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
    let choices =
        way_up.into_iter().chain([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
    Ok(Some(Item::new(
        Subject::Belief { belief_id: id },
        reason,
        Matter::Belief(item.into()),
        choices,
    )))
}

impl BeliefItem {
    pub(crate) fn add_excerpts(&mut self, root: &Path) {
        self.excerpts = excerpts(root, &self.evidence);
    }

    pub(super) fn draft(&self, view: &View, key: &PublicKey, choice: Choice) -> Result<Drafted> {
        let belief = &view.known_belief(self.description.state.belief_id)?;
        let (claim, target) = (&view.claim_of(belief)?, Target::Belief(belief.id));
        let (steps, reason, summary) = match choice {
            Choice::Clear => {
                let (group, proposal) = draft_clearance(view, &target, &[], "cleared in review");
                return Ok(Drafted::new([group], "Cleared.").voting_for([proposal]));
            }
            Choice::Approve => (raises(view, belief), "approved in review", "Approved."),
            Choice::Reject => (way_down(belief), "rejected in review", "Rejected: it is hidden."),
            Choice::Quarantine | Choice::Keep(_) => {
                (Vec::new(), "quarantined in review", "Quarantined.")
            }
        };
        // In a group of its own, so that no lost race can void it.
        let quarantine =
            (choice == Choice::Quarantine).then(|| draft_quarantine(view, &[target], reason));
        let (mut moved, mut dismissal) = (Group::default(), Group::default());
        let moves =
            Moves { shown: Some(&self.description), ..Moves::new(view, belief, claim, reason) };
        moves.draft(&mut moved, key, &steps)?;
        draft_dismissal(&mut dismissal, view, belief, claim, reason);
        // Where a program has already hidden it, this is all that records the reviewer's answer.
        if choice == Choice::Reject && moved.is_empty() && dismissal.is_empty() {
            dismissal.push(|texts| Dismiss {
                belief: belief.id,
                reports: Vec::new(),
                reason: texts.add(reason, reason_sensitivity(claim)),
            });
        }
        let drafted = Drafted::new(quarantine.into_iter().chain([moved, dismissal]), summary);
        Ok(drafted
            .voting_for(promotions(belief.id).into_iter().filter(|_| choice == Choice::Approve)))
    }
}

/// What approving it raises.
fn raises(view: &View, belief: &Belief) -> Vec<Status> {
    if view.overruling(belief).is_some() && belief.ruling.retrieval == Some(Retrieval::Normal) {
        return restoring_steps(belief);
    }
    let is_withdrawn = matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked);
    let is_undecided = belief.is_pending()
        || is_disputed(view, belief) && !is_withdrawn && !belief.is_quarantined();
    let mut steps = Vec::from_iter(is_undecided.then_some(Status::Truth(Truth::Supported)));
    // One that was restricted after its promotion stays so: this page asks only whether it is true.
    let was_never_released =
        belief.retrieval == Retrieval::Restricted && belief.promoted_at.is_none();
    if belief.is_pending() || is_undecided && was_never_released {
        steps.push(Status::Retrieval(Retrieval::Normal));
    }
    if (is_undecided || conflict::is_standing(belief)) && belief.freshness != Freshness::Fresh {
        steps.push(Status::Freshness(Freshness::Fresh));
    }
    steps
}

/// What undoes a program's lowering of a belief that a reviewer had released.
fn restoring_steps(belief: &Belief) -> Vec<Status> {
    if belief.truth == Truth::Superseded || belief.is_quarantined() {
        return Vec::new();
    }
    let mut steps = way_up(belief);
    steps.extend([Status::Security(Security::Clean), Status::Freshness(Freshness::Fresh)]);
    let is_as_it_was = steps.iter().all(|step| belief.status(step.axis()) == *step);
    if is_as_it_was { Vec::new() } else { steps }
}
