//! `credence context check`

use super::{ApprovalSource, Outcome, Session, count};
use crate::{
    Result,
    cli::output::{join_lines, table},
    context::tiers::{Library, SizeReport},
    text::tokens,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Exit 1 for warnings too
    #[arg(long)]
    strict: bool,
    /// Show at most N warnings and N suggestions; --json has them all
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    approvals: ApprovalSource,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let reviews = arguments.approvals.service(session)?.approvals_if_any()?;
    let mut report = Library::open_screened(&session.root()?, &reviews)?.check();
    report.ok &= !arguments.strict || report.warnings.is_empty();
    session.print(&report, |report| describe(report, arguments.limit))?;
    Ok(Outcome::passed(report.ok))
}

fn describe(report: &SizeReport, limit: usize) -> String {
    let mut lines = vec![format!("A session starts with up to {} tokens.", report.startup_tokens)];
    lines.extend(report.sizes.iter().filter_map(|size| {
        Some(format!(
            "Tier {}: {} of {} tokens in {}",
            size.tier, size.tokens, size.budget_tokens?, size.path
        ))
    }));
    let violations = report.violations.iter().map(|problem| ("violation", problem));
    for (grade, problem) in
        violations.chain(report.warnings.iter().take(limit).map(|it| ("warning", it)))
    {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = problem.path.as_ref().map(|path| format!("{path}{line}: ")).unwrap_or_default();
        lines.push(String::new());
        lines.push(format!("{grade} ({}): {place}{}", problem.code, problem.message));
        lines.push(format!("  fix: {}", problem.fix));
    }
    let mut text = join_lines(&lines);
    if !report.suggestions.is_empty() {
        let rows = report.suggestions.iter().take(limit);
        let rows = rows.map(|it| [it.tokens_saved.to_string(), it.command.clone()]);
        text += &format!(
            "\n{}\n",
            table(["Tokens saved", "Worth moving down, unless every turn needs it"], rows)
        );
    }
    format!(
        "{text}\n{}: {}, {}, {}.",
        if report.ok { "Passed" } else { "Failed" },
        count(report.violations.len(), "violation"),
        count(report.warnings.len(), "warning"),
        count(report.suggestions.len(), "suggestion"),
    )
}
