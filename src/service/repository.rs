//! The name under which this checkout shares its ledger.

use serde::Serialize;

use super::{Options, Service};
use crate::{
    Ledger, Result,
    ledger::{Repository, check_repository_name, require_format_for_names},
};

/// This checkout among the repositories of its ledger.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Repositories {
    /// This checkout's name.
    pub repo: Option<String>,
    /// Every name that a reviewer has signed for.
    pub repos: Vec<String>,
}

impl Service {
    /// This checkout's name, and the others.
    pub fn repositories(&self) -> Result<Repositories> {
        self.with(|ledger| list(ledger))
    }

    /// Gives this checkout its name. See [`Ledger::name_repository`].
    pub fn name_repository(&self, name: &str) -> Result<Repositories> {
        self.with(|ledger| ledger.name_repository(name).and_then(|()| list(ledger)))
    }
}

impl Repositories {
    /// A name as the ledger spells it.
    pub(crate) fn check_name(typed: &str) -> Result<String> {
        check_repository_name(typed)
    }

    /// The name that a new ledger in this format begins with: the one typed, or else the one pinned.
    pub(crate) fn first_name(typed: Option<&str>, format: u32) -> Result<Option<String>> {
        let pinned = Repository::of(None)?.name().map(str::to_owned);
        let name = typed.map(check_repository_name).transpose()?.or(pinned);
        name.iter().try_for_each(|_| require_format_for_names(format)).map(|()| name)
    }
}

impl Options {
    /// The repository to act for in place of the checkout's own, if one is asked for.
    pub(super) fn repository(&self) -> Result<Option<Repository>> {
        let named = self.repo.as_deref().map(check_repository_name).transpose()?;
        Ok(if self.all_repos { Some(Repository::All) } else { named.map(Repository::Named) })
    }
}

fn list(ledger: &Ledger) -> Result<Repositories> {
    let repo = ledger.repository().map(str::to_owned);
    ledger.read(|view| Ok(Repositories { repo, repos: view.repositories() }))
}
