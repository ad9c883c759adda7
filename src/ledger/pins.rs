//! The pins that a caller gives, and reading one from a file.

use std::path::Path;

use ledger_core::pins::Pinned;
use ledger_format::{Hash, Sensitivity, SignedCheckpoint};

use crate::{Error, Result, text};

const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

/// What the auditor knows from outside the log. A log cannot vouch for its own identity or length.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Pins {
    /// Any other ledger fails.
    pub ledger_id: Option<Hash>,
    /// A log that does not hold this head fails.
    pub checkpoint: Option<SignedCheckpoint>,
    /// Whose checkpoints count: names, fingerprints or `role:ROLE`. With none, any key's does.
    pub checkpoint_signers: Vec<String>,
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
        Ok(self.pinned().check_ledger(id)?)
    }

    pub(crate) fn pinned(&self) -> Pinned<'_> {
        Pinned {
            ledger_id: self.ledger_id,
            checkpoint: self.checkpoint.as_ref(),
            checkpoint_signers: &self.checkpoint_signers,
            up_to: self.up_to,
        }
    }
}
