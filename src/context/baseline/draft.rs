//! The events by which a reviewer votes for files.

use ledger_format::{Approve, Extended, Extras, FileRef, Retire, Reviewed};

use super::{Approval, FILES_PER_EVENT, Vote, approve::Choice};
use crate::{
    context::{FileVerdict, finding::Code, inventory::File, ways::Way},
    ledger::{Group, View},
    rules::Proposal,
};

/// With the paths of [`FILES_PER_EVENT`] files and one file's ways more, an event is still within its limit.
const WAY_BYTES_PER_EVENT: usize = 512 << 10;

/// One digest of one path, and the ways that it loads if the ledger's format can hold them.
#[derive(Clone)]
pub(super) struct Candidate {
    version: FileRef,
    ways: Option<Vec<String>>,
}

impl Candidate {
    /// None if the file was not read.
    pub fn of(view: &View, file: &File) -> Option<Self> {
        let version = FileRef { path: file.path.clone(), digest: file.digest()? };
        let mut ways: Vec<_> = Way::all_of(file).iter().map(Way::to_string).collect();
        ways.sort();
        Some(Self { version, ways: (view.format() >= 2).then_some(ways) })
    }

    /// The reviewers whose votes for it are short of the quorum.
    pub fn voters(&self, view: &View) -> Vec<String> {
        view.votes(&self.proposal(view)).into_iter().map(|vote| vote.principal).collect()
    }

    fn proposal(&self, view: &View) -> Proposal {
        let repo = view.repository.name().map(str::to_owned);
        Proposal::Approve { file: self.version.clone(), repo, ways: self.ways.clone() }
    }
}

/// The events by which `principal` votes for `chosen`, and what they will bring about.
pub(super) fn draft(view: &View, principal: &str, chosen: &[Choice]) -> (Group, Approval) {
    let (mut entries, mut retirements, mut approval) =
        (Vec::new(), Vec::new(), Approval::default());
    // An event may name a path only once, so a file's marks go into several.
    let mut marks = Vec::<Vec<_>>::new();
    for Choice { file, verdict, retired } in chosen {
        let Some(candidate) = Candidate::of(view, file) else { continue };
        let open = verdict.warnings.iter().filter(|it| it.code == Code::NotCovered.id());
        approval.not_covered.extend(open.cloned());
        let voters = candidate.voters(view);
        let has_voted = voters.iter().any(|voter| voter == principal);
        let votes = voters.len() + usize::from(!has_voted);
        let needed = view.votes_needed(&candidate.proposal(view));
        let version = candidate.version.clone();
        if votes >= needed {
            approval.approved.push(version.clone());
            // Only with the last vote, since a retirement cancels the votes that are still pending.
            retirements.extend(retired.then(|| version.clone()));
        } else {
            approval.pending.push(Vote {
                path: file.path.clone(),
                digest: version.digest,
                votes,
                needed,
            });
        }
        let label = verdict.label_once_approved;
        let missing = candidate.ways.is_none().then(|| missing_marks(view, principal, file));
        for (index, mark) in missing.into_iter().flatten().enumerate() {
            marks.resize(marks.len().max(index + 1), Vec::new());
            marks[index].push((Reviewed { file: mark, label, signals: Vec::new() }, None));
        }
        if !has_voted || votes >= needed {
            entries.push((
                Reviewed { file: version, label, signals: verdict.strong_signals() },
                candidate.ways,
            ));
        }
    }
    let mut group = Group::default();
    // Marks come first, so that a version stays the digest approved last.
    marks.into_iter().chain([entries]).for_each(|entries| push_approvals(&mut group, &entries));
    for file in retirements {
        group.push(|_| Retire { file, reason: None });
    }
    (group, approval)
}

/// The marks of `file` that are not approved, and that `principal` has not voted for.
fn missing_marks(view: &View, principal: &str, file: &File) -> Vec<FileRef> {
    let marks = Way::all_of(file).into_iter().filter_map(|way| way.mark());
    let marks = marks.filter(|mark| !view.file(&file.path).is_approved(*mark));
    let candidates = marks.map(|digest| Candidate {
        version: FileRef { path: file.path.clone(), digest },
        ways: None,
    });
    let missing = candidates
        .filter(|candidate| !candidate.voters(view).iter().any(|voter| voter == principal));
    missing.map(|candidate| candidate.version).collect()
}

fn push_approvals(group: &mut Group, mut entries: &[(Reviewed, Option<Vec<String>>)]) {
    while !entries.is_empty() {
        let mut way_bytes = 0;
        let fitting = entries.iter().take(FILES_PER_EVENT).take_while(|(_, ways)| {
            let has_room = way_bytes < WAY_BYTES_PER_EVENT;
            way_bytes += ways.iter().flatten().map(|way| way.len() + 8).sum::<usize>();
            has_room
        });
        let (reviewed, ways): (Vec<_>, Vec<_>) = fitting.cloned().unzip();
        entries = &entries[reviewed.len()..];
        let extras = Extras { ways: ways.into_iter().collect(), ..Extras::default() };
        group.push(|_| Extended::new(Approve { entries: reviewed }, extras));
    }
}

/// As [`draft`], for one file that the reviewer has named.
pub(crate) fn draft_approval(
    view: &View,
    principal: &str,
    file: &File,
    verdict: &FileVerdict,
) -> (Group, Approval) {
    draft(view, principal, &[Choice { file, verdict, retired: false }])
}
