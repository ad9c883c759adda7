//! What waits for a reviewer, what they are shown of it, and what they may answer.

use ledger_format::EventId;
use serde::{Deserialize, Serialize};

use super::{BeliefItem, ConflictItem, FileItem, SimilarBelief, VoteItem};
use crate::{Likeness, plan_id};

/// An entry of the inbox. It carries no text of the belief or file.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Waiting {
    /// What waits.
    #[serde(flatten)]
    pub subject: Subject,
    /// `new`, `changed`, `renamed`, `flagged`, `reported`, `quarantined`, `contradicted`, `overruled`, `pending`,
    /// `incomplete`, `stale`, `conflict` or, for a vote, `waiting`.
    pub reason: &'static str,
    /// For a belief, the reviewers whose votes to promote it are short of `belief_quorum`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<String>,
}

impl Waiting {
    pub(super) fn new(subject: Subject, reason: &'static str) -> Self {
        Self { subject, reason, votes: Vec::new() }
    }
}

/// What a decision is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// A context file.
    File {
        /// From the project's root.
        path: String,
    },
    /// A belief.
    Belief {
        /// Its id.
        belief_id: EventId,
        /// The beliefs that are most like a pending one. Pending repeats have no entry of their own.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        similar: Vec<SimilarBelief>,
    },
    /// Promoted beliefs that disagree.
    Conflict {
        /// Their ids.
        beliefs: Vec<EventId>,
    },
    /// Another reviewer's vote for a version of a file.
    Vote {
        /// From the root of its repository.
        path: String,
        /// The version, in hex.
        digest: String,
        /// The repository; none for all.
        repo: Option<String>,
    },
}

/// A subject as it stood when it was read.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// What it is about.
    pub subject: Subject,
    /// Why it waits, as in [`Waiting::reason`].
    pub reason: &'static str,
    /// What to show.
    #[serde(flatten)]
    pub matter: Matter,
    /// What the reviewer may answer.
    pub choices: Vec<Offer>,
    /// Names all that a decision on it would sign for.
    pub plan: String,
}

/// What to show of an [`Item`].
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Matter {
    /// Of a context file.
    File(Box<FileItem>),
    /// Of a belief.
    Belief(Box<BeliefItem>),
    /// Of beliefs that disagree.
    Conflict(ConflictItem),
    /// Of another reviewer's vote.
    Vote(Box<VoteItem>),
}

/// An answer to an [`Item`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Choice {
    /// Vouches for it.
    Approve,
    /// Hides a belief, or keeps this version of a file out.
    Reject,
    /// Marks it as possibly poisoned.
    Quarantine,
    /// Lifts its quarantines, and accepts a file's signals.
    Clear,
    /// Keeps this side of a conflict, counted from 1.
    Keep(u8),
    /// Approves a note in place of this one of the beliefs that it is compared with, counted from 1.
    Replace(u8),
    /// Approves a note in place of every compared belief that is more than related.
    ReplaceVariants,
    /// Approves a note in the reviewer's own words. See [`Item::edited`].
    Edit,
}

/// A choice, and what it does to this item.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// The choice.
    pub choice: Choice,
    /// A few words for a button or a menu.
    pub label: &'static str,
}

/// A reviewer's answer to an item as it was shown. [`Item::decision`] makes one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// What it is about.
    pub subject: Subject,
    /// The [`Item::plan`] that was shown.
    pub plan: String,
    /// The answer.
    pub choice: Choice,
    /// The reviewer's wording, for [`Choice::Edit`]. With a choice that replaces, the wording does so.
    #[serde(default)]
    pub statement: Option<String>,
}

/// What came of a [`Decision`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Decided {
    /// What it was about.
    pub subject: Subject,
    /// False if it waits for more votes.
    pub effective: bool,
    /// A sentence for the reviewer.
    pub summary: String,
}

impl Item {
    pub(super) fn new(
        subject: Subject,
        reason: &'static str,
        matter: Matter,
        choices: impl IntoIterator<Item = (Choice, &'static str)>,
    ) -> Self {
        let choices = choices.into_iter().map(|(choice, label)| Offer { choice, label }).collect();
        let item = Self { subject, reason, matter, choices, plan: String::new() };
        Self { plan: plan_id::of_value(&item), ..item }
    }

    /// The decision that answers this item, as it stands now, with `choice`.
    pub fn decision(&self, choice: Choice) -> Decision {
        Decision { subject: self.subject.clone(), plan: self.plan.clone(), choice, statement: None }
    }

    /// The decision that approves `statement` in place of this item's note.
    pub fn edited(&self, statement: impl Into<String>) -> Decision {
        Decision { statement: Some(statement.into()), ..self.decision(Choice::Edit) }
    }

    /// Whether it is a note or a moved file that raises no question, so that it can be approved in a list.
    pub fn is_routine(&self) -> bool {
        self.offers(Choice::Approve)
            && match &self.matter {
                Matter::Belief(belief) => self.reason == "pending" && belief.is_routine(),
                Matter::File(file) => file.is_only_moved(),
                _ => false,
            }
    }

    /// Whether `choice` is among its choices.
    pub fn offers(&self, choice: Choice) -> bool {
        self.choices.iter().any(|offer| offer.choice == choice)
    }
}

impl Subject {
    /// A belief by itself, compared with no other.
    pub fn belief(belief_id: EventId) -> Self {
        Self::Belief { belief_id, similar: Vec::new() }
    }

    /// Whether deciding on one of the two may change what is shown of the other.
    pub fn bears_on(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.beliefs(), other.beliefs());
        self == other || ours.iter().any(|belief| theirs.contains(belief))
    }

    pub(crate) fn beliefs(&self) -> Vec<EventId> {
        match self {
            Self::Belief { belief_id, similar } => {
                let near = similar.iter().filter(|it| it.likeness != Likeness::Related);
                near.map(|it| it.belief_id).chain([*belief_id]).collect()
            }
            Self::Conflict { beliefs } => beliefs.clone(),
            _ => Vec::new(),
        }
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File { path } => write!(formatter, "file {path}"),
            Self::Vote { path, repo: None, .. } => write!(formatter, "vote for {path}"),
            Self::Vote { path, repo: Some(repo), .. } => {
                write!(formatter, "vote for {path} in {repo}")
            }
            Self::Belief { belief_id, .. } => write!(formatter, "belief {}", belief_id.short()),
            Self::Conflict { beliefs } => {
                let ids: Vec<_> = beliefs.iter().map(|id| id.short()).collect();
                write!(formatter, "beliefs {}", ids.join(" "))
            }
        }
    }
}
