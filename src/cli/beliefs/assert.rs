//! `credence assert`

use super::{claim_fields::ClaimFields, describe_state};
use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    fields: ClaimFields,
    /// What it rests on besides your word, as for `remember`
    #[arg(long, value_name = "QUALITY:SOURCE", num_args = 1..)]
    evidence: Vec<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let claim = arguments.fields.into_claim(&arguments.evidence)?;
    session.print(&session.reviewer()?.assert(&claim)?, describe_state)
}
