//! Drafts of events, and their rehearsal against the rules before anything is signed.

use std::ops::Range;

use ledger_format::{
    self as format, Body, Content, ContentRef, Envelope, EventId, Extended, Hash,
    MAX_CONTENT_BYTES, PublicKey, Role, Sensitivity, Slot, Timestamp,
};

use super::replay::Replay;
use crate::{
    Error, Result,
    rules::{self, PlacedEvent, Refusal, Rule, State},
};

/// Unsigned events that take effect together or not at all.
#[derive(Clone, Default)]
pub(crate) struct Group {
    pub(super) drafts: Vec<Draft>,
    pub(super) role: Option<Role>,
    /// The repository that it is for, if that is not the ledger's own.
    pub(super) repository: Option<super::Repository>,
}

#[derive(Clone)]
pub(super) struct Draft {
    id: EventId,
    pub(super) body: Extended,
    texts: Texts,
}

/// The place in the log at which a group is tried.
pub(super) struct Rehearsal {
    /// The position of its first event.
    pub first: u64,
    /// The positions of events that came after the group was drafted.
    pub unseen: Range<u64>,
    /// Whether a group that passes stays in the state, for the next to build on.
    pub keeps_effects: bool,
}

/// The text of one event.
#[derive(Clone, Default)]
pub(crate) struct Texts(Vec<(ContentRef, Content)>);

impl Group {
    /// A group of one event.
    pub fn of<B: Into<Extended>>(build: impl FnOnce(&mut Texts) -> B) -> Self {
        let mut group = Self::default();
        group.push(build);
        group
    }

    /// Adds an event, and gives the id that it will have.
    pub fn push<B: Into<Extended>>(&mut self, build: impl FnOnce(&mut Texts) -> B) -> EventId {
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
    pub(super) fn envelopes(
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

    /// Judges the group as replay will. A refusal comes with its event, and leaves the state as it was.
    pub(super) fn rehearse(
        &self,
        state: &mut State,
        envelopes: &[Envelope],
        Rehearsal { first, unseen, keeps_effects }: &Rehearsal,
    ) -> Result<(), (Refusal, &Body)> {
        let judged = self.drafts.iter().zip(envelopes).zip(*first..).try_for_each(
            |((draft, envelope), position)| {
                let placed = PlacedEvent {
                    envelope,
                    body: &draft.body.body,
                    extras: &draft.body.extras,
                    touched: envelope.signer.can_show_touch(),
                    position,
                    fork: if unseen.is_empty() { position } else { unseen.start },
                    has_seen: &|position| !unseen.contains(&position),
                };
                let permit =
                    rules::decide(state, &placed).map_err(|refusal| (refusal, &draft.body.body))?;
                if envelope.following > 0 || *keeps_effects {
                    rules::apply(state, permit);
                }
                Ok(())
            },
        );
        if judged.is_ok() && *keeps_effects {
            state.keep();
        }
        state.roll_back();
        judged
    }
}

impl Draft {
    pub fn content(&self) -> Vec<Option<Content>> {
        self.texts.0.iter().map(|(_, content)| Some(content.clone())).collect()
    }
}

impl Texts {
    pub fn add(&mut self, text: &str, sensitivity: Sensitivity) -> Slot {
        let content = Content { salt: rand::random(), text: text.to_owned() };
        self.0.push((ContentRef { sensitivity, digest: content.digest() }, content));
        Slot { slot: self.0.len() as u32 - 1 }
    }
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

pub(super) fn too_large(message: String) -> Error {
    Error::input("too-large", message, "keep the text short, and cite a file for the detail")
}
