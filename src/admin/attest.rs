//! What lets others check the ledger: a signed head, and one event's signature for `ssh-keygen`.

use ledger_format::{Checkpoint, signature::NAMESPACE};

use crate::{Ledger, Result, Signer, keys};

/// One event's signature in the three files that `ssh-keygen -Y verify` takes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DetachedSignature {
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
    pub fn checkpoint(&self, signer: &Signer) -> Result<String> {
        self.require_undamaged()?;
        self.read(|view| view.active_key(&signer.public_key()))?;
        let checkpoint = Checkpoint { ledger: self.id(), head: self.head() };
        Ok(checkpoint.note(&signer.public_key(), &signer.sign(checkpoint.text().as_bytes())?))
    }

    /// The signature of the event at `position`.
    pub fn signature(&self, position: u64) -> Result<DetachedSignature> {
        self.read(|view| {
            let record = view.known_record(position)?;
            let signer = record.envelope().signer;
            let identity = view
                .principal_of(&signer)
                .replace(|c: char| !c.is_alphanumeric() && !"@.-+".contains(c), "_");
            Ok(DetachedSignature {
                event: record.signed_bytes().to_vec(),
                signature: keys::armour(&record)?,
                allowed_signers: format!(
                    "{identity} namespaces=\"{NAMESPACE}\" {}\n",
                    keys::openssh_line(&signer)
                ),
                identity,
            })
        })
    }
}
