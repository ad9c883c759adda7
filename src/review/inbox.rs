//! What waits for a reviewer, and the events that decide on exactly what was shown.

use std::path::Path;

use ledger_format::{EventId, PublicKey};

use super::{
    Decided, Decision, Item, Matter, Subject, Waiting, belief, conflict, file, waiting_vote,
};
use crate::{
    Error, Result, SourceChange, Tally,
    context::Survey,
    ledger::{Group, View},
    rules::Proposal,
};

/// The ledger and the files at one moment, as one reviewer is to see them.
pub(crate) struct Inbox<'a> {
    pub view: &'a View<'a>,
    /// None if no file is asked about.
    pub survey: Option<&'a Survey>,
    /// The changes to cited files, of the beliefs that are asked about.
    pub changes: &'a [SourceChange],
    pub root: &'a Path,
    /// What this principal has voted for is left out.
    pub reviewer: Option<String>,
}

/// The events of one decision, unsigned.
pub(crate) struct Drafted {
    pub groups: Vec<Group>,
    pub outcome: Expected,
}

/// What a decision brings about, once it has its votes.
#[derive(Debug, Clone)]
pub(crate) struct Expected {
    summary: String,
    /// What it votes for, if it may need a quorum.
    proposals: Vec<Proposal>,
    /// The votes that it will have and those that it needs, where drafting showed it to be short.
    short: Option<(usize, usize)>,
}

impl<'a> Inbox<'a> {
    /// As any reviewer sees it, with nothing read from the project.
    pub fn of_ledger(view: &'a View<'a>, root: &'a Path) -> Self {
        Self { view, survey: None, changes: &[], root, reviewer: None }
    }

    pub fn beliefs_waiting(&self) -> usize {
        belief::count_waiting(self)
    }

    /// The files of this checkout that wait, and other reviewers' votes for files.
    pub fn files_waiting(&self) -> Vec<Waiting> {
        [file::waiting(self), waiting_vote::waiting(self)].concat()
    }

    /// Every belief for which [`Inbox::belief_waiting`] can give an entry.
    pub fn beliefs_that_may_wait(&self) -> Vec<EventId> {
        belief::candidates(self)
    }

    pub fn belief_waiting(&self, id: EventId) -> Option<Waiting> {
        belief::entry(self, id)
    }

    /// None if it has been settled meanwhile. It reads no file, so it holds no diff and no excerpts yet.
    pub fn item(&self, subject: &Subject) -> Result<Option<Item>> {
        match subject {
            Subject::File { path } => Ok(file::item(self, path)),
            Subject::Vote { .. } => Ok(waiting_vote::item(self, subject)),
            Subject::Belief { belief_id, similar } => belief::item(self, *belief_id, similar),
            Subject::Conflict { beliefs } => conflict::item(self.view, beliefs),
        }
    }

    /// The item of `decision`, unless it would no longer be shown as it was.
    pub fn item_as_shown(&self, decision: &Decision) -> Result<Item> {
        let Decision { subject, plan, choice, .. } = decision;
        let item = self.item(subject)?.filter(|item| item.plan == *plan).ok_or_else(|| {
            let message = format!("{subject} changed after it was shown, so nothing was signed");
            Error::refused("plan-changed", message, "read it again")
        })?;
        if !item.offers(*choice) {
            let message = format!("{choice:?} is not among the choices for {subject}");
            return Err(Error::input("usage", message, "take one of the item's choices"));
        }
        Ok(item)
    }

    pub fn draft(&self, key: &PublicKey, decision: &Decision) -> Result<Drafted> {
        match self.item_as_shown(decision)?.matter {
            Matter::File(item) => item.draft(self, decision.choice),
            Matter::Vote(item) => item.draft(self, decision.choice),
            Matter::Belief(item) => item.draft(self, key, decision),
            Matter::Conflict(item) => item.draft(self.view, key, decision.choice),
        }
    }
}

impl Drafted {
    pub(super) fn new(groups: impl IntoIterator<Item = Group>, summary: impl Into<String>) -> Self {
        let groups = groups.into_iter().filter(|group| !group.is_empty()).collect();
        Self {
            groups,
            outcome: Expected { summary: summary.into(), proposals: Vec::new(), short: None },
        }
    }

    pub(super) fn short_of_quorum(mut self, short: Option<(usize, usize)>) -> Self {
        self.outcome.short = short;
        self
    }

    pub(super) fn voting_for(mut self, proposals: impl IntoIterator<Item = Proposal>) -> Self {
        self.outcome.proposals.extend(proposals);
        self
    }
}

impl Expected {
    /// `view` is the ledger once the decision is in it.
    pub fn decided(&self, view: &View, subject: &Subject) -> Decided {
        let mut tallies = self.proposals.iter().map(|proposal| Tally::of(view, proposal));
        let short = tallies.find(|it| !it.effective).map(|it| (it.votes.len(), it.needed));
        let short = short.or(self.short);
        let summary = short.map_or(self.summary.clone(), |(votes, needed)| {
            format!("Signed. It has {votes} of the {needed} votes that it needs.")
        });
        Decided { subject: subject.clone(), effective: short.is_none(), summary }
    }
}
