//! The files that clients load from outside the project, and a person's acceptance of them.

use std::{fs, path::PathBuf};

use ledger_format::Role;

use super::Service;
use crate::{
    Result,
    context::user_files::{Acceptance, Accepted, UserFiles},
    rules::Key,
};

impl Service {
    /// The user-level files of `provider`, or of all, that are flagged or have changed.
    pub(crate) fn user_files(&self, provider: Option<&str>) -> Result<UserFiles> {
        let accepted = self.accepted_user_files()?;
        Ok(UserFiles::take(self.root(), provider, &accepted, self.store_folder().as_deref()))
    }

    /// Notes that the person is being told of `files`, and gives whether they are news.
    pub(crate) fn note_as_told(&self, files: &UserFiles) -> bool {
        let Some(note) = self.store_folder().map(|it| it.join("user-files/told")) else {
            return true;
        };
        let is_news = !fs::read_to_string(&note).is_ok_and(|told| told == files.plan);
        _ = fs::write(note, &files.plan);
        is_news
    }

    /// An agent can make a key and write in the home folder, so only a key that this ledger knows
    /// for a reviewer's counts.
    pub(crate) fn accepted_user_files(&self) -> Result<Accepted> {
        if !Acceptance::exists() || self.store_folder().is_none() {
            return Ok(Accepted::new());
        }
        let is_reviewers =
            |key: &Key| key.revoked_at.is_none() && key.roles.contains(&Role::Reviewer);
        let keys: Vec<_> = self.with(|ledger| {
            ledger
                .read(|view| Ok(view.rows::<Key>().filter(is_reviewers).map(|it| it.key).collect()))
        })?;
        Ok(Acceptance::of(&keys))
    }

    fn store_folder(&self) -> Option<PathBuf> {
        self.project().existing_store().ok().map(|(_, store)| store.0)
    }
}
