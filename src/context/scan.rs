//! The scan: inventory, verdicts, costs and caps in one report.

use std::path::{Path, PathBuf};

use super::{Reach, Report, Reviews, Survey, providers::Provider};
use crate::{Ledger, Pins, Result, project::Project, text::tokens};

/// What to scan for. The default is the whole project under the signed budget.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ScanOptions {
    /// Report only what these providers load, such as `claude`.
    pub providers: Vec<String>,
    /// A budget in place of the signed one.
    pub budget_tokens: Option<u64>,
    /// An AIWG installation to compare deployed files with.
    pub package_root: Option<PathBuf>,
    /// A home folder whose user-level files and auto-memory to take in.
    pub home: Option<PathBuf>,
}

/// Scans the project that holds `directory` as if it had no ledger, so nothing in it is approved.
pub fn scan(directory: impl AsRef<Path>, options: &ScanOptions) -> Result<Report> {
    Ok(run(Project::find(directory.as_ref())?.root(), &Reviews::default(), options)?.0)
}

impl Ledger {
    /// Scans the project against the signed events, trusting no projection. It writes nothing.
    pub fn scan(&self, options: &ScanOptions) -> Result<Report> {
        Ok(run(self.root(), &self.verified_reviews(&Pins::default())?, options)?.0)
    }
}

/// Scans `root`, whose links must be resolved. The survey covers every provider.
pub(crate) fn run(
    root: &Path,
    reviews: &Reviews,
    options: &ScanOptions,
) -> Result<(Report, Survey)> {
    let selected =
        options.providers.iter().map(|name| Provider::named(name)).collect::<Result<Vec<_>>>()?;
    tokens::preload();
    let reach = Reach { package_root: options.package_root.clone(), home: options.home.clone() };
    let survey = Survey::take(root, reviews, &reach)?;
    let budget_tokens = options.budget_tokens.unwrap_or(reviews.terms.budget_tokens);
    Ok((Report::new(&survey, reviews, &selected, budget_tokens), survey))
}
