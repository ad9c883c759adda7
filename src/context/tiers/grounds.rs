//! What `find` and `load` rely on, and whether checked signatures bear it out.

use std::collections::BTreeSet;

use ledger_format::{FileRef, Hash};

use super::Library;
use crate::{
    context::{Reviews, ways::is_mark},
    rules::{ApprovedVersion, FileHistory},
};

impl Library<'_> {
    /// The approved versions that are on disk, with the marks of how they load. No other approval
    /// can get a text served.
    pub fn approved_versions(&self) -> BTreeSet<FileRef> {
        let mut versions = BTreeSet::new();
        for file in &self.survey.inventory.files {
            let approvals =
                self.reviews.files.get(&file.path).into_iter().flat_map(|it| &it.approvals);
            let digests = approvals.map(|approval| approval.digest);
            let used = digests.filter(|digest| Some(*digest) == file.digest() || is_mark(*digest));
            versions.extend(used.map(|digest| FileRef { path: file.path.clone(), digest }));
        }
        versions
    }
}

impl Reviews {
    /// Whether these trust `versions` no further than `signed` do.
    pub fn are_borne_out(&self, signed: &Self, versions: &BTreeSet<FileRef>) -> bool {
        let holds = |FileRef { path, digest }: &FileRef| {
            let histories = self.files.get(path).zip(signed.files.get(path));
            histories.is_some_and(|(claimed, signed)| is_borne_out(claimed, signed, *digest))
        };
        self.terms == signed.terms && versions.iter().all(holds)
    }
}

fn is_borne_out(claimed: &FileHistory, signed: &FileHistory, digest: Hash) -> bool {
    let is_signed = |approval: &ApprovedVersion| {
        let is_same = |it: &ApprovedVersion| (it.digest, &it.ways) == (digest, &approval.ways);
        approval.digest != digest || signed.approvals.iter().any(is_same)
    };
    let is_cleared =
        |(of, signal): &(Hash, String)| *of != digest || signed.has_cleared(*of, signal);
    let is_held_back = |file: &FileHistory| file.quarantines_of(digest).next().is_some();
    claimed.approvals.iter().all(is_signed)
        && claimed.cleared_signals.iter().all(is_cleared)
        && (claimed.retired.contains(&digest) || !signed.retired.contains(&digest))
        && (is_held_back(claimed) || !is_held_back(signed))
}
