//! `credence context find`

use std::num::NonZeroUsize;

use super::{ApprovalSource, Outcome, ReceiptSession, Session, count};
use crate::{
    Result,
    service::Found,
    text::{printable, signals},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The task, in plain words
    #[arg(required = true)]
    query: Vec<String>,
    /// Show at most N assets
    #[arg(long, value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
    #[command(flatten)]
    approvals: ApprovalSource,
    #[command(flatten)]
    receipt: ReceiptSession,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    signals::preload();
    let agent = arguments.approvals.agent(session, &arguments.receipt)?;
    session.print(&agent.find_context(&arguments.query.join(" "), arguments.limit.get())?, describe)
}

fn describe(found: &Found) -> String {
    let mut lines = Vec::new();
    for result in &found.results {
        let entry = &result.entry;
        lines.push(format!("{}  ({})", result.id, result.path));
        lines.extend(entry.purpose.iter().map(|text| format!("  {text}")));
        let when = entry.when_to_use.iter().filter(|when| entry.purpose.as_ref() != Some(when));
        lines.extend(when.map(|text| format!("  When: {text}")));
        lines.extend(entry.when_not_to_use.iter().map(|text| format!("  Not: {text}")));
    }
    lines.push(match found.results.first() {
        Some(best) => format!("Load one with `credence context load {}`.", best.id),
        None => "No approved asset matches.".to_owned(),
    });
    let is_news = found.results.is_empty() || found.ranked.missing_vectors > 0;
    lines.extend(found.ranked.ranking_notice.clone().filter(|_| is_news));
    if found.withheld > 0 {
        let assets = count(found.withheld, "asset");
        lines.push(format!(
            "Not searched: {assets} that may not be served. `credence scan` says why."
        ));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
