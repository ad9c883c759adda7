//! What lets others check the ledger: a signed head, and one event's signature for `ssh-keygen`.

use ledger_format::{Checkpoint, signature::NAMESPACE};

use crate::{Error, Ledger, Result, Signer, keys};

/// One event's signature in the three files that `ssh-keygen -Y verify` takes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DetachedSignature {
    /// The position of the event that was signed: the one asked for, or its cover.
    pub signed_position: u64,
    /// If the event asked for is covered, the bytes whose SHA-256 is its leaf, which `event` lists.
    pub covered: Option<Vec<u8>>,
    /// The signed bytes.
    pub event: Vec<u8>,
    /// The armoured SSHSIG.
    pub signature: String,
    /// A line that allows the signer, under `identity`.
    pub allowed_signers: String,
    /// The signer's principal, with `_` for each character that `allowed_signers` would misread.
    pub identity: String,
}

impl Ledger {
    /// The present head as a signed note. Kept outside the store, it shows a log that was cut or rewritten.
    ///
    /// The ledger stays open while the key signs. [`Reviewer::checkpoint`] does not keep it.
    ///
    /// [`Reviewer::checkpoint`]: crate::service::Reviewer::checkpoint
    pub fn checkpoint(&self, signer: &Signer) -> Result<String> {
        signer.sign_checkpoint(&self.checkpoint_for(signer)?)
    }

    pub(crate) fn checkpoint_for(&self, signer: &Signer) -> Result<Checkpoint> {
        self.require_undamaged()?;
        self.read(|view| view.active_key(&signer.public_key()))?;
        Ok(Checkpoint { ledger: self.id(), head: self.head() })
    }

    /// The signature of the event at `position`, which for a covered event is that of its cover.
    pub fn signature(&self, position: u64) -> Result<DetachedSignature> {
        self.read(|view| {
            let asked = view.known_record(position)?;
            let covered = (asked.signature().is_covered())
                .then(|| [&[0], asked.signed_bytes(), &asked.signature().to_bytes()].concat());
            let (signed_position, record) = view.cover_of(position).unwrap_or((position, asked));
            let signer = record.envelope().signer;
            let identity = view
                .principal_of(&signer)
                .replace(|c: char| !c.is_alphanumeric() && !"@.-+".contains(c), "_");
            Ok(DetachedSignature {
                signed_position,
                covered,
                event: record.signed_bytes().to_vec(),
                signature: keys::armour::write(&record).ok_or_else(damaged)?,
                allowed_signers: format!(
                    "{identity} namespaces=\"{NAMESPACE}\" {}\n",
                    keys::openssh_line(&signer)
                ),
                identity,
            })
        })
    }
}

fn damaged() -> Error {
    Error::unavailable("signature", "the stored event has no signature", "run `credence verify`")
}
