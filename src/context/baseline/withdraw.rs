//! Taking trust away. One reviewer is enough, whatever the quorum.

use std::path::Path;

use ledger_format::{FileRef, Hash, Retire, Sensitivity, Withdraw};

use super::approve::not_context;
use crate::{
    Error, Ledger, Result, Signer,
    context::{
        Reviews,
        inventory::{self, Inventory},
        ways,
    },
    ledger::{Group, View},
    rules::{Ballot, Proposal, State},
};

const MIN_DIGEST_DIGITS: usize = 4;

/// It walks the tree, so the store should be free. A file that is gone is retired as it was last approved.
pub(crate) fn version_to_retire(root: &Path, reviews: &Reviews, path: &Path) -> Result<FileRef> {
    let path = inventory::ledger_path(root, path)?;
    let present =
        Inventory::take(root, &reviews.terms.exclude).find(&path).map(|file| file.digest());
    let digest =
        present.unwrap_or_else(|| Some(reviews.files.get(&path)?.approvals.last()?.digest));
    Ok(FileRef { digest: digest.ok_or_else(|| not_context(&path))?, path })
}

impl Ledger {
    /// Labels the present version of a context file `superseded`. Loaders stop serving it, and it
    /// passes a strict scan only if it is approved too. `path` is absolute or relative to the root.
    pub fn retire_file(
        &mut self,
        signer: &Signer,
        path: impl AsRef<Path>,
        reason: Option<&str>,
    ) -> Result<FileRef> {
        let file = version_to_retire(self.root(), &self.reviews()?, path.as_ref())?;
        self.retire_version(signer, file, reason)
    }

    pub(crate) fn retire_version(
        &mut self,
        signer: &Signer,
        file: FileRef,
        reason: Option<&str>,
    ) -> Result<FileRef> {
        self.write(
            signer,
            Group::of(|texts| Retire {
                file: file.clone(),
                reason: reason.map(|reason| texts.add(reason, Sensitivity::Internal)),
            }),
        )?;
        Ok(file)
    }

    /// Revokes the approvals of a path and the pending votes for it, and returns the versions
    /// affected. `digest`, or a unique start or end of it, limits this to one version.
    pub fn revoke_file(
        &mut self,
        signer: &Signer,
        path: impl AsRef<Path>,
        digest: Option<&str>,
        reason: Option<&str>,
    ) -> Result<Vec<FileRef>> {
        let typed = self.root().join(path);
        let real = inventory::ledger_path(self.root(), &typed)?;
        // What was approved as a file may since have become a link to another.
        let own = typed.parent().zip(typed.file_name()).and_then(|(folder, name)| {
            let folder = inventory::ledger_path(self.root(), folder).ok()?;
            Some(format!("{folder}/{}", name.to_str()?).trim_start_matches('/').to_owned())
        });
        let (path, mut digests) = self.read(|view| {
            let mut known = own
                .into_iter()
                .chain([real.clone()])
                .map(|path| (signed_digests(view, &path), path));
            known
                .find(|(digests, _)| !digests.is_empty())
                .map(|(digests, path)| (path, digests))
                .ok_or_else(|| {
                    let message = format!("no version of `{real}` is approved");
                    Error::input(
                        "not-approved",
                        message,
                        "`credence scan --json` shows which files are",
                    )
                })
        })?;
        let digest = digest.map(|typed| pick(&digests, typed, &path)).transpose()?;
        digests.retain(|known| digest.is_none_or(|digest| digest == *known));
        self.write(
            signer,
            Group::of(|texts| Withdraw {
                path: path.clone(),
                digest,
                reason: reason.map(|reason| texts.add(reason, Sensitivity::Internal)),
            }),
        )?;
        Ok(digests.into_iter().map(|digest| FileRef { path: path.clone(), digest }).collect())
    }
}

/// The versions of `path` that are approved or have a vote.
fn signed_digests(view: &View, path: &str) -> Vec<Hash> {
    let here = view.repository.name();
    let pending = view.rows::<Ballot>().filter_map(|ballot| match ballot.proposal {
        Proposal::Approve { file, repo, .. }
            if file.path == path && (here.is_none() || repo.as_deref() == here) =>
        {
            Some(file.digest)
        }
        _ => None,
    });
    // A withdrawal that names no repository reaches every one.
    let file = if here.is_some() { view.file(path) } else { State::file(view, path) };
    let approvals = file.repos.iter().flat_map(|own| &own.approvals).chain(&file.approvals);
    let mut digests: Vec<_> = approvals.map(|approval| approval.digest).chain(pending).collect();
    digests.retain(|digest| !ways::is_mark(*digest));
    digests.sort_unstable();
    digests.dedup();
    digests
}

fn pick(digests: &[Hash], typed: &str, path: &str) -> Result<Hash> {
    let digits = typed.trim().trim_start_matches("sha256:").to_ascii_lowercase();
    let fits = |digest: &&Hash| {
        digest.to_string().starts_with(&digits) || digest.to_string().ends_with(&digits)
    };
    match digests.iter().filter(fits).collect::<Vec<_>>()[..] {
        [digest] if digits.len() >= MIN_DIGEST_DIGITS => Ok(*digest),
        _ => {
            let known: Vec<_> = digests.iter().map(|digest| format!("{digest:.12}")).collect();
            let message = format!("{typed:?} does not pick one approved version of `{path}`");
            Err(Error::input(
                "unknown-digest",
                message,
                format!("give one of {}", known.join(", ")),
            ))
        }
    }
}
