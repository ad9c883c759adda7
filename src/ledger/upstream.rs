//! Write-through: something outside the store orders the log, and has each event before the journal.

use ledger_format::{Head, Verified};

use super::{
    Ledger,
    write::{self, NewEvents, Stopped},
};
use crate::{Error, Result};

/// A writer that waits for its turn loses only if the turn lapses, so a few attempts are plenty.
const WRITE_ATTEMPTS: u32 = 8;

/// The keeper of a shared log.
pub(crate) trait Upstream: Send + Sync {
    /// Brings `ledger` up to the shared head.
    fn catch_up(&mut self, ledger: &mut Ledger) -> Result<()>;

    /// Waits for the turn to write. Gives the events that follow the head of `ledger`.
    fn begin_turn(&mut self, ledger: &mut Ledger) -> Result<Vec<Verified>>;

    /// Stores `events`, which bring the log to `head`. False if another writer came first.
    fn publish(&mut self, events: Vec<Verified>, head: Head) -> Result<bool>;

    /// Called after every turn, whatever came of it.
    fn end_turn(&mut self, ledger: &mut Ledger);

    /// What gives a ledger its upstream again, after it has let go of the store.
    fn reattach(&self) -> fn(&mut Ledger) -> Result<()>;
}

impl Ledger {
    /// In write-through mode, takes in what other nodes have written; otherwise does nothing.
    ///
    /// Opening and writing do this by themselves. A program that keeps a ledger open calls it
    /// before each read, or it would go on serving a belief that was quarantined elsewhere.
    pub fn catch_up(&mut self) -> Result<()> {
        self.with_upstream(|ledger, upstream| upstream.catch_up(ledger))
    }

    pub(crate) fn set_upstream(&mut self, upstream: Option<Box<dyn Upstream>>) {
        self.upstream = upstream;
    }

    pub(super) fn append_through(&mut self, events: NewEvents) -> Result<(), Stopped> {
        self.with_upstream(|ledger, upstream| {
            for _ in 0..WRITE_ATTEMPTS {
                let mut was_overtaken = false;
                let written = upstream.begin_turn(ledger).map_err(Stopped::from).and_then(|news| {
                    ledger.transact(|replay, lines| {
                        write::take_all(replay, news.into_iter().map(Ok), lines)?;
                        let signed = events(replay)?;
                        write::add_lines(&signed, lines)?;
                        // A decision that rests on a failed read must not leave this machine.
                        if replay.state.has_failed() {
                            return Ok(());
                        }
                        // The commit point. After a crash here, the events come back with the next read.
                        was_overtaken = !upstream.publish(signed, replay.head())?;
                        if was_overtaken { Err(Stopped::from(overtaken())) } else { Ok(()) }
                    })
                });
                upstream.end_turn(ledger);
                if !was_overtaken {
                    return written;
                }
            }
            Err(overtaken().into())
        })
    }

    fn with_upstream<E>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut dyn Upstream) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(mut upstream) = self.upstream.take() else { return Ok(()) };
        let outcome = work(self, upstream.as_mut());
        self.upstream = Some(upstream);
        outcome
    }
}

fn overtaken() -> Error {
    Error::unavailable(
        "remote-busy",
        "other writers kept coming first; nothing was written",
        "try again",
    )
}
