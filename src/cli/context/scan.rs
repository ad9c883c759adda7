//! `credence scan`

use std::path::PathBuf;

use serde::Serialize;

use super::{Outcome, Session, baseline, parse_budget, render};
use crate::{
    Error, Result,
    cli::output::{count, print_json, warn},
    context::{Report, ScanOptions, Selection},
    text::tokens,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Exit 1 on any violation, and take approvals from verified events only
    #[arg(long)]
    strict: bool,
    /// Report only what these providers load, such as claude
    #[arg(long = "provider", value_name = "P", value_delimiter = ',')]
    providers: Vec<String>,
    /// Hold start-up context to this budget instead of the signed one
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    budget_tokens: Option<u64>,
    /// Show this many rows of each list; JSON and SARIF show all
    #[arg(long, value_name = "N", default_value_t = render::DEFAULT_LIMIT)]
    limit: usize,
    /// Take approvals from this export instead of the store
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "write_baseline"])]
    from: Option<PathBuf>,
    /// Require the ledger to hold the head in this checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Compare deployed files with the AIWG installation in DIR
    #[arg(long, value_name = "DIR")]
    package_root: Option<PathBuf>,
    /// Also read your user-level files and auto-memory
    #[arg(long)]
    user: bool,
    /// Print SARIF 2.1.0
    #[arg(long)]
    sarif: bool,
    /// Sign the labels that have changed into the ledger
    #[arg(long)]
    record: bool,
    /// Run `baseline approve` first
    #[arg(long, conflicts_with = "providers")]
    write_baseline: bool,
    /// With --write-baseline: you have read every file
    #[arg(long, requires = "write_baseline")]
    confirm_reviewed: bool,
}

#[derive(Serialize)]
struct Scanned {
    strict: bool,
    #[serde(flatten)]
    report: Report,
    /// How many labels `--record` signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded: Option<usize>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let Arguments { strict, limit, package_root, .. } = arguments;
    let pins = session.pins(arguments.checkpoint.as_deref(), None)?;
    session.service_with(pins, arguments.from)?;
    if arguments.write_baseline {
        baseline::require_confirmed(arguments.confirm_reviewed)?;
        let selection = Selection { package_root: package_root.clone(), ..Selection::default() };
        let approval = session.reviewer()?.approve_baseline(&selection)?;
        if !approval.pending.is_empty() {
            warn(&baseline::describe_pending(&approval));
        }
    }
    let home = arguments.user.then(home).transpose()?;
    let options = ScanOptions {
        providers: arguments.providers,
        budget_tokens: arguments.budget_tokens,
        package_root,
        home,
    };
    let (report, survey) = session.auditor()?.scan_with_survey(&options, strict)?;
    let record = || session.agent()?.record_labels(&survey);
    let scanned = Scanned { strict, report, recorded: arguments.record.then(record).transpose()? };
    if arguments.sarif {
        print_json(&scanned.report.to_sarif())?;
    } else {
        session.print(&scanned, |scanned| describe(scanned, limit))?;
    }
    Ok(Outcome::passed(!strict || scanned.report.passed()))
}

fn home() -> Result<PathBuf> {
    std::env::home_dir()
        .ok_or_else(|| Error::unavailable("no-home", "there is no home folder", "set HOME"))
}

fn describe(Scanned { strict, report, recorded }: &Scanned, limit: usize) -> String {
    let mut text = render::report(report, limit);
    if let Some(labels) = recorded {
        text += &format!("\nRecorded {}.", count(*labels, "changed label"));
    }
    if !strict && !report.passed() {
        text += "\nThis scan is advisory. With --strict it would exit 1.";
    }
    text
}
