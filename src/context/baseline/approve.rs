//! Signing approvals. The digests that are signed are those of the bytes that were judged.

use std::path::{Path, PathBuf};

use ledger_format::{Approve, FileRef, Hash, Label, Reviewed, is_path};
use serde::Serialize;

use super::{Need, draft::draft, plan};
use crate::{
    Error, Ledger, Result, Signer,
    context::{
        FileVerdict, Finding, Reach, Review, Survey,
        inventory::{self, File},
    },
    ledger::Group,
    rules::Rule,
};

/// What to approve. The default is every file that has no approval yet.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only these files or folders, absolute or relative to the root. A changed file must be named.
    pub paths: Vec<PathBuf>,
    /// Refuse unless the context files are still those of this plan.
    pub plan: Option<String>,
    /// An AIWG installation to compare deployed files with.
    pub package_root: Option<PathBuf>,
}

/// The effect of one reviewer's signature.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Approval {
    /// The versions that pass from now on.
    pub approved: Vec<FileRef>,
    /// The versions that wait for more reviewers.
    pub pending: Vec<Vote>,
    /// What those files run or load that the signature does not cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_covered: Vec<Finding>,
}

/// A version that is short of its quorum.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Vote {
    /// Relative to the root.
    pub path: String,
    /// The version voted for.
    pub digest: Hash,
    /// How many reviewers have signed it.
    pub votes: usize,
    /// How many must.
    pub needed: usize,
}

/// A file to sign for, and whether it is to be `superseded` once approved.
pub(super) struct Choice<'a> {
    pub file: &'a File,
    pub verdict: &'a FileVerdict,
    pub retired: bool,
}

/// A refusal names this many files.
const MAX_NAMED: usize = 5;

impl Ledger {
    /// Signs that a reviewer has read the selected files as they are now.
    ///
    /// Nothing is approved if one of them is external, quarantined or stale.
    pub fn approve_baseline(&mut self, signer: &Signer, selection: &Selection) -> Result<Approval> {
        let survey =
            self.survey(&Reach { package_root: selection.package_root.clone(), home: None })?;
        self.approve_surveyed(signer, &survey, selection)
    }

    /// As [`Ledger::approve_baseline`], for files that were read while the store was free.
    pub(crate) fn approve_surveyed(
        &mut self,
        signer: &Signer,
        survey: &Survey,
        selection: &Selection,
    ) -> Result<Approval> {
        selection.plan.iter().try_for_each(|id| plan::require_unchanged(survey, id))?;
        let named = named_paths(self.root(), survey, &selection.paths)?;
        let is_blanket = named.is_empty();
        let chosen: Vec<_> = (survey.files())
            .filter(|(file, verdict)| match is_blanket {
                true => !verdict.passes(),
                false => named.iter().any(|path| is_within(file, path)) && !is_current(verdict),
            })
            // Naming a retired file brings it back; approving everything does not.
            .map(|(file, verdict)| Choice {
                file,
                verdict,
                retired: is_blanket && verdict.label == Label::Superseded,
            })
            .collect();
        let is_barred = |choice: &&Choice| match Need::of(choice.verdict) {
            Need::Approval => false,
            Need::ApprovalByName => is_blanket,
            Need::Fix => true,
        };
        match chosen.iter().filter(is_barred).collect::<Vec<_>>()[..] {
            [] => self.sign_for(signer, &chosen),
            ref barred => Err(self.refuse(signer, barred)),
        }
    }

    pub(super) fn sign_for(&mut self, signer: &Signer, chosen: &[Choice]) -> Result<Approval> {
        let (group, approval) = self.read(|view| {
            Ok(draft(view, &view.active_key(&signer.public_key())?.principal, chosen))
        })?;
        if !group.is_empty() {
            self.write(signer, group)?;
            chosen.iter().for_each(|choice| self.keep_copy(choice.file));
        }
        Ok(approval)
    }

    /// Puts the attempt before the rules, so that it is refused and logged as any other, and then
    /// explains it in full.
    fn refuse(&mut self, signer: &Signer, barred: &[&Choice]) -> Error {
        let causes: Vec<&Finding> =
            barred.iter().filter_map(|choice| choice.verdict.violations.first()).collect();
        let Choice { file, verdict, .. } = barred[0];
        let path = file
            .imported_by
            .as_ref()
            .filter(|_| !is_path(&file.path))
            .map_or(&file.path, |(importer, _)| importer);
        let file = FileRef { path: path.clone(), digest: file.digest().unwrap_or_default() };
        let attempt = Reviewed {
            file,
            label: verdict.label.min(Label::Stale),
            signals: verdict.strong_signals(),
        };
        if let Err(error) = self.write(signer, Group::of(|_| Approve { entries: vec![attempt] }))
            && !error.is_refusal_by(Rule::BaselineIntegrity)
        {
            return error;
        }
        let describe = |cause: &&Finding| {
            let path = crate::text::printable(cause.path.as_deref().unwrap_or_default());
            format!("\n  {path} ({}): {}", cause.code, crate::text::printable(&cause.message))
        };
        let listing: String = causes.iter().take(MAX_NAMED).map(describe).collect();
        let rest = causes
            .len()
            .checked_sub(MAX_NAMED + 1)
            .map(|more| format!("\n  and {} more", more + 1));
        Error::refused(
            Rule::BaselineIntegrity.id(),
            format!("nothing was approved, because of:{listing}{}", rest.unwrap_or_default()),
            format!(
                "{}; `credence baseline plan` lists every file and its fix",
                causes.first().map_or("", |cause| &cause.fix)
            ),
        )
    }
}

/// Whether approving it again would change nothing.
fn is_current(verdict: &FileVerdict) -> bool {
    verdict.passes() && verdict.review == Review::Approved && verdict.label != Label::Superseded
}

fn named_paths(root: &Path, survey: &Survey, paths: &[PathBuf]) -> Result<Vec<String>> {
    let spell = |typed: &PathBuf| {
        let path = inventory::ledger_path(root, typed)?;
        match survey.inventory.files.iter().any(|file| is_within(file, &path)) {
            true => Ok(path),
            false => Err(not_context(&path)),
        }
    };
    paths.iter().map(spell).collect()
}

/// The root is no name for its files, or `.` would approve every change unnamed.
fn is_within(file: &File, path: &str) -> bool {
    !path.is_empty() && file.paths().any(|own| Path::new(own).starts_with(path))
}

pub(super) fn not_context(path: &str) -> Error {
    let path = if path.is_empty() { "." } else { path };
    Error::input(
        "not-context",
        format!("`{path}` names no context file"),
        "name a file that `credence scan` lists",
    )
}
