//! Stands each pending note beside the beliefs that are most like it, and folds its repeats into it.

use std::collections::HashSet;

use ::similar::{ChangeTag, TextDiff};
use ledger_format::{EventId, Level, Sensitivity};
use serde::{Deserialize, Serialize};

use super::{Subject, Waiting, conflict::is_standing};
use crate::{
    Description, Result,
    beliefs::{Attachment, Coverage, RecallIndexes},
    ledger::View,
    rules::{Belief, Claim},
    text::search::Likeness,
};

/// Each costs a search. The rest are compared once these have been decided.
const MAX_NOTES_COMPARED: usize = 1_000;

/// One is picked with one digit.
const MAX_COMPARED: usize = 9;

/// Of those that are only related, which mostly need no action.
const MAX_RELATED: usize = 2;

/// A belief that is like the one under review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimilarBelief {
    /// An approved belief, or another pending note.
    pub belief_id: EventId,
    /// How alike they are.
    pub likeness: Likeness,
}

/// A belief to read beside the one under review.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Compared {
    /// The other belief.
    #[serde(flatten)]
    pub description: Description,
    /// How alike they are.
    pub likeness: Likeness,
    /// Whether it is served now. Otherwise it is another pending note.
    pub approved: bool,
    /// The two statements as one, with the words that differ marked.
    pub words: Vec<Words>,
}

/// A run of words in a comparison of two statements.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "in", content = "text", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Words {
    /// Both have it.
    Both(String),
    /// Only the other belief has it.
    Other(String),
    /// Only the note under review has it.
    Note(String),
}

/// What comparing the pending notes of an inbox has found so far.
#[derive(Default)]
pub(crate) struct Comparison {
    /// Notes that are neither compared yet, nor folded into another.
    unplaced: HashSet<EventId>,
    repeats: HashSet<EventId>,
    /// Notes that a later one is like, but does not repeat.
    corrected: HashSet<EventId>,
}

impl Comparison {
    pub fn of(inbox: &[Waiting]) -> Self {
        Self { unplaced: inbox.iter().filter_map(pending_note).collect(), ..Self::default() }
    }

    /// The entries to pass to [`Comparison::add_similar`], in order.
    pub fn notes(inbox: &mut [Waiting]) -> impl Iterator<Item = &mut Waiting> {
        inbox.iter_mut().filter(|it| pending_note(it).is_some()).take(MAX_NOTES_COMPARED)
    }

    /// Fills in what a note is like, unless it repeats an earlier one.
    pub fn add_similar(&mut self, view: &View, indexes: &mut RecallIndexes, entry: &mut Waiting) {
        let Subject::Belief { belief_id, similar } = &mut entry.subject else { return };
        let Some(note) = view.belief(*belief_id).filter(|it| self.unplaced.remove(&it.id)) else {
            return;
        };
        let fold = |other| self.unplaced.remove(&other) && self.repeats.insert(other);
        *similar = similar_to(view, indexes, &note, fold);
        let is_later_note = |it: &SimilarBelief| {
            let other = view.belief(it.belief_id).filter(|_| it.likeness != Likeness::Repeat);
            other.is_some_and(|other| other.is_pending() && other.position > note.position)
        };
        if similar.iter().any(is_later_note) {
            self.corrected.insert(note.id);
        }
    }

    /// The inbox without the notes that repeat another.
    pub fn arrange(self, mut inbox: Vec<Waiting>) -> Vec<Waiting> {
        inbox.retain(|entry| pending_note(entry).is_none_or(|id| !self.repeats.contains(&id)));
        // A later note may correct an earlier one, and deciding the later one then settles both.
        inbox.sort_by_key(|entry| {
            pending_note(entry).is_some_and(|id| self.corrected.contains(&id))
        });
        inbox
    }
}

fn pending_note(entry: &Waiting) -> Option<EventId> {
    match entry.subject {
        Subject::Belief { belief_id, .. } if entry.reason == "pending" => Some(belief_id),
        _ => None,
    }
}

/// What to show beside `note`. A pending repeat is to share its fate, if `fold` agrees.
pub(crate) fn similar_to(
    view: &View,
    indexes: &mut RecallIndexes,
    note: &Belief,
    mut fold: impl FnMut(EventId) -> bool,
) -> Vec<SimilarBelief> {
    let (mut similar, mut related) = (Vec::new(), 0);
    for (other, likeness, is_repeat) in alike(view, indexes, note) {
        let is_kept = match (other.is_pending(), likeness) {
            (true, Likeness::Repeat) => is_repeat && fold(other.id),
            (true, Likeness::Related) => false,
            (false, Likeness::Related) => {
                related += 1;
                related <= MAX_RELATED
            }
            _ => true,
        };
        similar.extend(is_kept.then_some(SimilarBelief { belief_id: other.id, likeness }));
    }
    similar
}

/// The approved and pending beliefs like `note`, each with whether `note` could stand for it.
fn alike(view: &View, indexes: &mut RecallIndexes, note: &Belief) -> Vec<(Belief, Likeness, bool)> {
    let Some(claim) = view.claim(note.claim) else { return Vec::new() };
    let Some(statement) = view.statement(&claim) else { return Vec::new() };
    let is_wanted = |other: &Belief, its: &Claim| {
        let is_global = [&claim, its].iter().any(|it| it.scope.level == Level::Global);
        other.id != note.id
            && (other.is_pending() || is_standing(other))
            && (is_global || its.scope == claim.scope)
            && (its.repo.is_none() || its.repo == claim.repo)
    };
    let meaning = indexes.stored_meaning(note.claim, Sensitivity::Secret);
    let all = (Coverage::All, Sensitivity::Secret);
    let scope = Some(&claim.scope).filter(|scope| scope.level != Level::Global);
    let found = indexes.similar(view, all, (&statement, scope), meaning.as_ref(), is_wanted);
    let terms = |it: &Claim| {
        let attachment = Attachment::of_claim(view, it);
        (it.scope.clone(), it.sensitivity, it.repo.clone(), it.expires, it.replaces, attachment)
    };
    found
        .into_iter()
        .map(|it| {
            let is_repeat = it.likeness == Likeness::Repeat && terms(&it.claim) == terms(&claim);
            (it.belief, it.likeness, is_repeat)
        })
        .collect()
}

/// The pending repeats of `note`, and the beliefs to read beside it, as they stand now. The belief
/// that it proposes to replace comes first.
pub(super) fn compare(
    view: &View,
    note: &Description,
    similar: &[SimilarBelief],
) -> Result<(Vec<Description>, Vec<Compared>)> {
    let (mut repeats, mut compared, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let replaced =
        note.replaces.map(|belief_id| SimilarBelief { belief_id, likeness: Likeness::Variant });
    for SimilarBelief { belief_id, likeness } in replaced.into_iter().chain(similar.iter().copied())
    {
        let is_live =
            |it: &Belief| it.is_pending() || is_standing(it) || note.replaces == Some(it.id);
        let other =
            view.belief(belief_id).filter(|it| it.id != note.state.belief_id && is_live(it));
        let Some(other) = other.filter(|it| seen.insert(it.id)) else { continue };
        let description = Description::of(view, &other, &view.claim_of(&other)?)?;
        if other.is_pending() && likeness == Likeness::Repeat {
            repeats.push(description);
        } else if compared.len() < MAX_COMPARED {
            let [theirs, ours] =
                [&description, note].map(|it| it.statement.as_deref().unwrap_or_default());
            let words = words(theirs, ours);
            compared.push(Compared { description, likeness, approved: is_standing(&other), words });
        }
    }
    Ok((repeats, compared))
}

fn words(other: &str, note: &str) -> Vec<Words> {
    let diff = TextDiff::from_words(other, note);
    let mut runs = Vec::<(ChangeTag, String)>::new();
    for change in diff.iter_all_changes() {
        match runs.last_mut() {
            Some((tag, text)) if *tag == change.tag() => *text += change.value(),
            _ => runs.push((change.tag(), change.value().to_owned())),
        }
    }
    let run = |(tag, text)| match tag {
        ChangeTag::Equal => Words::Both(text),
        ChangeTag::Delete => Words::Other(text),
        ChangeTag::Insert => Words::Note(text),
    };
    runs.into_iter().map(run).collect()
}
