//! The project's context files, as they stand with the reviewers.

use std::path::PathBuf;

use super::Investigator;
use crate::{
    At, FileLabel, LabelChange, Moment, Result,
    context::{Plan, Reach, Report, ScanOptions, Survey, scan},
};

impl Investigator {
    /// Scans the project against verified approvals. A project with no ledger approves nothing.
    pub fn scan(&self, options: &ScanOptions) -> Result<Report> {
        Ok(self.scan_with_survey(options, true)?.0)
    }

    /// Unless `is_strict`, or something is pinned, approvals come from the projections, which is quicker.
    pub(crate) fn scan_with_survey(
        &self,
        options: &ScanOptions,
        is_strict: bool,
    ) -> Result<(Report, Survey)> {
        let service = &self.service;
        let is_pinned = service.pins().checkpoint.is_some() || service.0.options.export.is_some();
        let mut reviews = match is_strict || is_pinned || service.needs_no_ledger()? {
            true => (*service.approvals_if_any()?).clone(),
            false => service.reviews()?,
        };
        if options.home.is_some() {
            reviews.accepted_by_user = service.accepted_user_files()?;
        }
        scan::run(service.root(), &reviews, options)
    }

    /// The files that a reviewer has yet to sign. `package_root` is an AIWG installation to compare with.
    pub fn baseline_plan(&self, package_root: Option<PathBuf>) -> Result<Plan> {
        let survey = self.service.survey(&Reach { package_root, ..Reach::default() })?;
        self.service.with(|ledger| ledger.read(|view| Ok(Plan::new(&survey, view))))
    }

    /// The trust label of each context file on disk.
    pub fn labels(&self) -> Result<Vec<FileLabel>> {
        let reviews = self.inspect(|ledger, _| ledger.reviews())?;
        FileLabel::on_disk(self.service.root(), &reviews)
    }

    /// The labels that the ledger had recorded at a position or time.
    pub fn labels_at(&self, at: At) -> Result<(Moment, Vec<FileLabel>)> {
        self.inspect(|ledger, lens| {
            let (moment, mut files) = ledger.labels_at(at)?;
            files.retain(|file| lens.admits_path(&file.path));
            Ok((moment, files))
        })
    }

    /// Every recorded change of a label.
    pub fn label_history(&self) -> Result<Vec<LabelChange>> {
        self.inspect(|ledger, lens| {
            let mut changes = ledger.label_history()?;
            changes.retain(|change| lens.admits_path(&change.file.path));
            Ok(changes)
        })
    }
}
