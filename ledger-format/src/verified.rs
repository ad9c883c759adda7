//! The witness that a signature held. Nothing outside this module can make one.

mod runs;

use std::{iter::repeat_n, ops::Deref};

use ed25519_dalek::{Signer, SigningKey};
use ed25519_zebra::batch;
pub use runs::MAX_COVERED_EVENTS;
pub(crate) use runs::{Checked, Run};

use crate::{
    Content, ContentRef, Envelope, Flaw, PublicKey, Record,
    signature::{self, Signature, preamble},
};

/// A record whose signature held. It says nothing of the signer's authority.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verified(Box<Record>);

impl Verified {
    /// Checks one signature. A covered event has none: see [`Verified::check_covered`].
    pub fn check(record: Record) -> Result<Self, Flaw> {
        let holds =
            record.signature().holds(&record.envelope().signer, &preamble(record.signed_bytes()));
        holds.then(|| Self(record.into())).ok_or(Flaw::Signature)
    }

    /// Checks consecutive records at once, with the same result for each as [`Verified::check`].
    /// But a covered event passes with the rest of its run, if their cover is among the records.
    pub fn check_all(records: Vec<Record>) -> Vec<Result<Self, Flaw>> {
        let (mut results, mut run) = (Vec::with_capacity(records.len()), Run::default());
        for checked in Self::check_own_signatures(records) {
            if let Err(flaw) = checked.and_then(|it| run.push(it, |event| results.push(Ok(event))))
            {
                results.extend(repeat_n(Err(flaw), std::mem::take(&mut run).waiting() + 1));
            }
        }
        results.extend(repeat_n(Err(Flaw::Incomplete), run.waiting()));
        results
    }

    pub(crate) fn check_own_signatures(records: Vec<Record>) -> Vec<Result<Checked, Flaw>> {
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
            true => Ok(Checked::Signed(Self(record.into()))),
            false if record.signature().is_covered() => Ok(Checked::Covered(record.into())),
            false => Self::check(record).map(Checked::Signed),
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
