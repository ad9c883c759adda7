//! Another reviewer's vote for a version of a file, which may be on another branch or in another repository.

use std::path::Path;

use ledger_format::{FileRef, Hash, Target};
use serde::Serialize;

use super::{Choice, FileContent, Inbox, Item, Matter, Subject, Waiting, inbox::Drafted};
use crate::{
    Error, Result,
    beliefs::draft_quarantine,
    context::{
        Need, PlanEntry, Survey,
        baseline::{draft_approval, version_in_git},
        ways,
    },
    ledger::{Repository, View},
    rules::{Ballot, Proposal, State},
};

const REASON: &str = "waiting";

/// An approval that is short of its quorum.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct VoteItem {
    /// The version that was voted for.
    #[serde(flatten)]
    pub file: FileRef,
    /// The repository that it is for; none for all.
    pub repo: Option<String>,
    /// The principals who have voted.
    pub votes: Vec<String>,
    /// How many it takes.
    pub needed: usize,
    /// The version that is approved there, which it is compared with.
    pub approved_digest: Option<Hash>,
    /// This checkout's file, if it is that version and loads in the same ways. Only then can it be approved here.
    pub entry: Option<PlanEntry>,
    /// Its text, if this checkout or its git history has it.
    pub content: FileContent,
}

pub(super) fn waiting(inbox: &Inbox) -> Vec<Waiting> {
    votes(inbox).map(|vote| Waiting::new(vote.subject(), REASON)).collect()
}

pub(super) fn item(inbox: &Inbox, subject: &Subject) -> Option<Item> {
    let vote =
        votes(inbox).filter(|it| it.subject() == *subject).max_by_key(|it| it.entry.is_some())?;
    let approval = vote.entry.as_ref().map(|_| (Choice::Approve, "approve"));
    let choices = approval.into_iter().chain([(Choice::Quarantine, "quarantine")]);
    Some(Item::new(subject.clone(), REASON, Matter::Vote(vote.into()), choices))
}

/// Less the reviewer's own, and those that the inbox already has as a file of this checkout.
fn votes<'a>(inbox: &'a Inbox) -> impl Iterator<Item = VoteItem> + 'a {
    let Inbox { view, survey, reviewer, .. } = inbox;
    view.rows::<Ballot>().filter_map(move |Ballot { proposal, .. }| {
        let Proposal::Approve { file, repo, .. } = &proposal else { return None };
        let votes: Vec<_> = view.votes(&proposal).into_iter().map(|it| it.principal).collect();
        let has_voted = reviewer.as_ref().is_some_and(|reviewer| votes.contains(reviewer));
        if votes.is_empty() || has_voted || ways::is_mark(file.digest) {
            return None;
        }
        let repository = Repository::of_event(repo.as_deref());
        let found = survey.and_then(|survey| survey.find(&file.path));
        let entry = found
            .map(|(file, verdict)| PlanEntry::new(file, verdict, &view.in_repository(&repository)));
        let entry = entry.filter(|it| it.digest == Some(file.digest) && it.votes == votes);
        let is_a_file_item = found.is_some_and(|(_, verdict)| !verdict.passes());
        if entry.is_some() && is_a_file_item && repo.as_deref() == view.repository.name() {
            return None;
        }
        Some(VoteItem {
            approved_digest: approved_version(view, file, repo.as_deref()),
            entry: entry.filter(|entry| entry.needs != Need::Fix),
            needed: view.votes_needed(&proposal),
            file: file.clone(),
            repo: repo.clone(),
            votes,
            content: FileContent::NotRead,
        })
    })
}

/// A diff against a version that has since been quarantined would hide its poison.
fn approved_version(view: &View, file: &FileRef, repo: Option<&str>) -> Option<Hash> {
    let history = State::file(view, &file.path).in_repo(repo);
    let is_sound =
        |digest: Hash| !ways::is_mark(digest) && history.quarantines_of(digest).next().is_none();
    history.approvals.iter().map(|it| it.digest).rfind(|it| *it != file.digest && is_sound(*it))
}

impl VoteItem {
    /// Adds the text, from the checkout or from git. It runs git, so the store must be free.
    pub(crate) fn add_content(&mut self, root: &Path, survey: &Survey) {
        let on_disk = survey.find(&self.file.path).and_then(|(file, _)| file.content.as_ref().ok());
        let version = |digest| match on_disk.filter(|content| content.digest == digest) {
            Some(content) => Some(content.bytes.clone()),
            None => version_in_git(root, &self.file.path, digest),
        };
        if let Some(bytes) = version(self.file.digest) {
            self.content = FileContent::of(&bytes, self.approved_digest.map(version));
        }
    }

    pub(super) fn draft(self, inbox: &Inbox, choice: Choice) -> Result<Drafted> {
        if choice != Choice::Approve {
            let group =
                draft_quarantine(inbox.view, &[Target::File(self.file)], "quarantined in review");
            return Ok(Drafted::new([group], "This version is quarantined, in every repository."));
        }
        let found = inbox.survey.and_then(|survey| survey.find(&self.file.path));
        let (file, verdict) =
            found.ok_or_else(|| Error::unreadable(self.file.path.as_ref(), "it was not read"))?;
        let (repository, reviewer) =
            (Repository::of_event(self.repo.as_deref()), inbox.reviewer.as_deref());
        let there = inbox.view.in_repository(&repository);
        let (group, approval) = draft_approval(&there, reviewer.unwrap_or_default(), file, verdict);
        let short = approval.pending.first().map(|it| (it.votes, it.needed));
        Ok(Drafted::new([group.for_repository(repository)], "Approved.").short_of_quorum(short))
    }

    fn subject(&self) -> Subject {
        let FileRef { path, digest } = self.file.clone();
        Subject::Vote { path, digest: digest.to_string(), repo: self.repo.clone() }
    }
}
