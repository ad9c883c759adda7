//! `credence replay`

use super::wording;
use crate::{
    At, Result, Snapshot, Standing,
    cli::{
        Outcome, Session,
        output::{count, table},
    },
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A position or time: 17, '2026-12-24 14:05', '2h ago'
    #[arg(long, default_value = "now")]
    at: At,
    /// Only the beliefs that recall served then
    #[arg(long)]
    served: bool,
}

pub(super) fn run(Arguments { at, served }: Arguments, session: &Session) -> Result<Outcome> {
    let mut snapshot = session.investigator()?.replay(at)?;
    snapshot.beliefs.retain(|belief| belief.served || !served);
    session.print(&snapshot, describe)
}

fn describe(Snapshot { moment, beliefs, files, keys, .. }: &Snapshot) -> String {
    let head = format!(
        "At {}: {} ({} served), {}, {} in force.",
        moment.describe(),
        count(beliefs.len(), "belief"),
        beliefs.iter().filter(|belief| belief.served).count(),
        count(files.len(), "file"),
        count(keys.iter().filter(|key| key.revoked_at.is_none()).count(), "key"),
    );
    let row = |belief: &Standing| {
        let statement = wording::statement_cell(belief);
        [belief.state.belief_id.short(), belief.state.axes(), wording::verdict(belief), statement]
    };
    wording::paragraphs([
        (true, head),
        (
            !beliefs.is_empty(),
            table(["BELIEF", "STATE", "RECALL", "STATEMENT"], beliefs.iter().map(row)),
        ),
        (!files.is_empty(), wording::labels(files)),
    ])
}
