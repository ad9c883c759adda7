//! `credence prove`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::wording;
use crate::{
    Proof, Proven, Result, Sensitivity,
    cli::{Outcome, Session, output::print_json},
    read_public_key,
    text::{printable, read_text},
};

const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Print a proof that an event is in the log of a checkpoint
    Inclusion {
        /// The event's position or id
        event: String,
        /// The checkpoint [default: one signed now]
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        /// Include the event's text up to this sensitivity [default: none of it]
        #[arg(long, value_name = "SENSITIVITY")]
        up_to: Option<Sensitivity>,
    },
    /// Print a proof that the log has only grown since an older checkpoint
    Consistency {
        /// The older checkpoint
        old: PathBuf,
        /// The newer one [default: one signed now]
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
    },
    /// Check a proof; this needs no ledger
    Check {
        /// The proof
        file: PathBuf,
        /// A checkpoint that you trust, which must be one of the proof's
        #[arg(long, value_name = "FILE", required_unless_present = "signer")]
        checkpoint: Option<PathBuf>,
        /// A key that you trust to sign checkpoints
        #[arg(long, value_name = "KEY.pub")]
        signer: Vec<PathBuf>,
    },
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    #[serde(flatten)]
    proven: Proven,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let proof = match command {
        Command::Inclusion { event, checkpoint, up_to } => {
            let note = note(checkpoint.as_deref(), session)?;
            session.investigator()?.prove_inclusion(&event, &note, up_to)?
        }
        Command::Consistency { old, checkpoint } => {
            let (old, new) = (note(Some(&old), session)?, note(checkpoint.as_deref(), session)?);
            session.auditor()?.prove_consistency(&old, &new)?
        }
        Command::Check { file, checkpoint, signer } => {
            let signers = signer.iter().map(read_public_key).collect::<Result<Vec<_>>>()?;
            let proven =
                Proof::read(file)?.check(&session.pins(checkpoint.as_deref(), None)?, &signers)?;
            return session.print(&Report { ok: true, proven }, |report| describe(&report.proven));
        }
    };
    print_json(&proof).map(|()| Outcome::Done)
}

/// The checkpoint in a file, or else the present head, signed as `credence checkpoint` would.
fn note(file: Option<&Path>, session: &Session) -> Result<String> {
    if let Some(file) = file {
        // Pinning it first gives a wrong file the message that it gets everywhere else.
        return session.pins(Some(file), None).and_then(|_| read_text(file, MAX_CHECKPOINT_BYTES));
    }
    session.any_signer()?.checkpoint().map(|(_, note)| note)
}

fn describe(Proven { ledger_id, size, old_size, event, caveats, .. }: &Proven) -> String {
    let log = format!("the {size} events of ledger {ledger_id}");
    let grown = old_size
        .iter()
        .map(|old| format!("OK: {log} begin with the {old} of the older checkpoint."));
    let included = event.iter().flat_map(|event| {
        let kind = event.kind.map_or("malformed", |kind| kind.as_str());
        let head = [
            format!(
                "OK: the {kind} event {} is at position {} of {log}.",
                event.event_id, event.position
            ),
            format!("Signed by {} at {}.", event.key, wording::local(&event.time)),
        ];
        head.into_iter().chain(event.text.iter().map(|text| format!("Text: {}", printable(text))))
    });
    let caveats = caveats.iter().map(|caveat| format!("Not shown: {caveat}."));
    grown.chain(included).chain(caveats).collect::<Vec<_>>().join("\n")
}
