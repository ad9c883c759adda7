//! The one write path: decide, sign, sync to the journal, and only then answer.

use ledger_format::{
    self as format, Body, Envelope, Flaw, MAX_LINE_BYTES, PublicKey, Role, Target, Verified,
};

use super::{
    Group, Ledger, Topic, View,
    group::{Rehearsal, too_large},
    projections::Projected,
    replay::{Replay, flaw_error},
};
use crate::{
    Error, Result, Signer,
    rules::{Refusal, Rule, Table},
    time,
};

/// With no agent key to carry them, events are signed anew at most this often as the log grows.
const SIGNING_ATTEMPTS: u32 = 3;

/// A last look at the state that events would follow. An error stops the write.
pub(crate) type Precondition<'a> = &'a dyn Fn(&View) -> Result<()>;

/// Advances a replay over new events, and gives them. In write-through mode it may run again.
pub(super) type NewEvents<'a> = &'a dyn Fn(&mut Replay) -> Result<Vec<Verified>, Stopped>;

/// Why a write did not happen.
pub(super) enum Stopped {
    Refused(Refusal, format::Refusal),
    /// The log grew after the events were signed, and no key is at hand to sign their merge.
    NoCarrier,
    Failed(Error),
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        match stopped {
            Stopped::Refused(refusal, _) => refused(refusal),
            Stopped::NoCarrier => Error::unavailable(
                "log-moved",
                "others wrote while the key signed, and this copy has no enrolled agent key to merge the two; nothing was written",
                "try again, or enrol the agent key that `credence status` names, with `credence key add`",
            ),
            Stopped::Failed(error) => error,
        }
    }
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Ledger {
    /// Writes one group durably. A refusal changes nothing, and is itself logged.
    pub(crate) fn write(&mut self, signer: &Signer, group: Group) -> Result<()> {
        self.write_all(signer, &[group])
    }

    /// Writes all of the groups with one sync, or none of them.
    pub(crate) fn write_all(&mut self, signer: &Signer, groups: &[Group]) -> Result<()> {
        self.write_if(signer, groups, &|_| Ok(()))
    }

    /// As [`Ledger::write_all`], if `precondition` passes on the state that the groups would follow.
    ///
    /// While a key in ssh-agent or a device signs, the store is free, so others may write first.
    pub(crate) fn write_if(
        &mut self,
        signer: &Signer,
        groups: &[Group],
        precondition: Precondition,
    ) -> Result<()> {
        match self.sign_and_append(signer, &self.in_repository(groups)?, precondition) {
            // Nobody is asked for a touch in order to record a refusal.
            Err(Stopped::Refused(refusal, attempt)) if !signer.public_key().can_show_touch() => {
                self.log_refusal(signer, attempt)?;
                Err(refused(refusal))
            }
            written => Ok(written?),
        }
    }

    /// Appends events that others signed. Each must follow the last; a flaw leaves the ledger as it was.
    pub(crate) fn ingest(
        &mut self,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    ) -> Result<()> {
        self.transact(|replay, lines| take_all(replay, records, lines))
    }

    fn sign_and_append(
        &mut self,
        signer: &Signer,
        groups: &[Group],
        precondition: Precondition,
    ) -> Result<(), Stopped> {
        if groups.iter().all(Group::is_empty) {
            return Ok(self.require_writable()?);
        } else if !signer.can_wait() {
            let repository = self.repository.clone();
            return self.append(&|replay| {
                precondition(&View::new(replay, &replay.state, &repository))?;
                let mut events = Vec::new();
                for group in groups {
                    events.extend(sign(replay, signer, group)?);
                }
                Ok(events)
            });
        }
        let seen = self.size();
        for _ in 0..SIGNING_ATTEMPTS {
            self.read(precondition)?;
            let prepared = self.prepare_without(seen..self.size(), signer.public_key(), groups)?;
            let signed = self.without_store(|| prepared.sign(signer))??;
            match self.append_signed(&signed, precondition) {
                Err(Stopped::NoCarrier) => self.catch_up()?,
                appended => return appended,
            }
        }
        Err(Stopped::NoCarrier)
    }

    pub(super) fn append(&mut self, events: NewEvents) -> Result<(), Stopped> {
        if self.upstream.is_some() {
            return self.append_through(events);
        }
        self.transact(|replay, lines| Ok(add_lines(&events(replay)?, lines)?))
    }

    pub(super) fn require_writable(&self) -> Result<()> {
        self.require_undamaged()?;
        self.is_writable().then_some(()).ok_or_else(super::generation::read_only)
    }

    /// Makes the events that `advance` replays, and whose lines it gives, durable; or undoes them.
    pub(super) fn transact<E: From<Error>>(
        &mut self,
        advance: impl FnOnce(&mut Replay, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.require_writable()?;
        let mut lines = Vec::new();
        let advanced = advance(&mut self.replay, &mut lines);
        let committed = self
            .check_reads()
            .map_err(E::from)
            .and(advanced)
            .and_then(|()| Ok(self.commit(&lines)?));
        committed.inspect_err(|_| self.replay.abandon())?;
        Ok(self.finish_erasures()?)
    }

    fn commit(&mut self, lines: &[u8]) -> Result<()> {
        // An erasure is finished by replacing the store's files.
        if self.replay.state.has_changed(Table::Erased) {
            self.require_own_sled()?;
        }
        let Some((projector, store)) = self.store.as_mut().filter(|_| !lines.is_empty()) else {
            return Ok(());
        };
        // They may hold text that the log lacks, and that no purge would follow up.
        if self.replay.state.has_changed(Table::Erased) {
            store.folder().remove_spare_copies()?;
        }
        store.append(lines)?;
        // The events are durable. If sled fails now, reads fail until the next open rebuilds it.
        self.replay.settle(store.journal_bytes());
        if let Err(error) = projector.keep_up(&mut self.replay.state) {
            tracing::warn!(%error, "the events are written, but their projections are not");
        }
        store.settle(self.replay.head());
        Ok(())
    }

    fn log_refusal(&mut self, signer: &Signer, attempt: format::Refusal) -> Result<()> {
        let is_repeat = self.read(|view| {
            Ok(!view.mentions(Topic::Refusal(signer.public_key(), &attempt)).is_empty())
        })?;
        let groups = [Group::of(|_| attempt)];
        match (!is_repeat).then(|| self.sign_and_append(signer, &groups, &|_| Ok(()))) {
            Some(Err(Stopped::Failed(error))) => Err(error),
            // A key that is not enrolled cannot write even this.
            _ => Ok(()),
        }
    }
}

/// The first events of a new ledger.
pub(super) fn found(signer: &Signer, genesis: Group, then: &Group) -> Result<Vec<Verified>> {
    let mut replay = Replay::default();
    let signed =
        [&genesis.acting_as(Role::Owner), then].map(|group| sign(&mut replay, signer, group));
    Ok(signed.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

/// Advances `replay` over events that others signed, and adds their lines.
pub(super) fn take_all(
    replay: &mut Replay,
    records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    lines: &mut Vec<u8>,
) -> Result<()> {
    replay.take_each(records, |_, record| {
        lines.extend(record.to_line());
        Ok(())
    })
}

pub(super) fn add_lines(events: &[Verified], lines: &mut Vec<u8>) -> Result<()> {
    for line in events.iter().map(|event| event.to_line()) {
        if line.len() > MAX_LINE_BYTES {
            return Err(too_large("the event's text is over the limit of 16 MiB".to_owned()));
        }
        lines.extend(line);
    }
    Ok(())
}

/// Signs the group if the rules allow it, and advances `replay` over it.
pub(super) fn sign(
    replay: &mut Replay,
    signer: &Signer,
    group: &Group,
) -> Result<Vec<Verified>, Stopped> {
    let rehearsal = Rehearsal { first: replay.size(), unseen: 0..0, keeps_effects: false };
    let mut signed = Vec::new();
    for (mut envelope, draft) in
        decide(replay, signer.public_key(), group, &rehearsal)?.into_iter().zip(&group.drafts)
    {
        envelope.prior = replay.head();
        let record = signer.sign_event(&envelope, draft.content())?;
        replay.take(&record).map_err(|flaw| flaw_error(envelope.prior.size, &flaw))?;
        signed.push(record);
    }
    Ok(signed)
}

/// The group's envelopes in the first role that the rules accept, or the most telling refusal.
pub(super) fn decide(
    replay: &mut Replay,
    signer: PublicKey,
    group: &Group,
    rehearsal: &Rehearsal,
) -> Result<Vec<Envelope>, Stopped> {
    group.check_limits()?;
    let held = || replay.state.key(&signer).map_or(vec![Role::Agent], |key| key.roles);
    let mut roles = group.role.map_or_else(held, |role| vec![role]);
    roles.sort_by_key(|role| *role == Role::Owner);
    let now = time::now();
    let mut refusals = Vec::new();
    for role in roles {
        let envelopes = group.envelopes(replay, signer, role, now);
        match group.rehearse(&mut replay.state, &envelopes, rehearsal) {
            Ok(()) => return Ok(envelopes),
            Err(refusal) => refusals.push(refusal),
        }
    }
    let telling = refusals
        .into_iter()
        .min_by_key(|(refusal, _)| (!refusal.raced, refusal.rule == Rule::Authority));
    telling.map_or(Ok(Vec::new()), |(refusal, body)| {
        let attempt = format::Refusal {
            rule: refusal.rule.id().to_owned(),
            attempted: body.kind(),
            target: target_of(body),
        };
        Err(Stopped::Refused(refusal, attempt))
    })
}

fn target_of(body: &Body) -> Option<Target> {
    match body {
        Body::Transition(format::Transition { belief, .. })
        | Body::Dismiss(format::Dismiss { belief, .. }) => Some(Target::Belief(*belief)),
        Body::Quarantine(format::Quarantine { target, .. })
        | Body::Clear(format::Clear { target, .. }) => Some(target.clone()),
        Body::Retire(retire) => Some(Target::File(retire.file.clone())),
        Body::Approve(approve) => {
            approve.entries.first().map(|entry| Target::File(entry.file.clone()))
        }
        _ => None,
    }
}

pub(super) fn refused(refusal: Refusal) -> Error {
    Error::refused(refusal.rule.id(), refusal.message, refusal.rule.next_step())
}
