//! A context file in the inbox.

use std::time::Duration;

use ledger_format::{FileRef, Role, Target};
use similar::{ChangeTag, TextDiff};

use super::{
    Choice, Page, Subject, Tone, Waiting,
    votes::{clear, short_of_quorum},
};
use crate::{
    Ledger, Result, Signer,
    context::{Need, Plan, PlanEntry, Reach, Selection},
    ledger::View,
    text,
};

const CONTEXT_LINES: usize = 3;

/// Past this, the diff is still right but no longer the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct FileItem {
    /// None if it was not read, and then nothing can be signed about it.
    version: Option<FileRef>,
    /// Holds an approval to the bytes that were read with this item.
    plan_id: String,
    uncleared_signals: Vec<String>,
}

pub(super) fn waiting(ledger: &Ledger, reviewer: Option<&str>) -> Result<Vec<Waiting>> {
    let entries = ledger.baseline_plan()?.entries;
    ledger.read(|view| {
        let waiting = entries.into_iter().filter_map(|entry| {
            let reason = reason(view, &entry, reviewer)?;
            Some(Waiting { subject: Subject::File { path: entry.path }, reason })
        });
        Ok(waiting.collect())
    })
}

/// None once a reviewer has had their say on these bytes.
fn reason(view: &View, entry: &PlanEntry, reviewer: Option<&str>) -> Option<&'static str> {
    let history = view.file(&entry.path);
    let mut quarantines = entry.digest.iter().flat_map(|digest| history.quarantines_of(*digest));
    let is_rejected = quarantines.any(|open| {
        view.record(open.position).is_some_and(|it| it.envelope().role == Role::Reviewer)
    });
    let has_voted = entry.votes.iter().any(|voter| Some(voter.as_str()) == reviewer);
    (!is_rejected && !has_voted).then_some(match entry.needs {
        Need::Approval => "new",
        Need::ApprovalByName => "changed",
        Need::Fix => "flagged",
    })
}

impl FileItem {
    pub fn read(ledger: &Ledger, path: &str, reviewer: &str) -> Result<Option<(Page, Self)>> {
        let survey = ledger.survey(&Reach::default())?;
        ledger.read(|view| {
            let plan = Plan::new(&survey, view);
            let entry = plan.entries.iter().find(|entry| entry.path == path);
            let found = entry.zip(survey.find(path));
            let Some((entry, (file, verdict))) = found else { return Ok(None) };
            let Some(reason) = reason(view, entry, Some(reviewer)) else { return Ok(None) };
            let history = view.file(path);
            let mut page = Page::new(&format!("{reason} file {path}"));
            let (mut version, mut uncleared_signals) = (None, verdict.strong_signals());
            if let Ok(content) = &file.content {
                let digest = content.digest;
                // A diff against a version that has since been quarantined would hide its poison.
                let base = history.approvals.iter().map(|it| it.digest).rfind(|approved| {
                    *approved != digest && history.quarantines_of(*approved).next().is_none()
                });
                let approved = base.map(|digest| ledger.approved_bytes(digest));
                show_content(&mut page, &content.bytes, approved);
                page.say(Tone::Faint, format!("sha256 {digest}"));
                uncleared_signals.retain(|signal| !history.has_cleared(digest, signal));
                let is_held = history.quarantines_of(digest).next().is_some();
                if entry.needs != Need::Fix {
                    page.choices.push((Choice::Approve, "approve"));
                } else if is_held || !uncleared_signals.is_empty() {
                    page.choices.push((Choice::Clear, "clear"));
                }
                page.choices
                    .extend([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
                version = Some(FileRef { path: path.to_owned(), digest });
            }
            show_findings(&mut page, entry);
            Ok(Some((page, Self { version, plan_id: plan.id, uncleared_signals })))
        })
    }

    pub fn decide(self, ledger: &mut Ledger, signer: &Signer, choice: Choice) -> Result<String> {
        let Some(version) = self.version else { return Ok("Nothing was signed.".to_owned()) };
        let reason = match choice {
            Choice::Approve => {
                let paths = vec![version.path.into()];
                let selection = Selection { paths, plan: Some(self.plan_id), package_root: None };
                let pending = ledger.approve_baseline(signer, &selection)?.pending;
                let short = pending.first().map(|vote| short_of_quorum(vote.votes, vote.needed));
                return Ok(short.unwrap_or_else(|| "Approved.".to_owned()));
            }
            Choice::Clear => {
                return clear(ledger, signer, Target::File(version), self.uncleared_signals);
            }
            // A quarantine is the one record that keeps a blanket approval off these bytes.
            Choice::Reject => "rejected in review",
            _ => "quarantined in review",
        };
        ledger.quarantine_targets(signer, &[Target::File(version)], reason)?;
        Ok("This version is quarantined. The file itself is untouched: revert or delete it.".into())
    }
}

/// `approved` is none if no version was approved, and holds none if its bytes are not here.
fn show_content(page: &mut Page, bytes: &[u8], approved: Option<Option<Vec<u8>>>) {
    let folded = |bytes: &[u8]| text::decode(bytes).map(|text| text.replace("\r\n", "\n"));
    let Some(new) = folded(bytes) else {
        let size = bytes.len();
        return page
            .say(Tone::Warning, format!("Its {size} bytes are not text, and are NOT shown."));
    };
    let old = approved.as_ref().and_then(|copy| folded(copy.as_ref()?));
    match &old {
        Some(old) if *old == new => {
            page.say(Tone::Warning, "Only its encoding differs from the approved version.");
        }
        Some(_) => page.say(Tone::Faint, "Against the approved version:"),
        None if approved.is_some() => {
            page.say(
                Tone::Faint,
                "The approved version is not on this machine, so here is all of it:",
            );
        }
        None if new.is_empty() => page.say(Tone::Faint, "It is empty."),
        None => {}
    }
    let old = old.unwrap_or_default();
    // Split by hand: the library also ends a line at a lone CR, which has to stay in sight.
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&old, &new);
    for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        if index > 0 {
            page.say(Tone::Faint, "  ...");
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let (tone, sign) = match change.tag() {
                ChangeTag::Equal => (Tone::Plain, '|'),
                ChangeTag::Insert => (Tone::Added, '+'),
                ChangeTag::Delete => (Tone::Removed, '-'),
            };
            let number = change.new_index().map(|it| (it + 1).to_string()).unwrap_or_default();
            let line = change.value().trim_end_matches('\n');
            page.say(tone, format!("{number:>5} {sign} {line}"));
        }
    }
}

/// After the content, so that they are on the screen with the prompt.
fn show_findings(page: &mut Page, entry: &PlanEntry) {
    if !entry.votes.is_empty() {
        page.say(Tone::Plain, format!("Signed so far by {}.", entry.votes.join(", ")));
    }
    for finding in entry.findings.iter().filter(|finding| !finding.is_routine()) {
        let place = finding.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        page.say(Tone::Warning, format!("! {place}{}", finding.message));
    }
    let can_be_settled_here =
        page.choices.iter().any(|(choice, _)| matches!(choice, Choice::Approve | Choice::Clear));
    if let Some(finding) = entry.findings.first().filter(|_| !can_be_settled_here) {
        page.say(Tone::Plain, format!("Next: {}", finding.fix));
    }
}
