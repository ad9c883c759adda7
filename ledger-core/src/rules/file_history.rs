//! What the ledger says of one path, for all repositories and for each.

use bincode::{Decode, Encode};
use ledger_format::{Hash, Sighting};

use super::{OpenQuarantine, State, stored_in};

stored_in! { FileHistory => Files }

/// All that the ledger says of one path. Its fields hold what all repositories share; use
/// [`File::in_repo`] for what one of them goes by.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct FileHistory {
    pub path: String,
    /// In the order that they took effect. A digest appears once for each time it was approved.
    pub approvals: Vec<ApprovedVersion>,
    pub retired: Vec<Hash>,
    pub quarantines: Vec<(Hash, OpenQuarantine)>,
    pub cleared_signals: Vec<(Hash, String)>,
    /// Where a digest, or every digest, was revoked, retired or quarantined.
    pub demotions: Vec<(Option<Hash>, u64)>,
    /// What `scan --record` last saw.
    pub sighting: Option<Sighting>,
    pub repos: Vec<RepoHistory>,
}

/// What was said of a path for one repository alone.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct RepoHistory {
    pub repo: String,
    pub approvals: Vec<ApprovedVersion>,
    pub retired: Vec<Hash>,
    /// The positions of the shared approvals that were withdrawn here.
    pub masked: Vec<u64>,
    pub demotions: Vec<(Option<Hash>, u64)>,
    pub sighting: Option<Sighting>,
}

#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct ApprovedVersion {
    pub digest: Hash,
    pub position: u64,
    pub principals: Vec<String>,
    /// How the file loaded, if the approval says.
    pub ways: Option<Vec<String>>,
    /// None if all repositories share it.
    pub repo: Option<String>,
}

impl FileHistory {
    /// The history as a repository sees it. A checkout with no name sees only what is shared.
    pub fn in_repo(mut self, repo: Option<&str>) -> Self {
        let repos = std::mem::take(&mut self.repos);
        let Some(own) = repos.into_iter().find(|own| Some(own.repo.as_str()) == repo) else {
            return self;
        };
        self.approvals.retain(|shared| !own.masked.contains(&shared.position));
        self.retired.retain(|digest| own.approvals.iter().all(|it| it.digest != *digest));
        self.retired.extend(own.retired);
        self.approvals.extend(own.approvals);
        self.approvals.sort_by_key(|approval| approval.position);
        self.demotions.extend(own.demotions);
        Self { sighting: own.sighting.or(self.sighting), ..self }
    }

    pub fn is_approved(&self, digest: Hash) -> bool {
        self.approvals.iter().any(|approval| approval.digest == digest)
    }

    /// Whether any repository has an approved version.
    pub fn is_approved_anywhere(&self) -> bool {
        !self.approvals.is_empty() || self.repos.iter().any(|own| !own.approvals.is_empty())
    }

    pub fn quarantines_of(&self, digest: Hash) -> impl Iterator<Item = &OpenQuarantine> {
        self.quarantines
            .iter()
            .filter(move |(of, _)| *of == digest)
            .map(|(_, quarantine)| quarantine)
    }

    pub fn has_cleared(&self, digest: Hash, signal: &str) -> bool {
        self.cleared_signals.iter().any(|(of, cleared)| *of == digest && cleared == signal)
    }

    pub(super) fn of_repo(&mut self, repo: &str) -> &mut RepoHistory {
        let index = self.repos.iter().position(|own| own.repo == repo).unwrap_or_else(|| {
            self.repos.push(RepoHistory { repo: repo.to_owned(), ..RepoHistory::default() });
            self.repos.len() - 1
        });
        &mut self.repos[index]
    }

    /// Removes approvals, shared or not.
    pub(super) fn remove_approvals(&mut self, is_removed: impl Fn(&ApprovedVersion) -> bool) {
        let of_repos = self.repos.iter_mut().map(|own| &mut own.approvals);
        of_repos.chain([&mut self.approvals]).for_each(|list| list.retain(|it| !is_removed(it)));
    }
}

impl State {
    /// An empty record for a path that the ledger has never named.
    pub fn file(&self, path: &str) -> FileHistory {
        self.get(path.as_bytes())
            .unwrap_or_else(|| FileHistory { path: path.to_owned(), ..FileHistory::default() })
    }

    pub(crate) fn update_file(&mut self, path: &str, edit: impl FnOnce(&mut FileHistory)) {
        let mut file = self.file(path);
        edit(&mut file);
        self.put(path.as_bytes(), &file);
    }
}
