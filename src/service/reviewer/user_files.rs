//! A person's acceptance of their own user-level files.

use ledger_format::Role;

use super::Reviewer;
use crate::{
    Result,
    context::user_files::{Acceptance, UserFile},
};

impl Reviewer {
    /// Signs the files of `plan` that `paths` name, for this user alone.
    pub(crate) fn accept_user_files(&self, plan: &str, paths: &[String]) -> Result<Vec<UserFile>> {
        self.service.require_role(&self.key, Role::Reviewer)?;
        let chosen = self.service.user_files(None)?.select(plan, paths)?;
        // Signing may wait for a person.
        self.service.close();
        if !chosen.is_empty() {
            Acceptance::sign(
                self.signer()?,
                chosen.iter().map(|it| (it.path.clone(), it.digest)).collect(),
            )?;
        }
        Ok(chosen)
    }
}
