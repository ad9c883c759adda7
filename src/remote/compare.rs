//! Lays another copy of the ledger beside ours: where the two part, and whose text is fuller.

use std::collections::{HashMap, HashSet};

use ledger_format::{EventId, Flaw, Hash, Head, Reader, Record, Sensitivity, Verified};

use super::backend::{Spool, for_each_line};
use crate::{
    Error, Ledger, Result,
    ledger::{View, flaw_error},
};

/// Events by leaf, for the text that they hold.
pub(super) type Texts = HashMap<Hash, Record>;

pub(super) struct Comparison {
    /// The two copies agree on this many events.
    pub fork: u64,
    /// How the other goes on from there, with our text added.
    pub theirs: Vec<Verified>,
    /// How many of those we lack.
    pub new: u64,
    /// Text that we lack, of events that we have.
    pub gained: Texts,
    /// The events of which the other lacks text that it may have.
    pub owed: Vec<EventId>,
    /// The pieces of text that it lacks and may not have.
    pub withheld: u64,
    /// What ends the other copy early, and its position. The other fields are about the sound part.
    pub flaw: Option<(u64, Flaw)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    /// We have each of their events.
    NothingNew,
    /// Their log goes on where ours ends.
    Behind,
    /// They have each of our events, in another order.
    Carried,
    /// Each side has events that the other lacks.
    Diverged,
}

impl Comparison {
    /// `events` start at position `start`, and the other copy may have text `up_to` that level.
    pub fn of(
        ledger: &mut Ledger,
        start: u64,
        events: impl Iterator<Item = Result<Verified, Flaw>>,
        mut texts: Texts,
        up_to: Sensitivity,
    ) -> Result<Self> {
        let mut it = Self {
            fork: start,
            theirs: Vec::new(),
            new: 0,
            gained: Texts::new(),
            owed: Vec::new(),
            withheld: 0,
            flaw: None,
        };
        ledger.read(|view| {
            for (position, event) in (start..).zip(events) {
                let mut event = match event {
                    Ok(event) => event,
                    Err(flaw @ Flaw::Unreadable(_)) => return Err(flaw_error(position, &flaw)),
                    Err(flaw) => {
                        it.flaw = Some((position, flaw));
                        break;
                    }
                };
                if position == 0 && event.leaf() != view.ledger_id {
                    return Err(another_ledger(event.leaf(), view.ledger_id));
                }
                if let Some(fuller) = texts.remove(&event.leaf()) {
                    event.attach_from(&fuller);
                }
                let ours = our_copy(view, &event);
                if let Some((_, ours)) = &ours {
                    it.note_gain(view, ours, &event);
                    if !crate::beliefs::holds_back_credential(Some(view), ours) {
                        it.note_debt(ours, &event, up_to);
                    }
                    event.attach_from(ours);
                }
                match ours {
                    Some((here, _)) if here == position && it.theirs.is_empty() => it.fork += 1,
                    _ => it.theirs.push(event),
                }
            }
            for fuller in texts.values() {
                our_copy(view, fuller)
                    .iter()
                    .for_each(|(_, ours)| it.note_gain(view, ours, fuller));
            }
            Ok(())
        })?;
        match ledger.keep_sound_part(it.fork, &mut it.theirs)? {
            // The unreadable line is what left the group unfinished.
            Some((_, Flaw::Incomplete)) if it.flaw.is_some() => {}
            earlier => it.flaw = earlier.or(it.flaw),
        }
        it.new = ledger.read(|view| {
            Ok(it.theirs.iter().filter(|event| our_copy(view, event).is_none()).count() as u64)
        })?;
        Ok(it)
    }

    /// The number of events in the other copy.
    pub fn their_size(&self) -> u64 {
        self.fork + self.theirs.len() as u64
    }

    /// The head of the other copy's first `size` events, or of all of them if there are fewer.
    pub fn head_at(&self, ledger: &Ledger, size: u64) -> Head {
        let mut tree = ledger.frontier_at(self.fork.min(size));
        let later = self.theirs.iter().take(size.saturating_sub(self.fork) as usize);
        tree.extend(later.map(|event| event.leaf()));
        tree.head()
    }

    pub fn overlap(&self, ledger: &Ledger) -> Result<Overlap> {
        if self.theirs.is_empty() {
            return Ok(Overlap::NothingNew);
        } else if self.fork == ledger.size() {
            return Ok(Overlap::Behind);
        }
        let theirs: HashSet<Hash> = self.theirs.iter().map(|event| event.leaf()).collect();
        let has_all = ledger.read(|view| {
            Ok(view
                .records(self.fork..view.head.size)
                .all(|(_, ours)| theirs.contains(&ours.leaf())))
        })?;
        Ok(if has_all { Overlap::Carried } else { Overlap::Diverged })
    }

    /// Makes their log ours, with the text of both.
    pub fn adopt(self, ledger: &mut Ledger) -> Result<()> {
        if self.fork == ledger.size() && self.gained.is_empty() {
            return ledger.ingest(self.theirs.into_iter().map(Ok));
        }
        ledger.rewrite(self.fork, &self.gained, self.theirs)
    }

    /// Keeps our log, and adds their text to it.
    pub fn adopt_text(&self, ledger: &mut Ledger) -> Result<()> {
        if self.gained.is_empty() {
            Ok(())
        } else {
            ledger.rewrite(ledger.size(), &self.gained, Vec::new())
        }
    }

    fn note_gain(&mut self, view: &View, ours: &Record, theirs: &Record) {
        if only_in(theirs, ours).next().is_some() && !view.is_erased(ours.envelope().id) {
            self.gained.insert(theirs.leaf(), theirs.clone());
        }
    }

    fn note_debt(&mut self, ours: &Record, theirs: &Record, up_to: Sensitivity) {
        self.withheld += only_in(ours, theirs).filter(|level| *level > up_to).count() as u64;
        if only_in(ours, theirs).any(|level| level <= up_to) {
            self.owed.push(ours.envelope().id);
        }
    }
}

/// The spooled events, each signature checked.
pub(super) fn verified(events: &mut Spool) -> Result<impl Iterator<Item = Result<Verified, Flaw>>> {
    let reader = if events.count() > 0 { Some(Reader::new(events.read()?)) } else { None };
    Ok(reader.into_iter().flatten())
}

/// A late text counts only where it matches the digests of a verified event, so a bad line is passed over.
pub(super) fn late_texts(mut lines: Spool) -> Result<Texts> {
    let mut texts = Texts::new();
    for_each_line(lines.read()?, |line| {
        if let Ok(record) = Record::from_line(line) {
            texts
                .entry(record.leaf())
                .and_modify(|known| _ = known.attach_from(&record))
                .or_insert(record);
        }
        Ok(())
    })?;
    Ok(texts)
}

fn our_copy(view: &View, event: &Record) -> Option<(u64, Record)> {
    let position = view.position_of(event.envelope().id)?;
    view.record(position).filter(|ours| ours.leaf() == event.leaf()).map(|ours| (position, ours))
}

/// The sensitivity of each piece of text that `one` has and `other` lacks.
fn only_in(one: &Record, other: &Record) -> impl Iterator<Item = Sensitivity> {
    let pieces = one.content().iter().zip(other.content()).zip(&one.envelope().content);
    pieces
        .filter(|((one, other), _)| one.is_some() && other.is_none())
        .map(|(_, signed)| signed.sensitivity)
}

fn another_ledger(theirs: Hash, ours: Hash) -> Error {
    Error::refused(
        "ledger-id",
        format!("it differs from position 0 on: it is ledger {theirs}, not {ours}"),
        "check where it came from; two ledgers cannot be joined",
    )
}
