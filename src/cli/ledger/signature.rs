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
    if let Some(covered) = &detached.covered {
        durable::write_file(&folder.join("covered"), covered)?;
    }
    let command = format!(
        "ssh-keygen -Y verify -f allowed_signers -I {} -n {NAMESPACE} -s event.sig < event",
        detached.identity
    );
    let written = json!({"position": position, "signed_position": detached.signed_position, "identity": detached.identity, "namespace": NAMESPACE, "command": command});
    let cover = detached.covered.as_ref().map_or_else(String::new, |_| {
        format!(
            "Event {position} was signed with others, by the cover at position {}, which is in `event`.\n\
             The cover lists the SHA-256 of the file `covered`.\n",
            detached.signed_position
        )
    });
    session.print(&written, |_| format!("{cover}Check it from {}:\n  {command}", folder.display()))
}
