//! A scan's report for people.

use crate::{
    cli::output::{count, grouped, table},
    context::{Cost, Finding, Record, Report, Review},
    text::{printable, serialized_word},
};

pub(in crate::cli) const DEFAULT_LIMIT: usize = 20;
const BAR_WIDTH: u64 = 24;
/// Enough of a digest to tell versions apart by eye.
const DIGEST_DIGITS: usize = 12;

/// Lists of files and findings are each cut at `limit`.
pub(in crate::cli) fn report(report: &Report, limit: usize) -> String {
    let tables = if report.records.is_empty() {
        vec!["No context files found.".to_owned()]
    } else {
        vec![files(&report.records, limit), contributions(report), budget(report)]
    };
    let findings = [
        accepted(&report.records, limit),
        findings("warning", &report.warnings, limit),
        findings("violation", &report.violations, limit),
    ];
    let outcome = format!("{}: {}", serialized_word(report.status), report.summary());
    sections(tables.into_iter().chain(findings).chain([outcome]))
}

/// What approved files run or load beyond their approval. Of other files, a warning says it.
fn accepted(records: &[Record], limit: usize) -> String {
    let approved =
        records.iter().filter(|it| matches!(it.review, Review::Approved | Review::Outdated));
    let lines: Vec<_> = approved
        .flat_map(|record| {
            record
                .not_covered
                .iter()
                .map(|phrase| printable(&format!("  {}: {phrase}", record.path)))
        })
        .collect();
    let heading =
        (!lines.is_empty()).then(|| "Accepted, but not covered by the approval:".to_owned());
    let rest = left_out(lines.len(), limit, "line");
    heading
        .into_iter()
        .chain(lines.into_iter().take(limit))
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Those that are not empty, with a blank line between them.
pub(super) fn sections(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Each finding on a line, then its fix, unless the next has the same one.
pub(super) fn findings(severity: &str, findings: &[Finding], limit: usize) -> String {
    let shown = &findings[..findings.len().min(limit)];
    let mut lines = Vec::new();
    for (index, finding) in shown.iter().enumerate() {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = finding.path.as_ref().map(|path| format!(" {path}{line}")).unwrap_or_default();
        lines
            .push(printable(&format!("{severity} [{}]{place}: {}", finding.code, finding.message)));
        if shown.get(index + 1).is_none_or(|next| next.fix != finding.fix) {
            lines.push(printable(&format!("  fix: {}", finding.fix)));
        }
    }
    lines.extend(left_out(findings.len(), limit, severity));
    lines.join("\n")
}

pub(super) fn short(digest: Option<ledger_format::Hash>) -> String {
    digest.map_or_else(|| "-".to_owned(), |digest| format!("{digest:.DIGEST_DIGITS$}"))
}

/// The worst labels first, and then the costliest.
fn files(records: &[Record], limit: usize) -> String {
    let mut sorted: Vec<&Record> = records.iter().collect();
    sorted.sort_by_key(|record| {
        (
            record.trust.min(ledger_format::Label::Generated),
            std::cmp::Reverse((record.startup_tokens, record.tokens)),
        )
    });
    let rows = sorted.iter().take(limit).map(|record| {
        let (trust, review) = (record.state.to_owned(), serialized_word(record.review));
        [
            trust,
            review,
            grouped(record.startup_tokens),
            grouped(record.tokens),
            short(record.digest),
            record.path.clone(),
        ]
    });
    let listing = (limit > 0)
        .then(|| table(["TRUST", "REVIEW", "START-UP", "TOKENS", "DIGEST", "PATH"], rows));
    listing.into_iter().chain(left_out(records.len(), limit, "file")).collect::<Vec<_>>().join("\n")
}

fn contributions(report: &Report) -> String {
    let whole = report.totals.cost.startup_tokens;
    let rows = report
        .categories
        .iter()
        .map(|(category, cost)| row(category.as_str(), cost, bar(cost.startup_tokens, whole)));
    let heading = format!("SHARE OF START-UP ({})", report.totals.provider.unwrap_or_default());
    table(["CONTRIBUTION", "FILES", "START-UP", "ON DEMAND", &heading], rows)
}

fn budget(report: &Report) -> String {
    let budget = report.totals.budget_tokens;
    let rows = report.providers.iter().map(|(id, cost)| {
        let percent = cost.startup_tokens as f64 * 100.0 / budget.max(1) as f64;
        row(id, cost, format!("{} {percent:.1}%", bar(cost.startup_tokens, budget)))
    });
    table(
        [
            "PROVIDER",
            "FILES",
            "START-UP",
            "ON DEMAND",
            &format!("BUDGET ({} tokens)", grouped(budget)),
        ],
        rows,
    )
}

fn row(name: &str, cost: &Cost, chart: String) -> [String; 5] {
    [
        name.to_owned(),
        grouped(cost.files),
        grouped(cost.startup_tokens),
        grouped(cost.on_demand_tokens),
        chart,
    ]
}

fn left_out(total: usize, limit: usize, noun: &str) -> Option<String> {
    (total > limit).then(|| {
        format!(
            "... and {} (raise --limit, or use --json)",
            count(total - limit, &format!("more {noun}"))
        )
    })
}

/// Anything above nothing fills at least one cell.
fn bar(part: u64, whole: u64) -> String {
    let filled = part.saturating_mul(BAR_WIDTH).div_ceil(whole.max(1)).min(BAR_WIDTH);
    "█".repeat(filled as usize) + &"░".repeat((BAR_WIDTH - filled) as usize)
}
