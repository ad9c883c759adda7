//! `credence quarantine` and `credence clear`

use serde_json::json;

use super::as_strs;
use crate::{
    Containment, Result,
    cli::{Outcome, Session},
    service::Reviewer,
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A belief's id, a path, PATH@DIGEST for another version of a file, a URL, a site, or a cited label
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// Why
    #[arg(long)]
    reason: String,
}

type Operation = fn(&Reviewer, &[&str], &str) -> Result<Vec<Containment>>;

pub(super) fn run(
    arguments: Arguments,
    session: &Session,
    operation: Operation,
) -> Result<Outcome> {
    let reviewer = session.reviewer()?;
    let from_root = |typed: String| {
        Ok(session.service()?.typed_file(&typed)?.map_or(typed, |path| format!("./{path}")))
    };
    let typed: Vec<_> = arguments.targets.into_iter().map(from_root).collect::<Result<_>>()?;
    let targets = operation(&reviewer, &as_strs(&typed), &arguments.reason)?;
    let describe = |it: &Containment| {
        it.clearance
            .as_ref()
            .map_or_else(|| format!("Quarantined {}.", it.target), |tally| tally.describe())
    };
    session.print(&json!({"targets": targets}), |_| {
        targets.iter().map(|it| printable(&describe(it))).collect::<Vec<_>>().join("\n")
    })
}
