//! `credence quarantine` and `credence clear`

use serde_json::json;

use super::as_strs;
use crate::{
    Containment, Ledger, Result, Signer,
    cli::{Outcome, Session},
    project::relative_path,
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A belief's id, a path, or PATH@DIGEST for another version of a file
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// Why
    #[arg(long)]
    reason: String,
}

type Operation = fn(&mut Ledger, &Signer, &[&str], &str) -> Result<Vec<Containment>>;

pub(super) fn run(
    arguments: Arguments,
    session: &Session,
    operation: Operation,
) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_reviewer()?;
    let from_root = |typed: String| {
        let as_belief = ledger.read(|view| view.find_belief(&typed));
        let is_no_id = as_belief.is_err_and(|error| error.code() == "unknown-id");
        let path = relative_path(ledger.root(), typed.as_ref()).filter(|_| is_no_id);
        path.map_or(typed, |path| format!("./{path}"))
    };
    let typed: Vec<_> = arguments.targets.into_iter().map(from_root).collect();
    let targets = operation(&mut ledger, &signer, &as_strs(&typed), &arguments.reason)?;
    let describe = |it: &Containment| {
        it.clearance
            .as_ref()
            .map_or_else(|| format!("Quarantined {}.", it.target), |tally| tally.describe())
    };
    session.print(&json!({"targets": targets}), |_| {
        targets.iter().map(|it| printable(&describe(it))).collect::<Vec<_>>().join("\n")
    })
}
