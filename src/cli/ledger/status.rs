//! `credence status`

use crate::{
    LedgerStatus, Result, Tally,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

pub(super) fn run(Arguments {}: Arguments, session: &Session) -> Result<Outcome> {
    let status = session.ledger()?.status()?;
    session.print(&status, describe)
}

fn describe(status: &LedgerStatus) -> String {
    let LedgerStatus { beliefs, supported, review_pending, quarantined, .. } = status;
    let mut lines = vec![
        format!("Ledger   {}", status.ledger_id),
        format!("Events   {}", status.events),
        format!("Keys     {}", status.keys),
        format!(
            "Beliefs  {beliefs}: {supported} supported, {review_pending} awaiting review, {quarantined} quarantined"
        ),
        format!("Reports  {} open", status.reports),
        format!("Files    {} approved", status.approved_files),
        format!("Journal  {}", status.paths.journal.display()),
    ];
    lines.extend(status.waiting_for_votes.iter().map(Tally::describe));
    lines.extend(
        (status.violations > 0)
            .then(|| format!("Violations: {}. Run `credence verify`.", status.violations)),
    );
    lines.join("\n")
}
