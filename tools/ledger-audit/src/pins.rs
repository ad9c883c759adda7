//! What the caller knows from outside the file.

use std::{fs::File, io::Read, path::Path};

use ledger_format::{Chain, Hash, NothingEarlier, PublicKey, Sensitivity, SignedCheckpoint};

use crate::{
    CheckpointSigner, Error, Finding,
    state::{Key, State},
};

/// Far more than a note with the most signatures allowed. It keeps a mistaken path cheap.
const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Pins {
    pub ledger_id: Option<Hash>,
    pub checkpoint: Option<SignedCheckpoint>,
    /// Names, fingerprints or `role:ROLE`. With none, any key may have signed the checkpoint.
    pub checkpoint_signers: Vec<String>,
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

    /// For a log with no flaw. Gives the key that the checkpoint passed by, if one is pinned.
    pub(crate) fn check_head(
        &self,
        chain: &Chain,
        state: &State,
    ) -> Result<Option<CheckpointSigner>, Finding> {
        let Some(note) = &self.checkpoint else { return Ok(None) };
        let head = note.checkpoint().head;
        let finding = |position, message| Finding::new(position, "checkpoint", message);
        let last = head.size.saturating_sub(1);
        match chain.head_at(head.size, &NothingEarlier) {
            None => {
                return Err(finding(
                    chain.frontier().size(),
                    "the log is shorter than the checkpoint",
                ));
            }
            Some(found) if found != head => {
                return Err(finding(last, "the history differs from the checkpoint's"));
            }
            Some(_) => {}
        }
        let mut counting = Vec::from_iter(state.keys.iter().filter(|(public, key)| {
            key.enrolled_at < head.size
                && key.revoked_at.is_none_or(|at| at >= head.size)
                && self.admits_signer(public, key)
        }));
        counting.sort_by_key(|(_, key)| key.enrolled_at);
        let signer = note.signer(counting.into_iter().map(|(public, _)| *public));
        let (&key, Key { principal, roles, .. }) =
            signer.and_then(|signer| state.keys.get_key_value(&signer)).ok_or_else(|| {
                finding(
                    last,
                    "the checkpoint is not validly signed by a key that counts at its size",
                )
            })?;
        Ok(Some(CheckpointSigner { principal: principal.clone(), key, roles: roles.clone() }))
    }

    fn admits_signer(&self, public: &PublicKey, key: &Key) -> bool {
        // Whoever enrols a key chooses its name, so a name never stands in for a role or a fingerprint.
        let matches = |who: &String| match who.strip_prefix("role:") {
            Some(role) => role.parse().is_ok_and(|role| key.roles.contains(&role)),
            None if who.starts_with("SHA256:") => *who == public.to_string(),
            None => *who == key.principal,
        };
        self.checkpoint_signers.is_empty() || self.checkpoint_signers.iter().any(matches)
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
