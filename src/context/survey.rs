//! The inventory with a verdict on each file. No token is counted, so hooks and loaders can afford it.

use std::path::{Path, PathBuf};

use ledger_format::{FileRef, is_path};
use rayon::prelude::*;

use super::{
    Reviews, Signal,
    deployment::{self, Package},
    finding::{Code, Finding},
    inventory::{self, File, Focus, Inventory, Loading, Provenance},
    tiers,
    verdict::{self, FileVerdict},
};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Survey {
    pub inventory: Inventory,
    /// One for each of `inventory.files`.
    verdicts: Vec<FileVerdict>,
    /// Violations that belong to no file of the inventory.
    pub general: Vec<Finding>,
}

/// What a survey looks at besides the project.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reach {
    /// An AIWG installation to compare deployed files with.
    pub package_root: Option<PathBuf>,
    /// A home folder whose user-level files to take in.
    pub home: Option<PathBuf>,
}

impl Survey {
    /// Reads and judges the context of `root`, whose links must be resolved.
    pub fn take(root: &Path, reviews: &Reviews, reach: &Reach) -> Result<Self> {
        Self::screened(Inventory::take(root, &reviews.terms.exclude), root, reviews, reach)
    }

    /// As [`Survey::take`], for hooks: only the folders in `focus` that have changed are listed again.
    pub fn quick(root: &Path, reviews: &Reviews, focus: Focus) -> Result<Self> {
        Self::screened(refreshed(root, reviews, focus), root, reviews, &Reach::default())
    }

    /// A fraction of the work: no file is screened for signals, and none is held against what
    /// `context build` would write. The caller does both for whatever it shows.
    pub(super) fn unscreened(root: &Path, reviews: &Reviews) -> Result<Self> {
        let inventory = refreshed(root, reviews, Focus::Everything);
        Self::screened_by(|_| Vec::new(), inventory, root, reviews, &Reach::default())
    }

    fn screened(
        inventory: Inventory,
        root: &Path,
        reviews: &Reviews,
        reach: &Reach,
    ) -> Result<Self> {
        let mut survey = Self::screened_by(verdict::screen, inventory, root, reviews, reach)?;
        for (position, provenance) in tiers::provenances(survey.files()) {
            survey.judge(position, provenance, reviews);
        }
        Ok(survey)
    }

    fn screened_by(
        screen: fn(&File) -> Vec<Signal>,
        mut inventory: Inventory,
        root: &Path,
        reviews: &Reviews,
        reach: &Reach,
    ) -> Result<Self> {
        if let Some(home) = &reach.home {
            inventory.add_user_level(root, home);
        }
        let package = reach.package_root.as_deref().map(Package::open).transpose()?;
        let mut general =
            deployment::compare(root, &mut inventory.files, &package.unwrap_or_default());
        for required in &reviews.terms.required {
            // One that is there but is no context, or is excluded, would pass unreviewed.
            if inventory.find(required).is_none() {
                let message = "policy requires it, and it is not among the context files";
                general.push(Finding::about(Code::MissingRequired, required, message));
            }
        }
        general.extend(missing_scripts(&inventory, reviews));
        let judge = |file| FileVerdict::of(file, screen(file), reviews);
        let verdicts = inventory.files.par_iter().map(judge).collect();
        Ok(Self { inventory, verdicts, general })
    }

    /// Judges the file at `position` again, as generated or stale. Neither stands in for an approval.
    fn judge(&mut self, position: usize, provenance: Provenance, reviews: &Reviews) {
        self.inventory.files[position].provenance = Some(provenance);
        let signals = std::mem::take(&mut self.verdicts[position].signals);
        self.verdicts[position] =
            FileVerdict::of(&self.inventory.files[position], signals, reviews);
    }

    pub fn files(&self) -> impl Iterator<Item = (&File, &FileVerdict)> {
        self.inventory.files.iter().zip(&self.verdicts)
    }

    /// The project's file with this real path or alias.
    pub fn find(&self, path: &str) -> Option<(&File, &FileVerdict)> {
        self.files().find(|(file, _)| !file.user_level && file.paths().any(|known| known == path))
    }

    /// The project's files that `provider` loads as a session starts.
    pub fn startup_files(&self, provider: &str) -> Vec<FileRef> {
        let loaded = self.inventory.files.iter().filter(|file| {
            file.loads.get(provider) == Some(&Loading::Startup)
                && is_path(&file.path)
                && !file.user_level
        });
        loaded
            .filter_map(|file| Some(FileRef { path: file.path.clone(), digest: file.digest()? }))
            .collect()
    }

    /// Every reason that a strict scan would fail, but for the budget and a missing baseline.
    pub fn violations(&self) -> impl Iterator<Item = &Finding> {
        self.general.iter().chain(self.verdicts.iter().flat_map(|verdict| &verdict.violations))
    }
}

/// The inventory, building on the last one if this machine has a store to keep that in.
fn refreshed(root: &Path, reviews: &Reviews, focus: Focus) -> Inventory {
    match inventory::store_of(root) {
        Some(store) => Inventory::refresh(root, &reviews.terms.exclude, &store, focus),
        None => Inventory::take(root, &reviews.terms.exclude),
    }
}

/// A hook whose script is gone fails, and clients let the action through.
fn missing_scripts(inventory: &Inventory, reviews: &Reviews) -> impl Iterator<Item = Finding> {
    let callers = inventory.files.iter().filter(|file| !file.user_level);
    let absent = callers.flat_map(|file| file.absent_scripts.iter().map(move |path| (path, file)));
    let missed =
        absent.filter(|(path, _)| reviews.is_in_use(path) && inventory.find(path).is_none());
    missed.map(|(path, caller)| {
        let message =
            format!("it was approved and is gone or replaced, but `{}` still runs it", caller.path);
        Finding::about(Code::MissingScript, path, message)
    })
}

/// The present version of a file that a user names, and the ids of its strong signals: what a
/// quarantine or a clearance binds. Any file in the root will do, since evidence may cite any.
/// `path` is absolute, or relative to the root.
pub(crate) fn file_target(root: &Path, path: &Path) -> Result<(FileRef, Vec<String>)> {
    let real = inventory::ledger_path(root, path)?;
    let inventory = Inventory::take(root, &[]);
    let file = inventory.find(&real).cloned().unwrap_or_else(|| File::read(root, &real));
    let verdict = FileVerdict::of(&file, verdict::screen(&file), &Reviews::default());
    match (file.digest(), verdict.violations.first()) {
        (Some(digest), _) => Ok((FileRef { path: file.path, digest }, verdict.strong_signals())),
        (None, cause) => Err(Error::unreadable(path, cause.map_or("", |cause| &cause.message))),
    }
}
