//! `credence sweep`

use crate::{
    Result, Role, Sweep,
    cli::{
        Outcome, Session,
        output::{table, warn},
    },
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Say what would move, with no key and without writing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let sweep = if arguments.dry_run {
        session.investigator()?.plan_sweep()?
    } else {
        super::with_role(session, Role::System)?.sweep()?
    };
    sweep.unread.values().for_each(|cause| warn(&format!("not checked: {cause}")));
    session.print(&sweep, |sweep| describe(sweep, arguments.dry_run))
}

fn describe(sweep: &Sweep, dry_run: bool) -> String {
    let moved = if dry_run { "would move" } else { "moved" };
    let summary = format!("Beliefs checked: {}; {moved}: {}.", sweep.checked, sweep.changed.len());
    if sweep.changed.is_empty() {
        return summary;
    }
    let rows =
        sweep.changed.iter().map(|it| [it.belief_id.short(), it.to.to_string(), it.reason.clone()]);
    format!("{}\n\n{summary}", table(["BELIEF", "TO", "WHY"], rows))
}
