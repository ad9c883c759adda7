//! `credence sweep`

use crate::{
    Result, Role, Sweep,
    cli::{
        Outcome, Session,
        output::{table, warn},
    },
    text::{printable, printable_lines},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Say what would move, with no key and without writing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let has_system_key = || {
        let key = session.reviewer_key_path().and_then(crate::read_public_key);
        key.and_then(|key| session.service()?.require_role(&key, Role::System)).is_ok()
    };
    let sweep = if !arguments.dry_run && (session.key.is_some() || has_system_key()) {
        session.reviewer()?.sweep()?
    } else {
        session.investigator()?.plan_sweep()?
    };
    sweep.unread.values().for_each(|cause| warn(&format!("not checked: {cause}")));
    session.print(&sweep, describe)
}

fn describe(sweep: &Sweep) -> String {
    let renamed = sweep.renamed.iter().map(|(from, to)| format!("`{from}` is now `{to}`."));
    let mut parts: Vec<_> = renamed.map(|line| printable(&line).to_string()).collect();
    if !sweep.changed.is_empty() {
        let row =
            |it: &crate::Overtaken| [it.belief_id.short(), it.to.to_string(), it.reason.clone()];
        parts.push(table(["BELIEF", "TO", "WHY"], sweep.changed.iter().map(row)));
    }
    for change in sweep.changed.iter().flat_map(|it| &it.sources) {
        let (id, path) = (change.belief_id.short(), printable(&change.path));
        let diff = change.diff.as_deref().map(|diff| printable_lines(diff.trim_end()));
        parts.extend(diff.map(|diff| format!("{id} cites `{path}`:\n{diff}")));
    }
    let moved = if sweep.recorded { "moved" } else { "overtaken" };
    parts.push(format!("Beliefs checked: {}; {moved}: {}.", sweep.checked, sweep.changed.len()));
    if !sweep.recorded && !sweep.changed.is_empty() {
        parts.push(
            "Nothing was written. Agents are told of changed files as they recall, and `credence review` asks whether each belief still holds."
                .to_owned(),
        );
    }
    parts.join("\n\n")
}
