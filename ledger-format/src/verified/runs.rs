//! One signature for many events: a run of covered events, and the `cover` that lists their leaves.

use super::Verified;
use crate::{Body, Flaw, Record};

/// The most events under one cover. With it they still fit in one merge.
pub const MAX_COVERED_EVENTS: usize = 100_000;

/// A record after the check of its own signature, if it has one.
pub(crate) enum Checked {
    Signed(Verified),
    Covered(Box<Record>),
}

/// Covered events that wait for their cover.
#[derive(Default)]
pub(crate) struct Run(Vec<Record>);

impl Run {
    /// Takes the next record, and hands `release` each event that is now verified, in order.
    /// After a flaw the events that were waiting are still here, and never verified.
    pub fn push(&mut self, next: Checked, mut release: impl FnMut(Verified)) -> Result<(), Flaw> {
        match next {
            Checked::Covered(record) if self.0.len() < MAX_COVERED_EVENTS => self.0.push(*record),
            Checked::Signed(event) if self.0.is_empty() || self.is_covered_by(&event) => {
                self.0.drain(..).for_each(|record| release(Verified(record.into())));
                release(event);
            }
            _ => return Err(Flaw::Signature),
        }
        Ok(())
    }

    pub fn waiting(&self) -> usize {
        self.0.len()
    }

    fn is_covered_by(&self, cover: &Verified) -> bool {
        let Some(Body::Cover(listed)) = cover.body() else { return false };
        let ends_a_group = |record: &Record| record.envelope().following == 0;
        self.0.iter().map(Record::leaf).eq(listed.leaves.iter().copied())
            && self.0.iter().all(|record| may_cover(cover, record))
            && self.0.last().is_some_and(ends_a_group)
            && ends_a_group(cover)
    }
}

impl Verified {
    /// Checks one covered event against its cover, without the rest of its run.
    pub fn check_covered(record: Record, cover: &Self) -> Result<Self, Flaw> {
        let is_listed =
            matches!(cover.body(), Some(Body::Cover(it)) if it.leaves.contains(&record.leaf()));
        (is_listed && may_cover(cover, &record)).then(|| Self(record.into())).ok_or(Flaw::Signature)
    }
}

fn may_cover(cover: &Verified, record: &Record) -> bool {
    record.signature().is_covered()
        && !cover.signature().is_covered()
        && record.envelope().signer == cover.envelope().signer
        && (cover.had_touch() || !record.had_touch())
        && !matches!(record.body(), Some(Body::Genesis(_) | Body::Merge(_)))
}
