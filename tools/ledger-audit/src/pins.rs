//! What the caller knows from outside the file.

use std::{fs::File, io::Read, path::Path};

use ledger_format::{Chain, Hash, NothingEarlier, Sensitivity, SignedCheckpoint};

use crate::{Error, Finding, Judge};

/// Far more than a note with the most signatures allowed. It keeps a mistaken path cheap.
const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Pins {
    pub ledger_id: Option<Hash>,
    pub checkpoint: Option<SignedCheckpoint>,
    pub up_to: Option<Sensitivity>,
}

impl Pins {
    pub fn read_checkpoint(path: &Path) -> Result<SignedCheckpoint, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_CHECKPOINT_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::unreadable(path, cause))?;
        if bytes.len() as u64 > MAX_CHECKPOINT_BYTES {
            return Err(Error::too_large(path, MAX_CHECKPOINT_BYTES));
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        text.parse().map_err(|cause| Error::bad_checkpoint(path, cause))
    }

    pub(crate) fn check_ledger(&self, ledger: Hash) -> Option<Finding> {
        let noted = self.checkpoint.as_ref().map(|note| note.checkpoint().ledger);
        let expected = self.ledger_id.into_iter().chain(noted).find(|&id| id != ledger)?;
        Some(Finding::new(0, "ledger-id", format!("this is another ledger than {expected}")))
    }

    /// For a log with no flaw.
    pub(crate) fn check_head(&self, chain: &Chain, judge: &Judge) -> Option<Finding> {
        let note = self.checkpoint.as_ref()?;
        let head = note.checkpoint().head;
        let last = head.size.saturating_sub(1);
        let (position, message) = match chain.head_at(head.size, &NothingEarlier) {
            None => (chain.frontier().size(), "the log is shorter than the checkpoint"),
            Some(found) if found != head => (last, "the history differs from the checkpoint's"),
            Some(_) if note.signer(judge.live_keys(head.size)).is_none() => {
                (last, "the checkpoint is not validly signed by a key that was live at its size")
            }
            Some(_) => return None,
        };
        Some(Finding::new(position, "checkpoint", message))
    }

    pub(crate) fn caveats(&self, content_withheld: u64) -> Vec<&'static str> {
        let caveats = [
            (
                self.ledger_id.is_none() && self.checkpoint.is_none(),
                "No ledger id was pinned, so the whole ledger could have been replaced. Pass --ledger-id.",
            ),
            (
                self.checkpoint.is_none(),
                "No checkpoint was given, so the newest events could have been cut off. Pass --checkpoint.",
            ),
            (
                self.up_to.is_none() && content_withheld > 0,
                "Some text is missing, and could have been stripped. Pass --up-to to require it.",
            ),
        ];
        caveats.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }
}
