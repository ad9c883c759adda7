//! What the ledger says of context files.

use std::collections::BTreeMap;

use ledger_format::FileTerms;

use crate::{
    Ledger, Pins, Result,
    ledger::Repository,
    rules::{self, State},
};

/// A copy of the signed policy and of every path's history, so that no lock is held while scanning.
/// The default stands for a project with no ledger.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reviews {
    pub has_ledger: bool,
    pub terms: FileTerms,
    pub files: BTreeMap<String, rules::FileHistory>,
    /// The user-level files that this user has accepted, where a scan looks at those.
    pub accepted_by_user: super::user_files::Accepted,
}

impl Ledger {
    /// By the projections, which is quick.
    pub(crate) fn reviews(&self) -> Result<Reviews> {
        self.require_undamaged()?;
        self.read(|view| Reviews::of(view, view.repository))
    }

    /// By the signed events alone. Fails where `verify` would.
    pub(crate) fn verified_reviews(&self, pins: &Pins) -> Result<Reviews> {
        self.read_verified(pins, |view| Reviews::of(view, view.repository))
    }
}

impl Reviews {
    /// Fails if the ledger has named repositories, and this is none of them.
    pub fn of(state: &State, repository: &Repository) -> Result<Self> {
        repository.require_known(state)?;
        let files = state
            .rows::<rules::FileHistory>()
            .map(|file| (file.path.clone(), file.in_repo(repository.name())))
            .collect();
        Ok(Self { has_ledger: true, terms: state.policy().terms.files, files, ..Self::default() })
    }

    pub fn has_baseline(&self) -> bool {
        self.files.values().any(|file| !file.approvals.is_empty())
    }

    /// Whether some of the baseline may be from a release that looked at fewer files.
    pub fn may_predate_coverage(&self) -> bool {
        let mut latest = self.files.values().filter_map(|file| file.approvals.last());
        latest.any(|approval| approval.ways.is_none())
    }

    /// Whether the version of `path` that was approved last is still meant to be in use.
    pub fn is_in_use(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|history| {
            let latest = history.approvals.iter().rfind(|it| !super::ways::is_mark(it.digest));
            latest.is_some_and(|latest| !history.retired.contains(&latest.digest))
        })
    }
}
