//! `credence promote`

use serde_json::json;

use super::{as_strs, describe_state};
use crate::{
    Result, Security,
    cli::{Outcome, Session, output::warn},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The beliefs
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_reviewer()?;
    let beliefs = ledger.promote(&signer, &as_strs(&arguments.ids), &arguments.reason)?;
    for belief in beliefs.iter().filter(|belief| belief.security != Security::Clean) {
        warn(&format!(
            "belief {} is still {}, so agents are not served it",
            belief.belief_id.short(),
            belief.security
        ));
    }
    session.print(&json!({"beliefs": beliefs}), |_| {
        beliefs.iter().map(describe_state).collect::<Vec<_>>().join("\n")
    })
}
