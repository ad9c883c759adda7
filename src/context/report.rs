//! The result of a scan. It holds paths, digests, sizes, labels and signal ids, and no content.

use std::collections::{BTreeMap, BTreeSet};

use ledger_format::{Hash, Label};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Category, Cost, Finding, Kind, Loading, Review, Reviews, Signal, Survey, caps, cost::Weight,
    finding::Code, inventory::File, providers::Provider, verdict::FileVerdict,
};

/// What a scan found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The outcome.
    pub status: Status,
    /// The whole context against the budget.
    pub totals: Totals,
    /// The six contributions to `totals`.
    pub categories: BTreeMap<Category, Cost>,
    /// The cost to each provider that the project uses, or that was asked for.
    pub providers: BTreeMap<&'static str, Cost>,
    /// What fails a strict scan.
    pub violations: Vec<Finding>,
    /// What deserves a look.
    pub warnings: Vec<Finding>,
    /// Every context file, by path.
    pub records: Vec<Record>,
    /// Paths not looked into: excluded by policy, untracked dependencies, links out, or unlistable.
    pub skipped: Vec<String>,
}

/// The outcome of a scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Nothing was found.
    Pass,
    /// There are warnings only.
    Warn,
    /// There is a violation.
    Fail,
}

/// A session runs one provider, so the budget is held against the heaviest.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The provider that loads most at start-up.
    pub provider: Option<&'static str>,
    /// All files, as that provider loads them.
    #[serde(flatten)]
    pub cost: Cost,
    /// The most that start-up may cost.
    pub budget_tokens: u64,
    /// The start-up cost from which a warning is given.
    pub warning_tokens: u64,
}

/// One context file.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// Relative to the root, with links resolved.
    pub path: String,
    /// Other paths that lead to it.
    pub aliases: Vec<String>,
    /// What it is to an agent.
    pub kind: Kind,
    /// The contribution that it counts towards.
    pub category: Category,
    /// Its trust label.
    pub trust: Label,
    /// Whether these bytes are approved.
    pub review: Review,
    /// SHA-256 with CRLF folded to LF. `None` if it was not read.
    pub digest: Option<Hash>,
    /// Its size on disk.
    pub bytes: u64,
    /// The tokens of its whole text.
    pub tokens: u64,
    /// The most that it costs any provider at start-up.
    pub startup_tokens: u64,
    /// When each provider loads it.
    pub providers: BTreeMap<&'static str, Loading>,
    /// Its poisoning signals, cleared or not.
    pub signals: Vec<Signal>,
    /// The first file that names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_by: Option<String>,
    /// What it runs or loads that no approval covers, such as what `make lint` runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_covered: Vec<String>,
    /// `trust`, as people are told it.
    #[serde(skip)]
    pub(crate) state: &'static str,
    /// The size of its packaged source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packaged_bytes: Option<u64>,
    /// The digest of its packaged source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packaged_digest: Option<Hash>,
}

impl Report {
    /// Whether a strict scan passes.
    pub fn passed(&self) -> bool {
        self.violations.is_empty()
    }

    /// Reports on what `selected` load, or on everything if that is empty.
    pub(super) fn new(
        survey: &Survey,
        reviews: &Reviews,
        selected: &[&'static Provider],
        budget_tokens: u64,
    ) -> Self {
        let is_wanted = |file: &File| {
            selected.is_empty()
                || selected.iter().any(|provider| file.loading_by(provider.id).is_some())
        };
        let (files, verdicts): (Vec<&File>, Vec<&FileVerdict>) =
            survey.files().filter(|(file, _)| is_wanted(file)).unzip();
        let weights: Vec<Weight> = files.par_iter().map(|file| Weight::of(file)).collect();
        let weighed = || files.iter().copied().zip(weights.iter().copied());

        let ids: BTreeSet<&str> = match selected {
            [] => survey.inventory.in_use.clone(),
            _ => selected.iter().map(|provider| provider.id).collect(),
        };
        let cost_to =
            |id| Cost::of(weighed().filter(|(file, _)| file.loading_by(id).is_some()), id);
        let providers: BTreeMap<_, _> = ids.iter().map(|&id| (id, cost_to(id))).collect();
        let heaviest =
            providers.iter().rev().max_by_key(|(_, cost)| cost.startup_tokens).map(|(id, _)| *id);
        let share = |category| {
            Cost::of(
                weighed().filter(|(file, _)| file.category == category),
                heaviest.unwrap_or_default(),
            )
        };

        let mut report = Self {
            status: Status::Pass,
            totals: Totals {
                provider: heaviest,
                cost: Cost::of(weighed(), heaviest.unwrap_or_default()),
                budget_tokens,
                warning_tokens: budget_tokens.saturating_mul(reviews.terms.warn_percent.into())
                    / 100,
            },
            categories: Category::ALL
                .into_iter()
                .map(|category| (category, share(category)))
                .collect(),
            providers,
            violations: survey
                .general
                .iter()
                .chain(verdicts.iter().flat_map(|it| &it.violations))
                .cloned()
                .collect(),
            warnings: survey
                .inventory
                .notes
                .iter()
                .chain(verdicts.iter().flat_map(|it| &it.warnings))
                .cloned()
                .collect(),
            records: weighed()
                .zip(&verdicts)
                .map(|((file, weight), verdict)| Record::new(file, verdict, weight))
                .collect(),
            skipped: survey.inventory.skipped.clone(),
        };
        report.check_budget();
        report.check_baseline(survey, reviews);
        report.warnings.extend(caps::check(&survey.inventory, &ids, budget_tokens));
        report.status = match (report.passed(), report.warnings.is_empty()) {
            (false, _) => Status::Fail,
            (true, false) => Status::Warn,
            (true, true) => Status::Pass,
        };
        report
    }

    fn check_budget(&mut self) {
        let Totals { budget_tokens, warning_tokens, .. } = self.totals;
        for (id, Cost { startup_tokens, .. }) in &self.providers {
            let message = format!(
                "{id} loads {startup_tokens} tokens at start-up, and the budget is {budget_tokens}"
            );
            if *startup_tokens > budget_tokens {
                self.violations.push(Finding::new(Code::OverBudget, message));
            } else if *startup_tokens >= warning_tokens.max(1) {
                self.warnings.push(Finding::new(Code::NearBudget, message));
            }
        }
    }

    fn check_baseline(&mut self, survey: &Survey, reviews: &Reviews) {
        let is_unapproved = |finding: &Finding| finding.code == Code::Unapproved.id();
        if !reviews.has_ledger {
            let finding = Finding::new(
                Code::NoBaseline,
                "there is no ledger on this machine, so nothing is approved",
            );
            let fix = "if `.credence/config.toml` names one, fetch it with `credence clone URL` or `credence restore FILE`; otherwise start one with `credence init`";
            self.violations.push(finding.fixed_by(fix));
        } else if !reviews.has_baseline() && self.violations.iter().any(is_unapproved) {
            self.violations
                .push(Finding::new(Code::NoBaseline, "no reviewer has approved anything yet"));
        }
        // Said once for the project, it need not be said of every file.
        if !reviews.has_baseline() {
            self.violations.retain(|finding| !is_unapproved(finding));
        }
        let present: BTreeSet<&str> = survey.inventory.files.iter().flat_map(File::paths).collect();
        for history in reviews.files.values().filter(|history| !present.contains(&*history.path)) {
            let is_skipped =
                |skipped: &String| std::path::Path::new(&history.path).starts_with(skipped);
            if reviews.is_in_use(&history.path) && !self.skipped.iter().any(is_skipped) {
                self.warnings.push(Finding::about(
                    Code::Removed,
                    &history.path,
                    "it was approved, and agents no longer find it",
                ));
            }
        }
    }
}

impl Record {
    fn new(file: &File, verdict: &FileVerdict, weight: Weight) -> Self {
        let packaged = file.provenance.as_ref().and_then(|provenance| provenance.packaged);
        Self {
            path: file.path.clone(),
            aliases: file.aliases.clone(),
            kind: file.kind,
            category: file.category,
            trust: verdict.label,
            review: verdict.review,
            digest: file.digest(),
            bytes: file.bytes(),
            tokens: weight.whole,
            startup_tokens: weight.at_startup(file.loading()),
            providers: file.loads.clone(),
            signals: verdict.signals.clone(),
            imported_by: file.imported_by.as_ref().map(|(importer, _)| importer.clone()),
            not_covered: file.not_covered.iter().cloned().collect(),
            state: verdict.state(),
            packaged_bytes: packaged.map(|(bytes, _)| bytes),
            packaged_digest: packaged.map(|(_, digest)| digest),
        }
    }
}
