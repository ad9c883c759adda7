//! `credence checkpoint`

use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

pub(super) fn run(Arguments {}: Arguments, session: &Session) -> Result<Outcome> {
    let (ledger, signer) = if session.reviewer_key_path().is_ok() {
        session.as_reviewer()
    } else {
        session.as_agent()
    }?;
    let (note, head) = (ledger.checkpoint(&signer)?, ledger.head());
    session.print(&json!({"ledger_id": ledger.id(), "size": head.size, "root": head.root, "checkpoint": note}), |_| note.clone())
}
