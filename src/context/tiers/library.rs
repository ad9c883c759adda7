//! One look at a project's context, on which every tier command works.

use std::path::{Path, PathBuf};

use super::catalogue::Catalogue;
use crate::{
    Error, Result,
    context::{
        Loading, Reach, Reviews, Survey,
        cost::{Cost, Weight},
        finding::argument,
        inventory::File,
    },
};

/// The context files as they were read and judged when it was opened. Open a new one for each request.
pub(crate) struct Library<'a> {
    pub(super) root: PathBuf,
    pub(super) reviews: &'a Reviews,
    pub(super) survey: Survey,
    pub(super) is_screened: bool,
}

impl<'a> Library<'a> {
    /// For `find` and `load`, which screen only what they show: screening is most of a scan's work.
    /// Signatures must bear out `reviews` before anything is shown, and `root` have its links resolved.
    pub fn open(root: &Path, reviews: &'a Reviews) -> Result<Self> {
        let survey = Survey::unscreened(root, reviews)?;
        Ok(Self { root: root.to_owned(), reviews, survey, is_screened: false })
    }

    /// With every verdict as a scan gives it, which `build`, `check` and `demote` need.
    pub fn open_screened(root: &Path, reviews: &'a Reviews) -> Result<Self> {
        let survey = Survey::take(root, reviews, &Reach::default())?;
        Ok(Self { root: root.to_owned(), reviews, survey, is_screened: true })
    }

    pub(super) fn catalogue(&self) -> Catalogue<'_> {
        Catalogue::new(self.survey.files())
    }

    /// Whether a provider that the project uses reads all of `file` in every session.
    pub(super) fn is_always_loaded(&self, file: &File) -> bool {
        self.survey.inventory.in_use.iter().any(|id| file.loading_by(id) == Some(Loading::Startup))
    }

    /// What a session starts with, for the provider that loads most, if `edited` took the place of
    /// the file at its path.
    pub(super) fn startup_tokens(&self, edited: Option<&File>) -> u64 {
        let inventory = &self.survey.inventory;
        let files = inventory.files.iter().filter(|file| file.loading() >= Loading::Listed);
        let files =
            files.map(|file| edited.filter(|edited| edited.path == file.path).unwrap_or(file));
        let weighed: Vec<_> = files.map(|file| (file, Weight::of(file))).collect();
        let costs = inventory.in_use.iter().map(|id| Cost::of(weighed.iter().copied(), id));
        costs.map(|cost| cost.startup_tokens).max().unwrap_or(0)
    }

    /// A signed quarantine binds one digest, so an edit of ours would take the text out of it.
    pub(super) fn require_editable(&self, file: &File) -> Result<()> {
        let held = self.reviews.files.get(&file.path).zip(file.digest());
        match held.and_then(|(history, digest)| history.quarantines_of(digest).next()) {
            None => Ok(()),
            Some(_) => Err(Error::refused(
                "quarantined",
                format!("`{}` is under a signed quarantine, so nothing was written", file.path),
                format!(
                    "mend the file, or have a reviewer run `credence clear {} --reason WHY`",
                    argument(&file.path)
                ),
            )),
        }
    }
}
