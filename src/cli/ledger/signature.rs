//! `credence signature`

use std::path::PathBuf;

use ledger_format::signature::NAMESPACE;
use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session},
    store::durable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The event's position, from 0
    position: u64,
    /// Where to write `event`, `event.sig` and `allowed_signers`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn run(Arguments { position, folder }: Arguments, session: &Session) -> Result<Outcome> {
    let detached = session.investigator()?.signature(position)?;
    durable::make_folder(&folder)?;
    durable::write_file(&folder.join("event"), &detached.event)?;
    durable::write_file(&folder.join("event.sig"), detached.signature.as_bytes())?;
    durable::write_file(&folder.join("allowed_signers"), detached.allowed_signers.as_bytes())?;
    let command = format!(
        "ssh-keygen -Y verify -f allowed_signers -I {} -n {NAMESPACE} -s event.sig < event",
        detached.identity
    );
    let written = json!({"position": position, "identity": detached.identity, "namespace": NAMESPACE, "command": command});
    session.print(&written, |_| format!("Check it from {}:\n  {command}", folder.display()))
}
