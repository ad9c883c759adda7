//! `credence checkpoint`

use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

pub(super) fn run(Arguments {}: Arguments, session: &Session) -> Result<Outcome> {
    let (head, note) = session.any_signer()?.checkpoint()?;
    let id = session.service()?.ledger_id()?;
    session.print(
        &json!({"ledger_id": id, "size": head.size, "root": head.root, "checkpoint": note}),
        |_| note.clone(),
    )
}
