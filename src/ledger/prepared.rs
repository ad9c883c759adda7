//! Writing in three steps, so that the store is free while a key signs: prepare, sign, submit.

#[cfg(test)]
mod tests;

use std::{ops::Range, path::Path};

use ledger_core::index::{self, Logged};
use ledger_format::{
    Body, Content, Cover, Envelope, Flaw, Hash, Head, MAX_COVERED_EVENTS, Merge, PublicKey, Record,
    Verified,
    merkle::Frontier,
    signature::{self, NAMESPACE, Signature},
};

use super::{
    Group, Ledger, Outcome, View,
    group::{Rehearsal, too_large},
    projections::Projected,
    replay::Replay,
    write::{self, Precondition, Stopped},
};
use crate::{Error, Result, Signer};

/// Events that the rules allowed when they were prepared. Signing them needs no store.
#[derive(Debug, Clone)]
pub struct Prepared {
    key: PublicKey,
    /// The log that they follow.
    log: Frontier,
    events: Vec<UnsignedEvent>,
    /// If one signature can do for several events, the event that will list their leaves.
    cover: Option<Envelope>,
}

/// Events that are signed, and not yet in any log. See [`Ledger::submit`].
#[derive(Debug, Clone)]
pub struct Signed {
    events: Vec<Verified>,
}

/// An event but for its signature and its `prior`, which depends on the signatures before it.
#[derive(Debug, Clone)]
struct UnsignedEvent {
    envelope: Envelope,
    content: Vec<Option<Content>>,
}

/// Events that lack only one signature: that of the last.
struct Sitting {
    covered: Vec<Record>,
    last: Vec<u8>,
    content: Vec<Option<Content>>,
}

impl Ledger {
    /// Rehearses the groups as signed by `key`. It writes nothing, not even a refusal.
    pub(crate) fn prepare(&mut self, key: PublicKey, groups: &[Group]) -> Result<Prepared> {
        Ok(self.prepare_without(0..0, key, &self.in_repository(groups)?)?)
    }

    /// Appends events that were signed while the store was free. If others have written since they
    /// were prepared, a merge by the project's agent key carries them in.
    ///
    /// Nothing is written if the rules would now leave any of them without effect. The error
    /// `log-moved` means that they cannot be carried, and must be prepared and signed again.
    pub fn submit(&mut self, signed: &Signed) -> Result<()> {
        self.submit_if(signed, &|_| Ok(()))
    }

    /// As [`Ledger::submit`], if `precondition` passes on the state that the events would follow.
    pub(crate) fn submit_if(&mut self, signed: &Signed, precondition: Precondition) -> Result<()> {
        Ok(self.append_signed(signed, precondition)?)
    }

    /// As [`Ledger::prepare`], for a signer who has not seen the events at the positions `unseen`.
    pub(super) fn prepare_without(
        &mut self,
        unseen: Range<u64>,
        key: PublicKey,
        groups: &[Group],
    ) -> Result<Prepared, Stopped> {
        self.require_writable()?;
        let prepared = Prepared::rehearse(&mut self.replay, unseen, key, groups);
        self.replay.abandon();
        self.check_reads()?;
        prepared
    }

    pub(super) fn append_signed(
        &mut self,
        signed: &Signed,
        precondition: Precondition,
    ) -> Result<(), Stopped> {
        let repository = self.repository.clone();
        if signed.events.is_empty() {
            return Ok(());
        }
        let agent_key = self.agent_key_path();
        self.append(&|replay| {
            precondition(&View::new(replay, &replay.state, &repository))?;
            signed.replay_on(replay, agent_key.as_deref())
        })
    }
}

impl Prepared {
    /// The key that must sign.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// Signs with the key that they were prepared for. After a failure they can be signed again.
    /// From format 2 on, a key in ssh-agent or a device is asked once, however many events there are.
    pub fn sign(&self, signer: &Signer) -> Result<Signed> {
        if signer.public_key() != self.key {
            return Err(self.not_signed());
        } else if self.cover.is_none() || !signer.can_wait() {
            return self.sign_each(signer);
        }
        let mut sitting = self.sitting(self.key.can_show_touch())?;
        let mut signature = signer.sign(NAMESPACE, &sitting.last)?;
        // Only now is it known that the device signs with no touch, so a second try costs nobody one.
        if sitting.claims_touch() && !signature.had_touch() {
            sitting = self.sitting(false)?;
            signature = signer.sign(NAMESPACE, &sitting.last)?;
        }
        sitting.signed(signature).map_err(|_| self.not_signed())
    }

    /// The one message that a signer elsewhere must sign. For a passkey it is the challenge.
    pub fn challenge(&self) -> Result<Vec<u8>> {
        Ok(signature::preamble(&self.sitting(self.key.can_show_touch())?.last))
    }

    /// Takes a signature of [`Prepared::challenge`], and checks it.
    pub fn with_signature(&self, signature: Signature) -> Result<Signed> {
        let sitting = self.sitting(self.key.can_show_touch())?;
        if sitting.claims_touch() && !signature.had_touch() {
            let hint = "sign again, and touch the device when it asks";
            return Err(Error::refused("touch", "the device signed with no touch", hint));
        }
        sitting.signed(signature).map_err(|_| self.not_signed())
    }

    /// Leaves the effects of the groups in `replay`, for the caller to abandon.
    fn rehearse(
        replay: &mut Replay,
        unseen: Range<u64>,
        key: PublicKey,
        groups: &[Group],
    ) -> Result<Self, Stopped> {
        let (log, mut events) = (replay.chain.frontier().clone(), Vec::new());
        let mut decide = |group: &Group, before: usize| {
            let first = log.size() + before as u64;
            let rehearsal = Rehearsal { first, unseen: unseen.clone(), keeps_effects: true };
            write::decide(replay, key, group, &rehearsal)
        };
        for group in groups {
            let envelopes = decide(group, events.len())?.into_iter().zip(&group.drafts);
            events.extend(
                envelopes.map(|(envelope, it)| UnsignedEvent { envelope, content: it.content() }),
            );
        }
        if events.len() > MAX_COVERED_EVENTS && key.can_show_touch() {
            let message = format!("one touch signs at most {MAX_COVERED_EVENTS} events");
            return Err(Error::input("too-large", message, "do it in smaller steps").into());
        }
        // The rules refuse a cover in format 1, and after its key has revoked itself.
        let placeholder = Group::of(|_| Cover { leaves: vec![Hash::default()] });
        let cover = (2..=MAX_COVERED_EVENTS).contains(&events.len());
        let cover = cover.then(|| decide(&placeholder, events.len()).ok()?.pop()).flatten();
        Ok(Self { key, log, events, cover })
    }

    fn sign_each(&self, signer: &Signer) -> Result<Signed> {
        let mut log = self.log.clone();
        let sign = |event: &UnsignedEvent| {
            let signed = signer.sign_event(&event.after(log.head()), event.content.clone())?;
            log.push(signed.leaf());
            Ok(signed)
        };
        Ok(Signed { events: self.events.iter().map(sign).collect::<Result<_>>()? })
    }

    /// The events under one signature. If they are covered, they claim a touch if `touched`.
    fn sitting(&self, touched: bool) -> Result<Sitting> {
        let (mut log, mut covered) = (self.log.clone(), Vec::new());
        let (last, content) = match (&self.cover, &self.events[..]) {
            (Some(cover), events) => {
                for event in events {
                    let signed = event.after(log.head()).to_bytes().map_err(over_limit)?;
                    let record =
                        Record::new(signed, Signature::Covered { touched }, event.content.clone());
                    let record = record.map_err(over_limit)?;
                    log.push(record.leaf());
                    covered.push(record);
                }
                let leaves = covered.iter().map(Record::leaf).collect();
                let body = Body::from(Cover { leaves }).to_bytes();
                (Envelope { prior: log.head(), body, ..cover.clone() }, Vec::new())
            }
            (None, [event]) => (event.after(log.head()), event.content.clone()),
            (None, events) => {
                return Err(Error::refused(
                    "one-signature",
                    format!("these {} events cannot share one signature", events.len()),
                    "sign them one at a time; a format-1 ledger needs `credence upgrade` first",
                ));
            }
        };
        Ok(Sitting { covered, last: last.to_bytes().map_err(over_limit)?, content })
    }

    fn not_signed(&self) -> Error {
        Error::refused(
            "signature",
            format!("that is not a signature of these events by key {}", self.key),
            "sign with that key; a passkey signs only on the site where it was enrolled",
        )
    }
}

impl Sitting {
    fn claims_touch(&self) -> bool {
        self.covered.iter().any(Record::had_touch)
    }

    fn signed(mut self, signature: Signature) -> Result<Signed, Flaw> {
        self.covered.push(Record::new(self.last, signature, self.content)?);
        Ok(Signed {
            events: Verified::check_all(self.covered).into_iter().collect::<Result<_, _>>()?,
        })
    }
}

impl Signed {
    /// Advances `replay` over the events, behind a merge if it has grown. Gives all that it took.
    fn replay_on(
        &self,
        replay: &mut Replay,
        agent_key: Option<&Path>,
    ) -> Result<Vec<Verified>, Stopped> {
        let Some(first) = self.events.first().map(|event| event.envelope()) else {
            return Ok(Vec::new());
        };
        if index::position_of(&replay.state, first.id).is_some() {
            let message = "these events are already in the log";
            return Err(Error::refused("duplicate", message, "`credence log` shows them").into());
        }
        let mut events = match first.prior == replay.head() {
            true => Vec::new(),
            false => self.merge_onto(replay, first.prior, agent_key)?,
        };
        let start = replay.size();
        replay.take_all(self.events.iter().cloned().map(Ok)).map_err(Error::from)?;
        let outcomes = replay.state.scan_from::<Outcome>(&start.to_be_bytes());
        if let Some((_, Outcome { refusal, .. })) = { outcomes }.next() {
            return Err(write::refused(refusal).into());
        }
        events.extend(self.events.iter().cloned());
        Ok(events)
    }

    /// Signs, and replays, the merge that carries events which were signed over `prior`.
    fn merge_onto(
        &self,
        replay: &mut Replay,
        prior: Head,
        agent_key: Option<&Path>,
    ) -> Result<Vec<Verified>, Stopped> {
        if replay.chain.head_at(prior.size, &Logged(&replay.state)) != Some(prior) {
            let message = "a sync reordered the log while the key signed; nothing was written";
            return Err(Error::unavailable("log-moved", message, "run the command again").into());
        }
        let carrier = agent_key.and_then(|path| Signer::open(path).ok());
        let carrier = carrier.filter(|key| !key.can_wait()).ok_or(Stopped::NoCarrier)?;
        let leaves = self.events.iter().map(|event| event.leaf()).collect();
        match write::sign(replay, &carrier, &Group::of(|_| Merge { base: prior.size, leaves })) {
            Err(Stopped::Refused(..)) => Err(Stopped::NoCarrier),
            merged => merged,
        }
    }
}

impl UnsignedEvent {
    fn after(&self, prior: Head) -> Envelope {
        Envelope { prior, ..self.envelope.clone() }
    }
}

fn over_limit(flaw: Flaw) -> Error {
    too_large(flaw.to_string())
}
