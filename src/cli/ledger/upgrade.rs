//! `credence upgrade`

use crate::{
    Result, Tally, Upgraded,
    cli::{Outcome, Session},
    text::printable,
};

const OLDER_RELEASES: &str = "Releases that know only format 1 stop reading this ledger at the first vote, \
                              and it cannot be taken back. Update every machine and CI job.";

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Say what would change, and sign nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let plan = session.auditor()?.plan_upgrade()?;
    if arguments.dry_run || plan.changes.is_empty() {
        return session.print(&plan, describe);
    }
    session.print(&session.reviewer()?.upgrade()?, describe)
}

fn describe(Upgraded { format, rules, changes, tally, .. }: &Upgraded) -> String {
    if changes.is_empty() {
        return format!("The ledger is up to date, in format {format} with rules {rules}.");
    }
    let changes: String = changes.iter().map(|it| format!("- {}\n", printable(it))).collect();
    let next = match tally {
        Some(tally @ Tally { effective: true, .. }) => tally.describe(),
        Some(tally) => format!("{} Another owner runs `credence upgrade`.", tally.describe()),
        None => "To vote for it, an owner runs `credence upgrade`.".to_owned(),
    };
    format!(
        "The upgrade moves no belief, approval or label. From then on:\n{changes}\n{OLDER_RELEASES}\n\n{next}"
    )
}
