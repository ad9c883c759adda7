//! What a reviewer has yet to sign.

use ledger_format::{Hash, Label};
use serde::Serialize;

use super::draft::Candidate;
use crate::{
    Error, Ledger, Result,
    context::{FileVerdict, Finding, Reach, Review, Signal, Survey, inventory::File, ways::Way},
    ledger::View,
    plan_id,
};

/// The context files that fail a strict scan, and what each needs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Names the present bytes of every context file, and how it loads. It is the same for every reviewer.
    #[serde(rename = "plan_id")]
    pub id: String,
    /// By path.
    pub entries: Vec<PlanEntry>,
    /// How many other files pass already.
    pub passing: usize,
}

/// One file of a [`Plan`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PlanEntry {
    /// Relative to the root.
    pub path: String,
    /// `None` if it was not read.
    pub digest: Option<Hash>,
    /// Its size on disk.
    pub bytes: u64,
    /// Its label now.
    pub trust: Label,
    /// What it takes to pass.
    pub needs: Need,
    /// Its poisoning signals, cleared or not.
    pub signals: Vec<Signal>,
    /// The reviewers whose votes for it are short of the quorum.
    pub votes: Vec<String>,
    /// How it loads, which its approval binds too: its links, what names it, and a script's mode.
    pub loading: Vec<String>,
    /// `trust`, as people are told it.
    #[serde(skip)]
    pub(crate) state: &'static str,
    /// Why it fails and what deserves a look, each with its fix.
    pub findings: Vec<Finding>,
}

/// What it takes for a file to pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Need {
    /// Any approval.
    Approval,
    /// An approval that names it, because another version was approved.
    ApprovalByName,
    /// A repair or a clearance first.
    Fix,
}

impl Ledger {
    /// Lists what a reviewer has yet to sign. Pass its id to [`Ledger::approve_baseline`].
    pub fn baseline_plan(&self) -> Result<Plan> {
        let survey = self.survey(&Reach::default())?;
        self.read(|view| Ok(Plan::new(&survey, view)))
    }

    /// The project's context, judged by the projections.
    pub(crate) fn survey(&self, reach: &Reach) -> Result<Survey> {
        Survey::take(self.root(), &self.reviews()?, reach)
    }
}

impl Plan {
    pub(crate) fn new(survey: &Survey, view: &View) -> Self {
        let failing = survey.files().filter(|(_, verdict)| !verdict.passes());
        let entries: Vec<_> =
            failing.map(|(file, verdict)| PlanEntry::new(file, verdict, view)).collect();
        Self { id: id_of(survey), passing: survey.inventory.files.len() - entries.len(), entries }
    }
}

impl PlanEntry {
    pub(crate) fn new(file: &File, verdict: &FileVerdict, view: &View) -> Self {
        Self {
            path: file.path.clone(),
            digest: file.digest(),
            bytes: file.bytes(),
            trust: verdict.label,
            needs: Need::of(verdict),
            signals: verdict.signals.clone(),
            votes: Candidate::of(view, file).map(|it| it.voters(view)).unwrap_or_default(),
            loading: Way::all_of(file).iter().map(Way::describe).collect(),
            state: verdict.state(),
            findings: verdict.violations.iter().chain(&verdict.warnings).cloned().collect(),
        }
    }
}

impl Need {
    pub(super) fn of(verdict: &FileVerdict) -> Self {
        match verdict.review {
            _ if !verdict.is_approvable() => Self::Fix,
            Review::Changed | Review::Outdated => Self::ApprovalByName,
            _ if verdict.is_disabled => Self::ApprovalByName,
            _ => Self::Approval,
        }
    }
}

pub(super) fn id_of(survey: &Survey) -> String {
    let line = |file: &File| {
        let ways: String = Way::all_of(file).iter().map(|way| format!("{way}\0")).collect();
        format!("{}\0{}\0{ways}", file.path, file.digest().unwrap_or_default())
    };
    let listing: String = survey.inventory.files.iter().map(line).collect();
    plan_id::of(&listing)
}

/// Refuses unless `typed` is the start or the end of the id that `survey` has.
pub(super) fn require_unchanged(survey: &Survey, typed: &str) -> Result<()> {
    if plan_id::matches(&id_of(survey), typed, "credence baseline plan")? {
        return Ok(());
    }
    Err(Error::refused(
        "plan-changed",
        format!("the context files are no longer those of plan {typed}"),
        "run `credence baseline plan` again, and read what it lists",
    ))
}
