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
    /// Sign just what `show` printed with this plan, later evidence included; one for each belief
    #[arg(long = "plan", value_name = "ID", value_delimiter = ',')]
    plans: Vec<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (ids, plans) = (as_strs(&arguments.ids), as_strs(&arguments.plans));
    let beliefs = session.reviewer()?.promote_as_shown(&ids, &plans, &arguments.reason)?;
    session.print(&json!({"beliefs": beliefs}), |_| {
        beliefs.iter().map(describe_state).collect::<Vec<_>>().join("\n")
    })
}
