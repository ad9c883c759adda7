//! What an audit is held to from outside the log.

use ledger_format::{Hash, NothingEarlier, Sensitivity, SignedCheckpoint};

use crate::{Rejection, replay::Replay, rules::Key};

/// What the auditor knows from outside the log. A log cannot vouch for its own identity or length.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pinned<'a> {
    pub ledger_id: Option<Hash>,
    pub checkpoint: Option<&'a SignedCheckpoint>,
    /// Text up to this sensitivity must be there, unless it was erased.
    pub up_to: Option<Sensitivity>,
}

impl Pinned<'_> {
    /// Refuses any ledger but the pinned one.
    pub fn check_ledger(&self, found: Hash) -> Result<(), Rejection> {
        let in_checkpoint = self.checkpoint.map(|note| note.checkpoint().ledger);
        let other = self.ledger_id.into_iter().chain(in_checkpoint).find(|id| *id != found);
        other.map_or(Ok(()), |pinned| Err(Rejection::OtherLedger { found, pinned }))
    }

    /// What these pins cannot rule out.
    pub(crate) fn caveats(&self, content_withheld: u64) -> Vec<String> {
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
pub(crate) fn check_checkpoint(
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
