//! `credence status`

use serde::Serialize;

use crate::{
    LedgerStatus, RemoteStatus, Result, Tally,
    cli::{Outcome, Session, output::warn, teams},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    ledger: LedgerStatus,
    #[serde(flatten)]
    team: RemoteStatus,
}

pub(super) fn run(Arguments {}: Arguments, session: &Session) -> Result<Outcome> {
    let mut ledger = session.local_ledger()?;
    // This is the command that people reach for when the database is down.
    if let Err(error) = ledger.attach_write_through().and_then(|()| ledger.catch_up()) {
        warn(&format!("{error}; this is what was last known"));
    }
    ledger.set_upstream(None);
    let status = Status { ledger: ledger.status()?, team: ledger.remote_status()? };
    let has_proposals = !ledger.proposed_policies()?.is_empty();
    drop(ledger);
    let next = if has_proposals {
        "\nRead the proposed policy with `credence policy proposals`."
    } else {
        ""
    };
    session.print(&status, |status| describe(status) + next)
}

fn describe(Status { ledger: status, team }: &Status) -> String {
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
        teams::describe_status(team),
    ];
    lines.extend(status.waiting_for_votes.iter().map(Tally::describe));
    lines.extend(
        (status.violations > 0)
            .then(|| format!("Violations: {}. Run `credence verify`.", status.violations)),
    );
    lines.join("\n")
}
