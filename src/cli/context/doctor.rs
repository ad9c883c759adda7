//! `credence doctor`

use super::{Outcome, Session, parse_budget};
use crate::{
    Result,
    context::{ScanOptions, Status},
    service::{Check, Health},
    text::{printable, serialized_word, tokens},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Exit 1 if a strict scan would
    #[arg(long)]
    strict_context: bool,
    /// Hold start-up context to this budget instead of the signed one
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    context_budget_tokens: Option<u64>,
    /// Check only the context that these providers load
    #[arg(long = "provider", value_name = "P", value_delimiter = ',')]
    providers: Vec<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let options = ScanOptions {
        providers: arguments.providers,
        budget_tokens: arguments.context_budget_tokens,
        ..ScanOptions::default()
    };
    let key = session.reviewer_key_path().ok();
    let health = session.service()?.doctor(&options, arguments.strict_context, key.as_deref())?;
    session.print(&health, describe)?;
    Ok(Outcome::passed(health.status != Status::Fail))
}

fn describe(health: &Health) -> String {
    let lines = |check: &Check| {
        let fix = check.fix.as_ref().map(|fix| format!("{:15}fix: {}\n", "", printable(fix)));
        format!(
            "{:6}{:9}{}\n{}",
            serialized_word(check.status),
            check.id,
            printable(&check.message),
            fix.unwrap_or_default()
        )
    };
    health.checks.iter().map(lines).collect()
}
