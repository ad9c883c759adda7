//! `credence checkpoint`

use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session, output::warn},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

pub(super) fn run(Arguments {}: Arguments, session: &Session) -> Result<Outcome> {
    let (ledger, signer) = session.as_anyone()?;
    let (id, head) = (ledger.id(), ledger.head());
    if ledger.remote_status().is_ok_and(|status| {
        status.remote.is_some_and(|it| !it.write_through) && status.unpublished > 0
    }) {
        warn(
            "this head holds unpublished events, and a merge would move them; run `credence sync` before making a checkpoint to pin",
        );
    }
    let note = ledger.into_checkpoint(&signer)?;
    session.print(
        &json!({"ledger_id": id, "size": head.size, "root": head.root, "checkpoint": note}),
        |_| note.clone(),
    )
}
