//! The baseline of context files.

use ledger_format::{Approve, FileRef, Hash, Label, Reviewed, Role, Target};

use super::{Case, Ruling};
use crate::{
    event::{BASELINE_INTEGRITY, PRECONDITION},
    state::{Ballot, Demoted, Proposal},
};

impl Case<'_> {
    pub(super) fn approve(&mut self, approve: &Approve) -> Ruling {
        self.needs(&[Role::Reviewer])?;
        approve.entries.iter().try_for_each(|entry| self.approve_entry(entry))
    }

    fn approve_entry(&mut self, Reviewed { file, label, signals }: &Reviewed) -> Ruling {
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
            .when(self.is_quarantined(&target))?;
        PRECONDITION.race("the file was demoted meanwhile").when(
            self.has_missed_demotion(Demoted::Target(target))
                || self.has_missed_demotion(Demoted::EveryDigestOf(file.path.clone())),
        )?;
        self.vote(Role::Reviewer, Ballot::Approval(file.clone()), Proposal::Approval).map(drop)
    }

    /// A `retire` or a `withdraw`. To later events they are the same.
    pub(super) fn take_back(&mut self, path: &str, digest: Option<Hash>) -> Ruling {
        self.needs(&[Role::Reviewer])?;
        let file = |digest| FileRef { path: path.to_owned(), digest };
        self.demote(match digest {
            Some(digest) => Demoted::Target(Target::File(file(digest))),
            None => Demoted::EveryDigestOf(path.to_owned()),
        });
        let bound = |byte| Ballot::Approval(file(digest.unwrap_or(Hash([byte; 32]))));
        let covered = self.state.waiting_votes.range(bound(u8::MIN)..=bound(u8::MAX));
        for ballot in Vec::from_iter(covered.map(|(ballot, _)| ballot.clone())) {
            self.state.waiting_votes.remove(ballot);
        }
        Ok(())
    }
}
