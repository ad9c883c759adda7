//! `credence import --format aiwg-baseline`. The file is unsigned, so reading it approves nothing.

use std::path::Path;

use serde::Serialize;

use crate::{
    Result,
    cli::{Outcome, Session},
    context::baseline::aiwg::AiwgPlan,
    text::printable,
};

#[derive(Serialize)]
struct Report {
    imported: usize,
    skipped: usize,
    #[serde(flatten)]
    plan: AiwgPlan,
}

pub(super) fn run(file: &Path, strict: bool, session: &Session) -> Result<Outcome> {
    let plan = session.service()?.plan_aiwg_baseline(file)?;
    let report = Report { imported: plan.approve.len(), skipped: plan.left_out.len(), plan };
    session.print(&report, |report| describe(&report.plan))?;
    Ok(Outcome::passed(!strict || report.skipped == 0))
}

fn describe(plan: &AiwgPlan) -> String {
    let approve = plan.approve.iter().map(|file| {
        let verb = if plan.retire.contains(&file.path) { "retire " } else { "approve" };
        format!("{verb}  {}", file.path)
    });
    let left_out = plan.left_out.iter().map(|(path, reason)| format!("skip     {path}: {reason}"));
    let closing = if plan.approve.is_empty() {
        "There is nothing to approve.".to_owned()
    } else {
        format!("Nothing is approved yet. A reviewer signs this plan with: {}", plan.command)
    };
    let lines = approve.chain(left_out).chain([closing]);
    lines.map(|line| printable(&line) + "\n").collect()
}
