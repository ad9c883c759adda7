//! The events that carry out a reviewer's answer on a belief.

use ledger_format::{
    Dismiss, EventId, Evidence, Freshness, Locator, PublicKey, Quality, Retrieval, Security,
    Source, Status, Target, Truth,
};

use super::{BeliefItem, Choice, Decision, Inbox, belief::is_disputed, conflict, inbox::Drafted};
use crate::{
    Citation, Error, Likeness, NewClaim, Result,
    beliefs::{
        Attachment, Moves, draft_assertion, draft_clearance, draft_confirmation, draft_dismissal,
        draft_quarantine, draft_succession, promotions, reason_sensitivity, way_down, way_up,
    },
    ledger::{Group, View},
    rules::Belief,
};

const APPROVED: &str = "approved in review";
const REJECTED: &str = "rejected in review";

impl BeliefItem {
    pub(super) fn draft(
        &self,
        inbox: &Inbox,
        key: &PublicKey,
        decision: &Decision,
    ) -> Result<Drafted> {
        let view = inbox.view;
        let belief = &view.known_belief(self.description.state.belief_id)?;
        let with_repeats = || self.repeat_ids().chain([belief.id]);
        let (mut drafted, reason) = match decision.choice {
            Choice::Clear => {
                let (group, proposal) =
                    draft_clearance(view, &Target::Belief(belief.id), &[], "cleared in review");
                return Ok(Drafted::new([group], "Cleared.").voting_for([proposal]));
            }
            Choice::Quarantine => {
                let (targets, reason) =
                    (with_repeats().map(Target::Belief), "quarantined in review");
                let group = draft_quarantine(view, &targets.collect::<Vec<_>>(), reason);
                (Drafted::new([group], "Quarantined."), reason)
            }
            Choice::Reject => {
                let groups = with_repeats().map(|id| draft_rejection(view, key, id));
                let mut summary = format!(
                    "Rejected: it is hidden. `credence transition {} retrieval restricted --reason WHY` brings it back.",
                    belief.id.short()
                );
                summary.extend(
                    self.repeat_ids().map(|id| format!(" So is its repeat {}.", id.short())),
                );
                (Drafted::new(groups.collect::<Result<Vec<_>>>()?, summary), REJECTED)
            }
            choice if choice == Choice::Edit || decision.statement.is_some() => {
                (self.draft_edit(inbox, key, belief, decision)?, APPROVED)
            }
            choice => (self.draft_approval(inbox, key, belief, choice)?, APPROVED),
        };
        let mut dismissal = Group::default();
        draft_dismissal(&mut dismissal, view, belief, &view.claim_of(belief)?, reason);
        drafted.groups.extend(Some(dismissal).filter(|group| !group.is_empty()));
        Ok(drafted)
    }

    fn draft_approval(
        &self,
        inbox: &Inbox,
        key: &PublicKey,
        belief: &Belief,
        choice: Choice,
    ) -> Result<Drafted> {
        let (view, mut group) = (inbox.view, Group::default());
        let claim = &view.claim_of(belief)?;
        let moves =
            Moves { shown: Some(&self.description), ..Moves::new(view, belief, claim, APPROVED) };
        moves.draft(&mut group, key, &raises(view, belief))?;
        if !self.changes.is_empty() {
            draft_confirmation(
                &mut group,
                view,
                inbox.root,
                belief,
                &self.changes,
                "it still holds",
            )?;
        }
        let proposed = claim.replaces.filter(|_| belief.is_pending());
        let replaced: Vec<_> = self.replaced_by(choice).chain(proposed).collect();
        let summary = match replaced.iter().map(|id| id.short()).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "Approved.".to_owned(),
            ids => format!("Approved, in place of {ids}."),
        };
        let succession =
            draft_succession(view, key, belief.id, self.repeat_ids().chain(replaced), APPROVED)?;
        Ok(Drafted::new([group, succession], summary).voting_for(promotions(belief.id)))
    }

    /// The reviewer's own claim takes the note's place, and cites the note and the files that it cites.
    fn draft_edit(
        &self,
        inbox: &Inbox,
        key: &PublicKey,
        note: &Belief,
        decision: &Decision,
    ) -> Result<Drafted> {
        let statement = decision.statement.as_deref().ok_or_else(|| {
            Error::input("usage", "an edit has no statement", "give the new wording")
        })?;
        let (view, claim) = (inbox.view, inbox.view.claim_of(note)?);
        let mut attachment = Attachment::of_claim(view, &claim);
        // An application knows the note by its id, which must lead to the new wording.
        attachment.key = attachment.key.or((view.format() > 1).then(|| note.id.to_string()));
        let edited = NewClaim {
            scope: claim.scope.clone(),
            sensitivity: claim.sensitivity,
            expires: claim.expires,
            attachment,
            ..NewClaim::new(statement)
                .citing(Citation::new(Quality::ModelInference, format!("belief/{}", note.id)))
        };
        // A copy keeps the digests of what was cited, but can point to none of the original's text.
        let is_copied = |it: &&Evidence| {
            matches!(
                (&it.source, &it.locator),
                (Source::File(_), None | Some(Locator::LineRange { .. }))
            )
        };
        let basis =
            self.evidence.iter().filter(|(record, _)| note.basis.contains(&record.envelope().id));
        let files = basis.map(|(_, evidence)| evidence).filter(is_copied);
        let cite = |group: &mut Group, claim| {
            files
                .map(|it| {
                    group.push(|_| Evidence { claim, quote: None, group: None, ..it.clone() })
                })
                .collect()
        };
        let (mut groups, belief) = draft_assertion(view, inbox.root, key, &edited, cite)?;
        let replaced = self.repeat_ids().chain([note.id]).chain(claim.replaces);
        let replaced = replaced.chain(self.replaced_by(decision.choice));
        groups.push(draft_succession(view, key, belief, replaced, "edited in review")?);
        let summary = format!("Approved in your words, as belief {}.", belief.short());
        Ok(Drafted::new(groups, summary).voting_for(promotions(belief)))
    }

    /// The compared beliefs that `choice` has the note replace.
    fn replaced_by(&self, choice: Choice) -> impl Iterator<Item = EventId> {
        let replaced = (1..).zip(&self.compared).filter(move |(number, other)| match choice {
            Choice::Replace(chosen) => chosen == *number,
            _ => choice == Choice::ReplaceVariants && other.likeness != Likeness::Related,
        });
        replaced.map(|(_, other)| other.description.state.belief_id)
    }

    fn repeat_ids(&self) -> impl Iterator<Item = EventId> {
        self.repeats.iter().map(|repeat| repeat.state.belief_id)
    }
}

fn draft_rejection(view: &View, key: &PublicKey, id: EventId) -> Result<Group> {
    let (belief, mut group) = (view.known_belief(id)?, Group::default());
    let claim = view.claim_of(&belief)?;
    Moves::new(view, &belief, &claim, REJECTED).draft(&mut group, key, &way_down(&belief))?;
    // Where a program has already hidden it, this is all that records the reviewer's answer.
    if group.is_empty() {
        group.push(|texts| {
            let reason = texts.add(REJECTED, reason_sensitivity(&claim));
            Dismiss { belief: id, reports: Vec::new(), reason }
        });
    }
    Ok(group)
}

/// What approving it raises.
pub(super) fn raises(view: &View, belief: &Belief) -> Vec<Status> {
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
