//! A context file in the inbox.

use ledger_format::{FileRef, Hash, Role, Target, Withdraw};
use serde::Serialize;

use super::{Choice, FileContent, Inbox, Item, Matter, Subject, Waiting, inbox::Drafted, rename};
use crate::{
    Error, Result,
    beliefs::{draft_clearance, draft_quarantine},
    context::{Need, Plan, PlanEntry, Survey, baseline::draft_approval, ways},
    ledger::Group,
};

/// A context file that fails a strict scan.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileItem {
    /// Its digest, signals, votes and findings.
    #[serde(flatten)]
    pub entry: PlanEntry,
    /// The approved version that it is compared with.
    pub approved_digest: Option<Hash>,
    /// The approved file that is gone, and that this one seems to be. Approving this withdraws that.
    pub renamed_from: Option<String>,
    /// Its text.
    pub content: FileContent,
    /// The strong signals that clearing it would accept.
    pub uncleared_signals: Vec<String>,
}

pub(super) fn waiting(inbox: &Inbox) -> Vec<Waiting> {
    let entries = inbox.survey.into_iter().flat_map(|it| Plan::new(it, inbox.view).entries);
    let gone = rename::gone(inbox);
    let waiting = entries.filter_map(|entry| {
        let reason = reason(inbox, &entry, origin(&gone, &entry).is_some())?;
        Some(Waiting::new(Subject::File { path: entry.path }, reason))
    });
    waiting.collect()
}

/// None once a reviewer has had their say on these bytes.
fn reason(
    Inbox { view, reviewer, .. }: &Inbox,
    entry: &PlanEntry,
    is_renamed: bool,
) -> Option<&'static str> {
    let history = view.file(&entry.path);
    let mut quarantines = entry.digest.iter().flat_map(|digest| history.quarantines_of(*digest));
    let is_rejected = quarantines.any(|open| {
        view.record(open.position).is_some_and(|it| it.envelope().role == Role::Reviewer)
    });
    let has_voted = reviewer.as_ref().is_some_and(|reviewer| entry.votes.contains(reviewer));
    (!is_rejected && !has_voted).then_some(match entry.needs {
        Need::Approval if is_renamed => "renamed",
        Need::Approval => "new",
        Need::ApprovalByName => "changed",
        Need::Fix => "flagged",
    })
}

pub(super) fn item(inbox: &Inbox, path: &str) -> Option<Item> {
    let (file, verdict) = inbox.survey?.find(path).filter(|(_, verdict)| !verdict.passes())?;
    let entry = PlanEntry::new(file, verdict, inbox.view);
    let origin = origin(&rename::gone(inbox), &entry);
    let reason = reason(inbox, &entry, origin.is_some())?;
    let history = inbox.view.file(&entry.path);
    let is_held = |digest| history.quarantines_of(digest).next().is_some();
    let (mut choices, mut uncleared_signals) = (Vec::new(), verdict.strong_signals());
    if let Some(digest) = entry.digest {
        uncleared_signals.retain(|signal| !history.has_cleared(digest, signal));
        if entry.needs != Need::Fix {
            choices.push((Choice::Approve, "approve"));
        } else if is_held(digest) || !uncleared_signals.is_empty() {
            choices.push((Choice::Clear, "clear"));
        }
        choices.extend([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
    }
    // A diff against a version that has since been quarantined would hide its poison.
    let approved_digest = (history.approvals.iter().map(|it| it.digest)).rfind(|approved| {
        Some(*approved) != entry.digest && !ways::is_mark(*approved) && !is_held(*approved)
    });
    // Its bytes are approved already, so all of them are shown as what would now load.
    let approved_digest =
        approved_digest.filter(|_| verdict.review != crate::context::Review::LoadingChanged);
    let approved_digest = origin.as_ref().map(|old| old.digest).or(approved_digest);
    let renamed_from = origin.map(|old| old.path);
    let item = FileItem {
        entry,
        approved_digest,
        renamed_from,
        content: FileContent::NotRead,
        uncleared_signals,
    };
    Some(Item::new(
        Subject::File { path: path.to_owned() },
        reason,
        Matter::File(item.into()),
        choices,
    ))
}

fn origin(gone: &[FileRef], entry: &PlanEntry) -> Option<FileRef> {
    let digest = entry.digest.filter(|_| entry.needs == Need::Approval)?;
    rename::origin(gone, &entry.path, digest).cloned()
}

impl FileItem {
    /// Whether it has the approved bytes of a file that is gone, and no finding that needs a look.
    pub(super) fn is_only_moved(&self) -> bool {
        self.renamed_from.is_some()
            && self.approved_digest == self.entry.digest
            && self.entry.findings.iter().all(|finding| finding.is_routine())
    }

    /// Adds the text that `survey` read. `approved` holds the bytes of [`FileItem::approved_digest`].
    pub(crate) fn add_content(&mut self, survey: &Survey, approved: Option<Vec<u8>>) {
        if let Some(Ok(content)) = survey.find(&self.entry.path).map(|(file, _)| &file.content) {
            // Bytes that were approved need no copy to be compared with.
            let same =
                (self.approved_digest == Some(content.digest)).then(|| content.bytes.clone());
            let approved = same.or(approved);
            self.content = FileContent::of(&content.bytes, self.approved_digest.map(|_| approved));
        }
    }

    pub(super) fn draft(self, inbox: &Inbox, choice: Choice) -> Result<Drafted> {
        let found = inbox.survey.and_then(|survey| survey.find(&self.entry.path));
        let (Some((file, verdict)), Some(digest)) = (found, self.entry.digest) else {
            return Err(Error::unreadable(self.entry.path.as_ref(), "it was not read"));
        };
        let target = Target::File(FileRef { path: self.entry.path, digest });
        let reason = match choice {
            Choice::Approve => {
                let reviewer = inbox.reviewer.as_deref().unwrap_or_default();
                let (group, approval) = draft_approval(inbox.view, reviewer, file, verdict);
                let short = approval.pending.first().map(|it| (it.votes, it.needed));
                let old = self.renamed_from.filter(|_| short.is_none());
                let withdrawal =
                    old.map(|path| Group::of(|_| Withdraw { path, digest: None, reason: None }));
                return Ok(Drafted::new([group].into_iter().chain(withdrawal), "Approved.")
                    .short_of_quorum(short));
            }
            Choice::Clear => {
                let (group, proposal) = draft_clearance(
                    inbox.view,
                    &target,
                    &self.uncleared_signals,
                    "cleared in review",
                );
                return Ok(Drafted::new([group], "Cleared.").voting_for([proposal]));
            }
            // A quarantine is the one record that keeps a blanket approval off these bytes.
            Choice::Reject => "rejected in review",
            _ => "quarantined in review",
        };
        Ok(Drafted::new(
            [draft_quarantine(inbox.view, &[target], reason)],
            "This version is quarantined. The file itself is untouched: revert or delete it.",
        ))
    }
}
