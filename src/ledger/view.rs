//! A ledger at one moment, for reading.

use std::ops::{Deref, Range};

use ledger_format::{Body, Earlier, EventId, Hash, Head, PublicKey, Record};

use super::{
    Outcome, Repository, Topic,
    index::{self, Mention},
    replay::Replay,
};
use crate::{
    Error, Result, progress,
    rules::{Belief, Claim, Key, State, classes::Counted},
};

/// Fewer digits than this would match by accident.
const MIN_ID_DIGITS: usize = 4;

/// The rules' state, which it dereferences to, and the events that led to it.
pub(crate) struct View<'a> {
    state: &'a State,
    /// May run past `head`.
    log: &'a State,
    pub ledger_id: Hash,
    pub head: Head,
    /// The repository that it is read for.
    pub repository: &'a Repository,
}

impl<'a> View<'a> {
    pub(super) fn new(replay: &'a Replay, log: &'a State, repository: &'a Repository) -> Self {
        Self {
            state: &replay.state,
            log,
            ledger_id: replay.ledger_id(),
            head: replay.head(),
            repository,
        }
    }

    /// The same log, with the rules' state as it was at some earlier point.
    pub fn with_state(&self, state: &'a State) -> Self {
        Self { state, ..*self }
    }

    /// The same moment, as another repository sees it.
    pub fn in_repository(&self, repository: &'a Repository) -> Self {
        Self { repository, ..*self }
    }

    pub fn record(&self, position: u64) -> Option<Record> {
        index::record_at(self.log, position).filter(|_| position < self.head.size)
    }

    /// The Merkle root of the first `size` events, or of all of them if there are fewer.
    pub fn root_at(&self, size: u64) -> Hash {
        if size >= self.head.size {
            return self.head.root;
        }
        let log = index::Logged(self.log);
        let mut frontier = log.frontier_near(size);
        frontier.extend(log.leaves(frontier.size()..size));
        frontier.head().root
    }

    pub fn known_record(&self, position: u64) -> Result<Record> {
        self.record(position).ok_or_else(|| {
            let message =
                format!("there is no position {position}: the log has {} events", self.head.size);
            Error::input(
                "bad-position",
                message,
                "positions count from 0; `credence log` shows them",
            )
        })
    }

    pub fn records(&self, positions: Range<u64>) -> impl Iterator<Item = (u64, Record)> + use<'a> {
        let (start, end) = (positions.start, positions.end.min(self.head.size));
        progress::count(index::records(self.log, start..end), end.saturating_sub(start))
    }

    /// The cover that signs for the event at `position`. None if that has a signature of its own.
    pub fn cover_of(&self, position: u64) -> Option<(u64, Record)> {
        index::cover_of(self.log, position..self.head.size)
    }

    pub fn position_of(&self, event: EventId) -> Option<u64> {
        index::position_of(self.log, event).filter(|position| *position < self.head.size)
    }

    /// Why the event at `position` has no effect; none if it has.
    pub fn outcome(&self, position: u64) -> Option<Outcome> {
        self.log.get(&position.to_be_bytes())
    }

    /// The positions of the events on a topic, in order, whether or not they took effect.
    pub fn mentions(&self, topic: Topic) -> Vec<u64> {
        let keys = self.log.scan::<Mention>(&topic.key()).map(|(key, _)| key);
        let positions = keys.filter_map(|key| key.last_chunk().copied().map(u64::from_be_bytes));
        positions.take_while(|position| *position < self.head.size).collect()
    }

    /// The events on a topic that took effect.
    pub fn effective(&self, topic: Topic) -> impl Iterator<Item = (u64, Record)> + use<'_, 'a> {
        let positions =
            self.mentions(topic).into_iter().filter(|position| self.outcome(*position).is_none());
        positions.filter_map(|position| Some((position, self.record(position)?)))
    }

    /// The beliefs whose claims are on a [`Topic::Statement`] or [`Topic::Predicate`].
    pub fn beliefs_on(&self, topic: Topic) -> Vec<(Belief, Claim)> {
        let claims =
            self.effective(topic).filter_map(|(_, record)| self.claim(record.envelope().id));
        claims.filter_map(|claim| Some((self.belief(claim.belief?)?, claim))).collect()
    }

    /// The classes of this repository's beliefs, and of those for all. A view of the past has none.
    pub fn classes_here(&self) -> impl Iterator<Item = Counted> {
        let is_here =
            |repo: &Option<String>| repo.is_none() || repo.as_deref() == self.repository.name();
        self.rows().filter(move |it: &Counted| is_here(&it.class.repo))
    }

    /// A claim's statement, unless it is erased or withheld. It has not been through the gate.
    pub fn statement(&self, claim: &Claim) -> Option<String> {
        let record = self.record(claim.position)?;
        let Some(Body::Claim(body)) = record.body() else { return None };
        record.text(body.statement).map(str::to_owned)
    }

    /// The name of a key's principal, or its fingerprint if it has none.
    pub fn principal_of(&self, key: &PublicKey) -> String {
        self.key(key).map_or_else(|| key.to_string(), |key| key.principal)
    }

    /// The enrolled, unrevoked key.
    pub fn active_key(&self, key: &PublicKey) -> Result<Key> {
        self.key(key).filter(|key| key.revoked_at.is_none()).ok_or_else(|| {
            Error::refused(
                "authority",
                format!("key {key} is not enrolled, or has been revoked"),
                "use a key from `credence key list`, or ask for this one to be enrolled with `credence key add`",
            )
        })
    }

    /// The belief that `typed` names: its id or its claim's, or a unique start or end of either.
    pub fn find_belief(&self, typed: &str) -> Result<(Belief, Claim)> {
        let id = self.find("belief", typed, |id| {
            self.belief(id).map(|belief| belief.id).or_else(|| self.claim(id)?.belief)
        })?;
        let belief = self.known_belief(id)?;
        self.claim_of(&belief).map(|claim| (belief, claim))
    }

    /// The belief that the event at `position` adopted.
    pub fn belief_at(&self, position: u64) -> Option<Belief> {
        self.belief(self.record(position)?.envelope().id)
    }

    pub fn known_belief(&self, id: EventId) -> Result<Belief> {
        self.belief(id).ok_or_else(|| unknown("belief", &id.to_string()))
    }

    pub fn claim_of(&self, belief: &Belief) -> Result<Claim> {
        self.claim(belief.claim).ok_or_else(|| unknown("claim", &belief.claim.to_string()))
    }

    /// The claim that `typed` names, in the same ways.
    pub fn find_claim(&self, typed: &str) -> Result<(EventId, Claim)> {
        let id = self.find("claim", typed, |id| {
            self.claim(id).map(|_| id).or_else(|| Some(self.belief(id)?.claim))
        })?;
        self.claim(id).map(|claim| (id, claim)).ok_or_else(|| unknown("claim", typed))
    }

    fn find(
        &self,
        noun: &str,
        typed: &str,
        resolve: impl Fn(EventId) -> Option<EventId>,
    ) -> Result<EventId> {
        let like = self.events_like(typed).ok_or_else(|| {
            let message = format!("{typed:?} is not the id of a {noun}");
            Error::input(
                "unknown-id",
                message,
                "give at least four hex digits from its start or end",
            )
        })?;
        let mut found: Vec<_> = like.filter_map(|(id, _)| resolve(id)).take(64).collect();
        found.sort_unstable();
        found.dedup();
        match found[..] {
            [] => Err(unknown(noun, typed)),
            [id] => Ok(id),
            [first, second, ..] => Err(Error::ambiguous(
                format!("{typed:?} matches more than one {noun}, such as {first} and {second}"),
                "give more digits; those at the end differ most",
            )),
        }
    }

    /// The events whose ids start or end with what was `typed`, and their positions. None if that
    /// is no part of an id.
    pub fn events_like(&self, typed: &str) -> Option<impl Iterator<Item = (EventId, u64)>> {
        let digits = typed.trim().trim_start_matches("belief/").trim_start_matches("id/");
        let digits = Some(digits.replace('-', "")).filter(|digits| {
            (MIN_ID_DIGITS..=32).contains(&digits.len())
                && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        })?;
        let part = u128::from_str_radix(&digits, 16).ok()?;
        Some(index::events_like(self.log, self.head.size, part, 4 * digits.len() as u32))
    }
}

impl Deref for View<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.state
    }
}

fn unknown(noun: &str, typed: &str) -> Error {
    Error::input(
        "unknown-id",
        format!("there is no {noun} {typed:?}"),
        "`credence log` lists what the ledger holds",
    )
}
