//! `credence probe`

use serde_json::json;

use crate::{
    Result, Role,
    cli::{Outcome, Session},
    review::probe::{ProbeResult, Probed},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The beliefs to check
    #[arg(value_name = "ID", required_unless_present = "all")]
    beliefs: Vec<String>,
    /// Check every belief that the policy binds a command to
    #[arg(long, conflicts_with = "beliefs")]
    all: bool,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let probed = super::with_role(session, Role::Probe)?.probe(&arguments.beliefs)?;
    let ok = probed.iter().all(|it| it.result == ProbeResult::Passed && it.held_back.is_none());
    session.print(&json!({"ok": ok, "probes": probed}), |_| match probed.is_empty() {
        true => "The policy binds no command to any belief.".to_owned(),
        false => probed.iter().flat_map(describe).collect::<Vec<_>>().join("\n"),
    })?;
    Ok(Outcome::passed(ok))
}

fn describe(probed: &Probed) -> Vec<String> {
    let (id, axes) = (probed.state.belief_id.short(), probed.state.axes());
    let mut lines = vec![format!("{id} {}: it is {axes}", probed.result.as_str())];
    for run in &probed.runs {
        lines.push(format!("  {}: {}", run.command.join(" "), run.ending));
        lines.extend(run.complaint.iter().map(|complaint| format!("    {complaint}")));
    }
    lines.extend(probed.held_back.iter().map(|cause| format!("  not raised: {cause}")));
    lines.iter().map(|line| printable(line)).collect()
}
