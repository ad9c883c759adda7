//! Signs events into a log with no rules in the way, from a fixed seed.

use std::io::Write;

use ed25519_dalek::SigningKey;
use ledger_format::{
    Body, Content, ContentRef, Envelope, EventId, Hash, Merge, PublicKey, Role, Sensitivity,
    Timestamp, Verified, merkle::Frontier,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::Result;

/// A key, and the role that it acts in.
#[derive(Clone)]
pub struct Actor {
    key: SigningKey,
    role: Role,
}

pub struct LogWriter<W> {
    output: W,
    frontier: Frontier,
    ledger: Hash,
    time: i64,
    step_ms: i64,
    pub random: StdRng,
}

impl Actor {
    pub fn new(seed: u8, role: Role) -> Self {
        Self { key: SigningKey::from_bytes(&[seed; 32]), role }
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey::Ed25519(self.key.verifying_key().to_bytes())
    }
}

impl<W: Write> LogWriter<W> {
    pub fn new(output: W, start_ms: i64, step_ms: i64) -> Self {
        let random = StdRng::seed_from_u64(1);
        Self {
            output,
            frontier: Frontier::default(),
            ledger: Hash::default(),
            time: start_ms,
            step_ms,
            random,
        }
    }

    pub fn size(&self) -> u64 {
        self.frontier.size()
    }

    /// Writes an event that `following` more of its group will follow.
    pub fn write(
        &mut self,
        actor: &Actor,
        following: u32,
        body: impl Into<Body>,
        texts: &[&str],
    ) -> Result<EventId> {
        let record = self.sign(actor, following, body.into(), texts)?;
        self.append(&record)
    }

    /// Writes an event whose text has since been erased.
    pub fn write_erased(
        &mut self,
        actor: &Actor,
        body: impl Into<Body>,
        texts: &[&str],
    ) -> Result<EventId> {
        let mut record = self.sign(actor, 0, body.into(), texts)?;
        record.detach(|_| true);
        self.append(&record)
    }

    /// Signs two events over the same head, writes the first, and merges the second in after it.
    pub fn race(
        &mut self,
        [(winner, first), (loser, second)]: [(&Actor, Body); 2],
        texts: &[&str],
    ) -> Result<()> {
        let (base, late) = (self.size(), self.sign(loser, 0, second, texts)?);
        self.write(winner, 0, first, texts)?;
        self.write(loser, 0, Merge { base, leaves: vec![late.leaf()] }, &[])?;
        self.append(&late).map(drop)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.output.flush()?)
    }

    fn sign(
        &mut self,
        actor: &Actor,
        following: u32,
        body: Body,
        texts: &[&str],
    ) -> Result<Verified> {
        self.time += self.step_ms;
        let content: Vec<_> = texts
            .iter()
            .map(|text| Content { salt: self.random.random(), text: (*text).to_owned() })
            .collect();
        let id = uuid::Builder::from_unix_timestamp_millis(self.time as u64, &self.random.random())
            .into_uuid();
        let envelope = Envelope {
            ledger: self.ledger,
            id: EventId(id.into_bytes()),
            signer: actor.public_key(),
            role: actor.role,
            time: Timestamp(self.time),
            prior: self.frontier.head(),
            following,
            content: content
                .iter()
                .map(|it| ContentRef { sensitivity: Sensitivity::Internal, digest: it.digest() })
                .collect(),
            body: body.to_bytes(),
        };
        Ok(Verified::sign(&envelope, content.into_iter().map(Some).collect(), &actor.key)?)
    }

    fn append(&mut self, record: &Verified) -> Result<EventId> {
        if self.size() == 0 {
            self.ledger = record.leaf();
        }
        self.frontier.push(record.leaf());
        self.output.write_all(&record.to_line())?;
        Ok(record.envelope().id)
    }
}
