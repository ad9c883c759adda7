//! `credence promote`

use serde_json::json;

use super::{as_strs, describe_state};
use crate::{
    Result,
    cli::{Outcome, Session},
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
    let beliefs = session.reviewer()?.promote(&as_strs(&arguments.ids), &arguments.reason)?;
    session.print(&json!({"beliefs": beliefs}), |_| {
        beliefs.iter().map(describe_state).collect::<Vec<_>>().join("\n")
    })
}
