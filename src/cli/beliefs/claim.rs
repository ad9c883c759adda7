//! `credence claim`

use serde_json::json;

use super::claim_fields::ClaimFields;
use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    fields: ClaimFields,
    /// What it rests on, as for `remember`
    #[arg(long, value_name = "QUALITY:SOURCE", num_args = 1..)]
    evidence: Vec<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let claim = arguments.fields.into_claim(&arguments.evidence)?;
    let id = session.agent()?.claim(&claim)?;
    session.print(&json!({"claim_id": id}), |_| {
        format!("Claim {0} is recorded. `credence adopt {0}` makes it a belief.", id.short())
    })
}
