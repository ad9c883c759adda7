//! `credence remember`

use super::{claim_fields::ClaimFields, describe_state};
use crate::{
    Remembered, Result,
    cli::{Outcome, Session, teams::AllRepos},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    fields: ClaimFields,
    /// What it rests on. QUALITY is direct_observation, tool_result, human_assertion, model_inference,
    /// external_document or synthetic_probe; SOURCE is PATH[#L3-L9], a URL, belief/ID or a label
    #[arg(long, value_name = "QUALITY:SOURCE", required = true, num_args = 1..)]
    evidence: Vec<String>,
    #[command(flatten)]
    all_repos: AllRepos,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    arguments.all_repos.apply_to(session);
    let claim = arguments.fields.into_claim(&arguments.evidence)?;
    session.print(&session.agent()?.remember(&claim)?, describe)
}

pub(super) fn describe(remembered: &Remembered) -> String {
    let mut lines =
        Vec::from_iter(remembered.existing.then(|| "The ledger already holds this.".to_owned()));
    lines.push(describe_state(&remembered.state));
    if !remembered.signals.is_empty() {
        lines.push(format!(
            "It was quarantined, pending review, for: {}.",
            remembered.signals.join(", ")
        ));
    }
    if remembered.signals.iter().any(|signal| crate::text::credentials::is_signal(signal)) {
        let id = remembered.state.belief_id.short();
        lines.push(format!("It seems to hold a credential, so its text stays on this machine. If that is a real one, replace it and run `credence erase {id}`."));
    }
    lines.extend(
        remembered.similar.iter().map(|it| {
            format!("It is much like belief {}: {:?}", it.belief_id.short(), it.statement)
        }),
    );
    if remembered.review_pending {
        let id = remembered.state.belief_id.short();
        lines.push(format!("Review is pending: it is not served as fact until a person approves {id} in `credence review`."));
    }
    lines.join("\n")
}
