//! The baseline of context files.

use ledger_format::{Approve, FileRef, Hash, Label, Reviewed, Role, Target};

use super::{Case, Judged};
use crate::{
    event::{BASELINE_INTEGRITY, PRECONDITION},
    state::{Ballot, Demoted, Demotion, Proposal},
};

impl Case<'_> {
    pub(super) fn approve(&mut self, approve: &Approve) -> Judged {
        self.needs(&[Role::Reviewer])?;
        let ways = self.event.extras.ways.as_ref();
        approve.entries.iter().enumerate().try_for_each(|(index, entry)| {
            self.approve_entry(entry, ways.and_then(|ways| ways.get(index)).cloned())
        })
    }

    fn approve_entry(&mut self, entry: &Reviewed, ways: Option<Vec<String>>) -> Judged {
        let (Reviewed { file, label, signals }, repo) = (entry, &self.event.extras.repo);
        BASELINE_INTEGRITY
            .broken("it approves a file that is external, quarantined, stale or superseded")
            .unless(matches!(label, Label::UserAuthored | Label::Generated))?;
        let is_cleared = |signal: &String| {
            self.state.cleared_signals.contains_key(&(file.clone(), signal.clone()))
        };
        BASELINE_INTEGRITY
            .race("it approves a file with a signal that is not cleared")
            .unless(signals.iter().all(is_cleared))?;
        let target = Target::File(file.clone());
        BASELINE_INTEGRITY
            .race("it approves a file under an open quarantine")
            .when(self.state.is_quarantined(&target))?;
        let has_missed_one = [Demoted::Target(target), Demoted::EveryDigestOf(file.path.clone())]
            .into_iter()
            .flat_map(|demoted| self.missed_demotions(demoted))
            .any(|demotion| overlap(&demotion.repo, repo));
        PRECONDITION.race("the file was demoted meanwhile").when(has_missed_one)?;
        self.vote(Ballot::Approval(file.clone(), repo.clone()), Proposal::Approval { ways })
            .map(drop)
    }

    /// A `retire` or a `withdraw`. To later events they are the same.
    pub(super) fn take_back(&mut self, path: &str, digest: Option<Hash>) -> Judged {
        self.needs(&[Role::Reviewer])?;
        let file = |digest| FileRef { path: path.to_owned(), digest };
        let repo = &self.event.extras.repo;
        let demoted = match digest {
            Some(digest) => Demoted::Target(Target::File(file(digest))),
            None => Demoted::EveryDigestOf(path.to_owned()),
        };
        self.demote(demoted, Demotion { is_ungranted: false, repo: repo.clone() });

        let first = Ballot::Approval(file(digest.unwrap_or_default()), None);
        let on_file =
            self.state.waiting_votes.range(first..).map_while(|(ballot, _)| match ballot {
                Ballot::Approval(file, its_repo)
                    if file.path == path && digest.is_none_or(|digest| digest == file.digest) =>
                {
                    Some(overlap(its_repo, repo).then(|| ballot.clone()))
                }
                _ => None,
            });
        for ballot in Vec::from_iter(on_file.flatten()) {
            self.state.waiting_votes.remove(ballot);
        }
        Ok(())
    }
}

/// Whether two events have a repository in common. One that names none is shared by all.
fn overlap(left: &Option<String>, right: &Option<String>) -> bool {
    left.is_none() || right.is_none() || left == right
}
