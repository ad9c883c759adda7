//! Decisions on context files.

use std::path::Path;

use ledger_format::FileRef;

use super::Reviewer;
use crate::{
    Result,
    context::{Approval, Reach, Selection, baseline::version_to_retire},
};

impl Reviewer {
    /// Signs that the reviewer has read the selected files as they are now.
    pub fn approve_baseline(&self, selection: &Selection) -> Result<Approval> {
        let reach = Reach { package_root: selection.package_root.clone(), ..Reach::default() };
        self.service.pull_before_deciding();
        let survey = self.service.survey(&reach)?;
        self.write(|ledger, signer| ledger.approve_surveyed(signer, &survey, selection))
    }

    /// Marks the present version of a file as superseded.
    pub fn retire_file(&self, path: &Path, reason: Option<&str>) -> Result<FileRef> {
        let file = version_to_retire(self.service.root(), &self.service.reviews()?, path)?;
        self.write(|ledger, signer| ledger.retire_version(signer, file, reason))
    }

    /// Withdraws the approvals of one version of a file or, with no digest, of all.
    pub fn revoke_file(
        &self,
        path: &Path,
        digest: Option<&str>,
        reason: Option<&str>,
    ) -> Result<Vec<FileRef>> {
        self.write(|ledger, signer| ledger.revoke_file(signer, path, digest, reason))
    }

    pub(crate) fn approve_aiwg_baseline(
        &self,
        file: &Path,
        plan: Option<&str>,
    ) -> Result<Approval> {
        let survey = self.service.survey(&Reach::default())?;
        self.write(|ledger, signer| ledger.approve_aiwg_baseline(signer, &survey, file, plan))
    }
}
