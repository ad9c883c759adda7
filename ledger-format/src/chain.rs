//! Checks that events form one history: ledger id, signed roots, unique ids, groups and merges.

mod carry;
mod leaves;

use std::collections::BTreeSet;

use carry::Carry;
use leaves::Leaves;
pub use leaves::{Earlier, NothingEarlier};

use crate::{Body, Flaw, Hash, Head, PublicKey, Record, Role, merkle::Frontier};

/// The structure of a log, built up one event at a time. After a flaw, discard it.
#[derive(Debug, Default)]
pub struct Chain {
    ledger: Hash,
    leaves: Leaves,
    /// Ids mostly rise, so a tree stays in the cache, and it never holds two copies while it grows.
    ids: BTreeSet<u128>,
    /// The signer of the unfinished group, and how many of its events are still owed.
    group: Option<(PublicKey, u32)>,
    /// The merge that carried the newest event, or that is the newest event.
    carry: Option<Carry>,
    /// Whether the newest event is covered, so that its cover is still to come.
    awaits_cover: bool,
}

/// Where an event landed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Its position, from 0.
    pub position: u64,
    /// The position of the outermost merge that carried it in, if one did.
    pub carried_by: Option<u64>,
    /// How far the history that it was signed over agrees with the log. Unless it was carried, its position.
    pub fork: u64,
}

impl Chain {
    /// Continues a log that is whole up to `frontier`. What came before is asked of [`Earlier`].
    pub fn resume(ledger: Hash, frontier: Frontier) -> Self {
        Self { ledger, leaves: Leaves::after(frontier), ..Self::default() }
    }

    /// The ledger's id; zero before the first event.
    pub fn ledger(&self) -> Hash {
        self.ledger
    }

    /// The tree so far.
    pub fn frontier(&self) -> &Frontier {
        self.leaves.frontier()
    }

    /// The head that the log had at `size`, if it has been that long.
    pub fn head_at(&self, size: u64, earlier: &dyn Earlier) -> Option<Head> {
        self.leaves.frontier_at(size, earlier).map(|frontier| frontier.head())
    }

    /// Whether the log may end here: not empty, and not inside a group, a run of covered events or a merge.
    pub fn is_whole(&self) -> bool {
        self.frontier().size() > 0
            && self.group.is_none()
            && !self.awaits_cover
            && self.carry.as_ref().is_none_or(Carry::is_finished)
    }

    /// Whether the event at `position` lies under the root that the newest event signed.
    pub fn newest_has_seen(&self, position: u64) -> bool {
        position.saturating_add(1) < self.frontier().size()
            && self.carry.as_ref().is_none_or(|carry| carry.newest_has_seen(position))
    }

    /// Appends an event. It does not check the signature.
    pub fn push(&mut self, record: &Record, earlier: &dyn Earlier) -> Result<Placement, Flaw> {
        let envelope = record.envelope();
        let position = self.frontier().size();
        if position == 0 {
            check_genesis(record)?;
            self.ledger = record.leaf();
        } else if envelope.ledger != self.ledger {
            return Err(Flaw::LedgerId);
        }
        self.carry.take_if(|carry| carry.is_finished());
        let placement = match &mut self.carry {
            Some(carry) => Placement {
                position,
                carried_by: Some(carry.position()),
                fork: carry.admit(record)?,
            },
            None if envelope.prior == self.leaves.frontier().head() => {
                Placement { position, carried_by: None, fork: position }
            }
            None => return Err(Flaw::Chain),
        };
        if earlier.has_event(envelope.id) || !self.ids.insert(u128::from_be_bytes(envelope.id.0)) {
            return Err(Flaw::Duplicate);
        }
        self.follow_group(record)?;
        self.awaits_cover = record.signature().is_covered();
        self.leaves.push(record.leaf());
        if let Some(Body::Merge(merge)) = record.body() {
            self.carry.get_or_insert_with(|| Carry::new(position)).open_view(
                merge,
                &self.leaves,
                earlier,
            )?;
        }
        if let Some(carry) = &mut self.carry {
            carry.note_placed(record.leaf(), position)?;
            if carry.is_finished() && self.group.is_some() {
                return Err(Flaw::Merge);
            }
        }
        Ok(placement)
    }

    fn follow_group(&mut self, record: &Record) -> Result<(), Flaw> {
        let (signer, following) = (record.envelope().signer, record.envelope().following);
        let continues = self.group.is_none_or(|open| open == (signer, following + 1));
        let is_grouped = self.group.is_some() || following > 0;
        if !continues
            || is_grouped && matches!(record.body(), Some(Body::Merge(_) | Body::Genesis(_)))
        {
            return Err(Flaw::Group);
        }
        self.group = (following > 0).then_some((signer, following));
        Ok(())
    }
}

fn check_genesis(record: &Record) -> Result<(), Flaw> {
    let envelope = record.envelope();
    match record.body() {
        Some(Body::Genesis(genesis)) if !crate::knows_versions(genesis.format, genesis.rules) => {
            Err(Flaw::NewerRelease)
        }
        Some(Body::Genesis(_))
            if envelope.ledger == Hash::default()
                && envelope.role == Role::Owner
                && !envelope.signer.is_weak() =>
        {
            Ok(())
        }
        _ => Err(Flaw::Genesis),
    }
}
