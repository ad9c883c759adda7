//! `credence status`

use serde::Serialize;

use crate::{
    LedgerStatus, RemoteStatus, Result, Tally,
    cli::{Outcome, Session, teams},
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
    let auditor = session.auditor()?;
    let (ledger, team) = auditor.status()?;
    let has_proposals = !ledger.waiting_for_votes.is_empty()
        && auditor.proposed_policies().is_ok_and(|proposals| !proposals.is_empty());
    let status = Status { ledger, team };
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
        format!("Format   {}, rules {}", status.format, status.rules),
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
    lines.splice(1..1, status.repo.iter().map(|name| format!("Repo     {name}")));
    lines.extend(status.waiting_for_votes.iter().map(Tally::describe));
    lines.extend(
        (status.violations > 0)
            .then(|| format!("Violations: {}. Run `credence verify`.", status.violations)),
    );
    lines.join("\n")
}
