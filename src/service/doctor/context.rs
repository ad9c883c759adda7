//! Whether the context files would pass a strict scan.

use super::Check;
use crate::context::{Report, Status};

pub(super) fn check(report: &Report, strict: bool) -> Check {
    let status = if strict { report.status } else { report.status.min(Status::Warn) };
    let first = report.violations.iter().chain(&report.warnings).next();
    let fix = first
        .map(|finding| format!("`credence scan` lists them all; for the first, {}", finding.fix));
    let (cost, budget) = (report.totals.cost.startup_tokens, report.totals.budget_tokens);
    Check {
        id: "context",
        status,
        message: format!("{}; {cost} of {budget} tokens at start-up", report.summary()),
        fix,
    }
}
