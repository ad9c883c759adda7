//! What an audit is held to from outside the log.

use std::path::Path;

use ledger_format::{Hash, NothingEarlier, Sensitivity, SignedCheckpoint};

use super::replay::Replay;
use crate::{Error, Result, rules::Key, text};

const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

/// What the auditor knows from outside the log. A log cannot vouch for its own identity or length.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Pins {
    /// Any other ledger fails.
    pub ledger_id: Option<Hash>,
    /// A log that does not hold this head fails.
    pub checkpoint: Option<SignedCheckpoint>,
    /// Text up to this sensitivity must be there, unless it was erased.
    pub up_to: Option<Sensitivity>,
}

impl Pins {
    /// Pins the checkpoint in a file.
    pub fn read_checkpoint(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let note = text::read_text(path, MAX_CHECKPOINT_BYTES)?.parse().map_err(|cause| {
            let message = format!("`{}` is not a checkpoint: {cause}", path.display());
            Error::input("bad-checkpoint", message, "make one with `credence checkpoint > FILE`")
        })?;
        self.checkpoint = Some(note);
        Ok(())
    }

    /// Refuses any ledger but the pinned one.
    pub(crate) fn check_ledger(&self, id: Hash) -> Result<()> {
        let mut pinned = self
            .ledger_id
            .into_iter()
            .chain(self.checkpoint.as_ref().map(|note| note.checkpoint().ledger));
        pinned.find(|pinned| *pinned != id).map_or(Ok(()), |pinned| {
            let hint = "check where this ledger came from; change the pin only if the team has moved to a new one";
            Err(Error::refused("ledger-id", format!("this is ledger {id}, not the pinned {pinned}"), hint))
        })
    }

    /// What these pins cannot rule out.
    pub(super) fn caveats(&self, content_withheld: u64) -> Vec<String> {
        let cut_tail = match &self.checkpoint {
            None => {
                "newer events may have been cut off its end: pin a recent head with --checkpoint"
                    .to_owned()
            }
            Some(note) => format!(
                "events after the checkpoint's {} may have been cut off",
                note.checkpoint().head.size
            ),
        };
        let other_ledger = (self.ledger_id.is_none() && self.checkpoint.is_none())
            .then(|| "it may be another ledger altogether, made with other keys: pin the id with --ledger-id".to_owned());
        let stripped = (content_withheld > 0 && self.up_to.is_none()).then(|| {
            "missing text may have been stripped rather than withheld: require it with --up-to"
                .to_owned()
        });
        other_ledger.into_iter().chain([cut_tail]).chain(stripped).collect()
    }
}

/// Whether the replayed log holds the note's head, signed by a key that was active then. If not, where and why.
pub(super) fn check_checkpoint(
    replay: &Replay,
    note: &SignedCheckpoint,
) -> Result<(), (u64, String)> {
    let head = note.checkpoint().head;
    let was_active = |key: &Key| {
        key.enrolled_at < head.size && key.revoked_at.is_none_or(|position| position >= head.size)
    };
    let signers = replay.state.rows().filter(was_active).map(|key| key.key);
    let at_its_end = |message: &str| Err((head.size.saturating_sub(1), message.to_owned()));
    match replay.chain.head_at(head.size, &NothingEarlier) {
        None => Err((
            replay.size(),
            format!("the log is cut off: the checkpoint has {} events", head.size),
        )),
        Some(ours) if ours != head => at_its_end("the log's root differs from the checkpoint's"),
        Some(_) if note.signer(signers).is_none() => {
            at_its_end("no key of this ledger signed the checkpoint")
        }
        Some(_) => Ok(()),
    }
}
