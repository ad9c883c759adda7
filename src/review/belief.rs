//! A belief in the inbox: pending, reported, stale, or quarantined or contradicted by a program.

use std::path::Path;

use ledger_format::{EventId, Freshness, Retrieval, Role, Security, Status, Target, Truth};

use super::{
    Choice, Page, Subject, Tone, Waiting, conflict,
    show::{cause_of, show_belief, show_concerns, show_evidence},
    votes::clear,
};
use crate::{
    Ledger, Result, Signer,
    beliefs::{Moves, draft_dismissal},
    ledger::{Group, View},
    rules::{Belief, Claim},
};

/// The most urgent first.
const REASONS: [&str; 5] = ["reported", "quarantined", "contradicted", "pending", "stale"];

pub(super) struct BeliefItem {
    belief: Belief,
    claim: Claim,
    /// Whether a program contradicted it, and no reviewer has had the last word.
    is_disputed: bool,
}

pub(super) fn waiting(view: &View) -> Vec<Waiting> {
    let entry = |belief: Belief| {
        let reason = reason(view, &belief)?;
        Some(Waiting { subject: Subject::Belief { belief_id: belief.id }, reason })
    };
    let mut waiting: Vec<_> = view.rows().filter_map(entry).collect();
    waiting.sort_by_key(|entry| REASONS.iter().position(|reason| *reason == entry.reason));
    waiting
}

fn reason(view: &View, belief: &Belief) -> Option<&'static str> {
    let is_disputed = is_disputed(view, belief);
    let is_in_play = (is_disputed || matches!(belief.truth, Truth::Unverified | Truth::Supported))
        && !matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked)
        && !view.is_erased(belief.claim);
    let is_by_reviewer =
        |position| view.record(position).is_some_and(|it| it.envelope().role == Role::Reviewer);
    let applies = [
        !view.open_reports(belief.id).is_empty(),
        is_in_play
            && belief.security == Security::Quarantined
            && !belief.quarantines.iter().any(|open| is_by_reviewer(open.position)),
        is_in_play
            && is_disputed
            && !belief.is_quarantined()
            && belief.freshness != Freshness::Expired,
        is_in_play && belief.is_pending() && belief.freshness != Freshness::Expired,
        is_in_play && !belief.is_quarantined() && belief.freshness == Freshness::Stale,
    ];
    REASONS.into_iter().zip(applies).find_map(|(reason, applies)| applies.then_some(reason))
}

fn is_disputed(view: &View, belief: &Belief) -> bool {
    cause_of(view, belief, Status::Truth(Truth::Contradicted))
        .is_some_and(|record| record.envelope().role != Role::Reviewer)
}

impl BeliefItem {
    pub fn read(view: &View, root: &Path, id: EventId) -> Result<Option<(Page, Self)>> {
        let belief = view.known_belief(id)?;
        let Some(reason) = reason(view, &belief) else { return Ok(None) };
        let claim = view.claim_of(&belief)?;
        let mut page = Page::new(&format!("{reason} belief {}", id.short()));
        let is_shown = show_belief(&mut page, view, &belief, &claim);
        show_evidence(&mut page, view, root, &belief);
        show_rivals(&mut page, view, &belief, &claim);
        show_concerns(&mut page, view, &belief);
        let item = Self { is_disputed: is_disputed(view, &belief), belief, claim };
        let way_up = match (item.belief.security, item.raises().is_empty()) {
            (Security::Quarantined, _) if is_shown => Some((Choice::Clear, "clear")),
            (_, true) => Some((Choice::Approve, "keep it, close the reports")),
            (_, false) if !is_shown => None,
            (_, false) if item.belief.is_pending() => Some((Choice::Approve, "approve")),
            (_, false) => Some((Choice::Approve, "it still holds")),
        };
        page.choices.extend(way_up);
        page.choices.extend([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
        Ok(Some((page, item)))
    }

    pub fn decide(self, ledger: &mut Ledger, signer: &Signer, choice: Choice) -> Result<String> {
        let (target, id) = (Target::Belief(self.belief.id), self.belief.id.to_string());
        let (steps, reason, outcome) = match choice {
            Choice::Clear => return clear(ledger, signer, target, Vec::new()),
            Choice::Approve => (self.raises(), "approved in review", "Approved."),
            Choice::Reject => {
                ledger.retract(signer, &id, "rejected in review")?;
                (Vec::new(), "rejected in review", "Rejected: it is hidden.")
            }
            _ => {
                ledger.quarantine_targets(signer, &[target], "quarantined in review")?;
                (Vec::new(), "quarantined in review", "Quarantined.")
            }
        };
        let Self { belief, claim, .. } = &self;
        let mut group = Group::default();
        ledger.read(|view| {
            Moves { view, belief, claim, reason, successor: None }
                .draft(&mut group, signer, &steps);
            draft_dismissal(&mut group, view, belief, claim, reason);
            Ok(())
        })?;
        ledger.write(signer, group).map(|()| outcome.to_owned())
    }

    /// What approving it raises.
    fn raises(&self) -> Vec<Status> {
        let belief = &self.belief;
        let is_withdrawn = matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked);
        let is_undecided =
            belief.is_pending() || self.is_disputed && !is_withdrawn && !belief.is_quarantined();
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
}

fn show_rivals(page: &mut Page, view: &View, belief: &Belief, claim: &Claim) {
    for (rival, claim) in conflict::rivals_of(view, belief, claim) {
        page.say(Tone::Warning, format!("! It conflicts with belief {}:", rival.id.short()));
        show_belief(page, view, &rival, &claim);
    }
}
