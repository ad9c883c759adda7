//! Merkle proofs against checkpoints, and their check with no ledger at hand.

use std::path::Path;

use ledger_format::{
    Body, Checkpoint, EventId, Hash, Head, Kind, PublicKey, Record, Sensitivity, SignedCheckpoint,
    Verified, merkle,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Lens, Named};
use crate::{Error, Ledger, Pins, Result, ledger::View, text, time};

/// One event's line, with room for the spaces of pretty JSON.
const MAX_PROOF_BYTES: u64 = 32 << 20;

/// A proof, with all that checking it needs. As JSON it is a proof file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Proof(Statement);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Statement {
    Inclusion {
        checkpoint: String,
        position: u64,
        event: Value,
        /// The event that signs for a covered one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cover: Option<Value>,
        hashes: Vec<String>,
    },
    Consistency {
        old_checkpoint: String,
        checkpoint: String,
        hashes: Vec<String>,
    },
}

/// What a proof showed.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Proven {
    /// The ledger.
    pub ledger_id: Hash,
    /// The number of events under the checkpoint.
    pub size: u64,
    /// Their root.
    pub root: Hash,
    /// For consistency: the size of the older log, which the newer one begins with.
    pub old_size: Option<u64>,
    /// For inclusion: the event.
    pub event: Option<ProvenEvent>,
    /// What the proof does not show.
    pub caveats: Vec<String>,
}

/// An event that is in the log, and whose signature holds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ProvenEvent {
    /// Its place in the log.
    pub position: u64,
    /// Its id.
    pub event_id: EventId,
    /// None if its body is malformed.
    pub kind: Option<Kind>,
    /// The key that signed it.
    pub key: PublicKey,
    /// When its signer says it signed, in RFC 3339.
    pub time: String,
    /// The pieces of its text that came with the proof.
    pub text: Vec<String>,
}

impl Ledger {
    /// Proves that an event, named by position or id, is in the log of `checkpoint`, a signed note.
    /// The proof holds the event's text only up to the sensitivity `with_text`.
    pub fn prove_inclusion(
        &self,
        event: &str,
        checkpoint: &str,
        with_text: Option<Sensitivity>,
    ) -> Result<Proof> {
        self.inspect(None, |lens| Proof::of_inclusion(lens, event, checkpoint, with_text))
    }

    /// Proves that the log of `checkpoint` begins with the log of `old_checkpoint`.
    pub fn prove_consistency(&self, old_checkpoint: &str, checkpoint: &str) -> Result<Proof> {
        self.read(|view| {
            let (old_size, leaves) =
                (leaves(view, old_checkpoint)?.len() as u64, leaves(view, checkpoint)?);
            let hashes = merkle::prove_consistency(&leaves, old_size).ok_or_else(|| {
                let message = format!(
                    "the old checkpoint has {old_size} events, and the new one {}",
                    leaves.len()
                );
                Error::input("bad-checkpoint", message, "name the older checkpoint first")
            })?;
            Ok(Proof(Statement::Consistency {
                old_checkpoint: old_checkpoint.to_owned(),
                checkpoint: checkpoint.to_owned(),
                hashes: hashes.iter().map(Hash::to_string).collect(),
            }))
        })
    }
}

impl Proof {
    /// Reads a proof file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        text::json::parse(&text::read_text(path, MAX_PROOF_BYTES)?).map_err(|cause| {
            let message = format!("`{}` is not a proof: {cause}", path.display());
            Error::input(
                "bad-proof",
                message,
                "make one with `credence prove inclusion EVENT > FILE`",
            )
        })
    }

    /// Checks the proof against what the caller already trusts: a pinned checkpoint that is one of
    /// the proof's, or `signers`, one of whom must have signed each checkpoint that is not pinned.
    pub fn check(&self, pins: &Pins, signers: &[PublicKey]) -> Result<Proven> {
        let (Statement::Inclusion { checkpoint, hashes, .. }
        | Statement::Consistency { checkpoint, hashes, .. }) = &self.0;
        let note = parse(checkpoint)?;
        let Checkpoint { ledger, head } = note.checkpoint();
        let hashes = hashes
            .iter()
            .map(|hash| hash.parse())
            .collect::<Result<Vec<Hash>, _>>()
            .map_err(failed)?;
        let mut proven = Proven {
            ledger_id: ledger,
            size: head.size,
            root: head.root,
            old_size: None,
            event: None,
            caveats: Vec::new(),
        };
        pins.check_ledger(ledger)?;
        match &self.0 {
            Statement::Inclusion { position, event, cover, .. } => {
                check_trust(&[&note], pins, signers)?;
                proven.event = Some(check_event(head, *position, event, cover.as_ref(), &hashes)?);
                proven.caveats.push(
                    "whether the rules gave the event effect; `credence verify` judges that".into(),
                );
            }
            Statement::Consistency { old_checkpoint, .. } => {
                let old_note = parse(old_checkpoint)?;
                let old = old_note.checkpoint();
                check_trust(&[&old_note, &note], pins, signers)?;
                if old.ledger != ledger || !merkle::check_consistency(old.head, head, &hashes) {
                    return Err(failed("the newer log does not begin with the older one"));
                }
                proven.old_size = Some(old.head.size);
                let unsigned =
                    "who signed the checkpoint that was not pinned; --signer checks that";
                proven.caveats.extend(signers.is_empty().then(|| unsigned.to_owned()));
            }
        }
        Ok(proven)
    }

    pub(crate) fn of_inclusion(
        lens: &Lens,
        event: &str,
        checkpoint: &str,
        with_text: Option<Sensitivity>,
    ) -> Result<Self> {
        let Named { position, mut record, .. } = Named::find(lens.view, event)?;
        let leaves = leaves(lens.view, checkpoint)?;
        let hashes = merkle::prove_inclusion(&leaves, position).ok_or_else(|| {
            let message =
                format!("position {position} is past the checkpoint's {} events", leaves.len());
            Error::input("bad-position", message, "use a newer checkpoint")
        })?;
        let ceiling = with_text.min(lens.ceiling(&record));
        record.detach(|piece| Some(piece.sensitivity) > ceiling);
        Ok(Self(Statement::Inclusion {
            checkpoint: checkpoint.to_owned(),
            position,
            event: as_json(&record),
            cover: lens.view.cover_of(position).map(|(_, mut cover)| {
                cover.detach(|_| true);
                as_json(&cover)
            }),
            hashes: hashes.iter().map(Hash::to_string).collect(),
        }))
    }
}

fn as_json(record: &Record) -> Value {
    serde_json::from_slice(&record.to_line()).unwrap_or_default()
}

/// The leaves under a checkpoint, which must be one of this log.
fn leaves(view: &View, note: &str) -> Result<Vec<Hash>> {
    let Checkpoint { ledger, head } = parse(note)?.checkpoint();
    let leaves: Vec<_> = view.records(0..head.size).map(|(_, record)| record.leaf()).collect();
    let mut tree = merkle::Frontier::default();
    tree.extend(leaves.iter().copied());
    let message = if ledger != view.ledger_id {
        format!("the checkpoint is of ledger {ledger}, not of this one")
    } else if tree.size() < head.size {
        format!("the checkpoint has {} events, and this log only {}", head.size, tree.size())
    } else if tree.head() != head {
        format!("this log's first {} events are not those of the checkpoint", head.size)
    } else {
        return Ok(leaves);
    };
    Err(Error::refused("checkpoint", message, "sync, then run `credence verify --checkpoint FILE`"))
}

/// A proof brings its own checkpoints, so on its own it shows nothing.
fn check_trust(notes: &[&SignedCheckpoint], pins: &Pins, signers: &[PublicKey]) -> Result<()> {
    let pinned = pins.checkpoint.as_ref().map(SignedCheckpoint::checkpoint);
    let is_pinned = |note: &&SignedCheckpoint| Some(note.checkpoint()) == pinned;
    let is_signed = |note: &&SignedCheckpoint| note.signer(signers.iter().copied()).is_some();
    if pinned.is_none() && signers.is_empty() {
        let hint = "pass --checkpoint FILE with a checkpoint that you kept, or --signer KEY.pub";
        return Err(Error::input(
            "usage",
            "there is nothing trusted to check the proof against",
            hint,
        ));
    }
    if pinned.is_some() && !notes.iter().any(is_pinned) {
        return Err(failed("it is against another checkpoint than the pinned one"));
    }
    if !signers.is_empty() && !notes.iter().all(|note| is_pinned(note) || is_signed(note)) {
        return Err(failed("none of the keys given signed its checkpoint"));
    }
    Ok(())
}

fn check_event(
    head: Head,
    position: u64,
    line: &Value,
    cover: Option<&Value>,
    hashes: &[Hash],
) -> Result<ProvenEvent> {
    let read = |line: &Value| Record::from_line(line.to_string().as_bytes());
    let record = read(line).and_then(|record| match cover {
        Some(cover) => Verified::check_covered(record, &Verified::check(read(cover)?)?),
        None => Verified::check(record),
    });
    let record = record.map_err(failed)?;
    if !merkle::check_inclusion(head, position, record.leaf(), hashes) {
        return Err(failed(format!("the event is not at position {position} of that log")));
    }
    Ok(ProvenEvent {
        position,
        event_id: record.envelope().id,
        kind: record.body().map(Body::kind),
        key: record.envelope().signer,
        time: time::format(record.envelope().time),
        text: record.content().iter().flatten().map(|piece| piece.text.clone()).collect(),
    })
}

fn parse(note: &str) -> Result<SignedCheckpoint> {
    note.parse().map_err(|cause| {
        let message = format!("that is not a checkpoint: {cause}");
        Error::input("bad-checkpoint", message, "make one with `credence checkpoint > FILE`")
    })
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::refused(
        "proof",
        format!("the proof fails: {cause}"),
        "do not rely on it; ask for a new proof against your checkpoint",
    )
}
