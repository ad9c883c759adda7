//! The one write path: decide, sign, sync to the journal, project, and only then answer.

use ledger_format::{
    self as format, Body, Content, ContentRef, Envelope, EventId, Flaw, Hash, MAX_CONTENT_BYTES,
    MAX_LINE_BYTES, PublicKey, Role, Sensitivity, Slot, Target, Timestamp, Verified,
};

use super::{
    Ledger, Topic,
    replay::{Replay, flaw_error},
};
use crate::{
    Error, Result, Signer,
    rules::{self, Ask, Refusal, Rule, State},
    time,
};

/// Unsigned events that take effect together or not at all.
#[derive(Default)]
pub(crate) struct Group {
    drafts: Vec<Draft>,
    role: Option<Role>,
}

struct Draft {
    id: EventId,
    body: Body,
    texts: Texts,
}

/// The text of one event.
#[derive(Default)]
pub(crate) struct Texts(Vec<(ContentRef, Content)>);

impl Group {
    /// A group of one event.
    pub fn of<B: Into<Body>>(build: impl FnOnce(&mut Texts) -> B) -> Self {
        let mut group = Self::default();
        group.push(build);
        group
    }

    /// Adds an event, and gives the id that it will have.
    pub fn push<B: Into<Body>>(&mut self, build: impl FnOnce(&mut Texts) -> B) -> EventId {
        let (id, mut texts) = (EventId(uuid::Uuid::now_v7().into_bytes()), Texts::default());
        self.drafts.push(Draft { id, body: build(&mut texts).into(), texts });
        id
    }

    /// Signs in this role. Otherwise the first of the key's roles that the rules accept is used.
    pub fn acting_as(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty()
    }

    /// Refuses a group that no ledger could hold.
    pub fn check_limits(&self) -> Result<()> {
        let mut lengths = self
            .drafts
            .iter()
            .flat_map(|draft| &draft.texts.0)
            .map(|(_, content)| content.text.len());
        match lengths.find(|length| *length > MAX_CONTENT_BYTES) {
            Some(length) => Err(too_large(format!(
                "a text of {length} bytes is over the limit of {MAX_CONTENT_BYTES}"
            ))),
            None if self
                .drafts
                .iter()
                .all(|draft| draft.body.is_well_formed(draft.texts.0.len())) =>
            {
                Ok(())
            }
            None => Err(Error::input(
                Rule::Malformed.id(),
                "a name, path or range is not valid",
                Rule::Malformed.next_step(),
            )),
        }
    }

    /// The envelopes of the events, but for the head that each will be signed over.
    fn envelopes(
        &self,
        replay: &Replay,
        signer: PublicKey,
        role: Role,
        time: Timestamp,
    ) -> Vec<Envelope> {
        let prior = format::Head { size: 0, root: Hash::default() };
        let envelope = |(index, draft): (usize, &Draft)| Envelope {
            ledger: replay.ledger_id(),
            id: draft.id,
            signer,
            role,
            time,
            prior,
            following: u32::try_from(self.drafts.len() - 1 - index).unwrap_or(u32::MAX),
            content: draft.texts.0.iter().map(|(signed, _)| *signed).collect(),
            body: draft.body.to_bytes(),
        };
        self.drafts.iter().enumerate().map(envelope).collect()
    }

    /// Judges the group as replay will, and leaves the state as it was. A refusal comes with its event.
    fn rehearse(
        &self,
        state: &mut State,
        envelopes: &[Envelope],
        first: u64,
    ) -> Result<(), (Refusal, &Body)> {
        let judged = self.drafts.iter().zip(envelopes).zip(first..).try_for_each(
            |((draft, envelope), position)| {
                let ask = Ask {
                    envelope,
                    body: &draft.body,
                    position,
                    fork: position,
                    has_seen: &|_| true,
                };
                rules::decide(state, &ask).map_err(|refusal| (refusal, &draft.body))?;
                if envelope.following > 0 {
                    rules::apply(state, &ask);
                }
                Ok(())
            },
        );
        state.roll_back();
        judged
    }
}

impl Texts {
    pub fn add(&mut self, text: &str, sensitivity: Sensitivity) -> Slot {
        let content = Content { salt: rand::random(), text: text.to_owned() };
        self.0.push((ContentRef { sensitivity, digest: content.digest() }, content));
        Slot { slot: self.0.len() as u32 - 1 }
    }
}

/// Why a write did not happen.
enum Stopped {
    Refused(Refusal, format::Refusal),
    Failed(Error),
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
        match self.append(signer, groups) {
            Ok(()) => Ok(()),
            Err(Stopped::Failed(error)) => Err(error),
            Err(Stopped::Refused(refusal, attempt)) => {
                self.log_refusal(signer, attempt)?;
                Err(refused(refusal))
            }
        }
    }

    /// Appends events that others signed. Each must follow the last; a flaw leaves the ledger as it was.
    pub(crate) fn ingest(
        &mut self,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    ) -> Result<()> {
        self.transact(|replay, lines| {
            replay.take_all(records, |_, record| {
                lines.extend(record.to_line());
                Ok(())
            })
        })
    }

    fn append(&mut self, signer: &Signer, groups: &[Group]) -> Result<(), Stopped> {
        self.transact(|replay, lines| {
            for group in groups {
                for record in sign(replay, signer, group)? {
                    let line = record.to_line();
                    if line.len() > MAX_LINE_BYTES {
                        return Err(too_large(
                            "the event's text is over the limit of 16 MiB".to_owned(),
                        )
                        .into());
                    }
                    lines.extend(line);
                }
            }
            Ok(())
        })
    }

    /// Makes the events that `advance` replays, and whose lines it gives, durable; or undoes them.
    fn transact<E: From<Error>>(
        &mut self,
        advance: impl FnOnce(&mut Replay, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.require_undamaged()?;
        if self.store.is_none() {
            return Err(super::transfer::read_only().into());
        }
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
        let Some(store) = self.store.as_mut().filter(|_| !lines.is_empty()) else { return Ok(()) };
        store.append(lines)?;
        // The events are durable. If sled fails now, reads fail until the next open rebuilds it.
        if let Some(Err(error)) =
            store.cache().map(|cache| self.replay.commit(cache, store.journal_bytes()))
        {
            tracing::warn!(%error, "the events are written, but their projections are not");
        }
        store.settle(self.replay.head());
        Ok(())
    }

    fn log_refusal(&mut self, signer: &Signer, attempt: format::Refusal) -> Result<()> {
        let is_repeat = self.read(|view| {
            Ok(!view.mentions(Topic::Refusal(signer.public_key(), &attempt)).is_empty())
        })?;
        match (!is_repeat).then(|| self.append(signer, &[Group::of(|_| attempt)])) {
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
    let signed =
        signed.into_iter().collect::<Result<Vec<_>, _>>().map_err(|stopped| match stopped {
            Stopped::Refused(refusal, _) => refused(refusal),
            Stopped::Failed(error) => error,
        });
    Ok(signed?.concat())
}

/// Signs the group if the rules allow it, and advances `replay` over it.
fn sign(replay: &mut Replay, signer: &Signer, group: &Group) -> Result<Vec<Verified>, Stopped> {
    group.check_limits()?;
    let mut signed = Vec::new();
    for (mut envelope, draft) in
        decide(replay, signer.public_key(), group)?.into_iter().zip(&group.drafts)
    {
        envelope.prior = replay.head();
        let record = signer.sign_event(
            &envelope,
            draft.texts.0.iter().map(|(_, content)| Some(content.clone())).collect(),
        )?;
        replay.take(&record).map_err(|flaw| flaw_error(envelope.prior.size, &flaw))?;
        signed.push(record);
    }
    Ok(signed)
}

/// The group's envelopes in the first role that the rules accept, or the most telling refusal.
fn decide(replay: &mut Replay, signer: PublicKey, group: &Group) -> Result<Vec<Envelope>, Stopped> {
    let held = || replay.state.key(&signer).map_or(vec![Role::Agent], |key| key.roles);
    let mut roles = group.role.map_or_else(held, |role| vec![role]);
    roles.sort_by_key(|role| *role == Role::Owner);
    let (now, first) = (time::now(), replay.size());
    let mut refusals = Vec::new();
    for role in roles {
        let envelopes = group.envelopes(replay, signer, role, now);
        match group.rehearse(&mut replay.state, &envelopes, first) {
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

/// History is read by people who were not there, so a decision says why.
pub(crate) fn require_reason(reason: &str) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(Error::input(
            "no-reason",
            "the reason is empty",
            "say why, for whoever reads the history later",
        ));
    }
    Ok(())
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

fn refused(refusal: Refusal) -> Error {
    Error::refused(refusal.rule.id(), refusal.message, refusal.rule.next_step())
}

fn too_large(message: String) -> Error {
    Error::input("too-large", message, "keep the text short, and cite a file for the detail")
}
