//! The witness that a signature held. Nothing outside this file can make one.

use std::ops::Deref;

use ed25519_dalek::{Signer, SigningKey};
use ed25519_zebra::batch;

use crate::{
    Content, ContentRef, Envelope, Flaw, PublicKey, Record,
    signature::{self, Signature, preamble},
};

/// A record whose signature held. It says nothing of the signer's authority.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verified(Box<Record>);

impl Verified {
    /// Checks one signature.
    pub fn check(record: Record) -> Result<Self, Flaw> {
        let holds =
            record.signature().holds(&record.envelope().signer, &preamble(record.signed_bytes()));
        holds.then(|| Self(record.into())).ok_or(Flaw::Signature)
    }

    /// Checks many signatures at once, with the same result for each as [`Verified::check`].
    pub fn check_all(records: Vec<Record>) -> Vec<Result<Self, Flaw>> {
        let mut verifier = batch::Verifier::new();
        let mut queue = |record: &Record| {
            let (PublicKey::Ed25519(point), Signature::SshEd25519(bytes)) =
                (&record.envelope().signer, record.signature())
            else {
                return false;
            };
            let message = preamble(record.signed_bytes());
            let item = signature::batch_item(*point, &message, bytes);
            item.map(|item| verifier.queue(item)).is_some()
        };
        let queued: Vec<bool> = records.iter().map(&mut queue).collect();
        let batch_holds = verifier.verify(rand::rng()).is_ok();
        let check = |(record, was_queued): (Record, bool)| match was_queued && batch_holds {
            true => Ok(Self(record.into())),
            false => Self::check(record),
        };
        records.into_iter().zip(queued).map(check).collect()
    }

    /// Signs `envelope`, whose signer must be `key`.
    pub fn sign(
        envelope: &Envelope,
        content: Vec<Option<Content>>,
        key: &SigningKey,
    ) -> Result<Self, Flaw> {
        if envelope.signer.as_bytes() != key.verifying_key().as_bytes() {
            return Err(Flaw::Signature);
        }
        let signed = envelope.to_bytes()?;
        let signature = Signature::SshEd25519(key.sign(&preamble(&signed)).to_vec());
        Record::new(signed, signature, content).map(|record| Self(record.into()))
    }

    /// See [`Record::detach`]. The signature does not cover the text, so it still holds.
    pub fn detach(&mut self, unwanted: impl Fn(&ContentRef) -> bool) {
        self.0.detach(unwanted);
    }

    /// See [`Record::attach_from`].
    pub fn attach_from(&mut self, other: &Record) -> bool {
        self.0.attach_from(other)
    }
}

impl Deref for Verified {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.0
    }
}

impl From<Verified> for Record {
    fn from(verified: Verified) -> Self {
        *verified.0
    }
}
