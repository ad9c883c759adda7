//! Write-through: the database has each write before the journal, and each read starts from its head.

use std::time::{Duration, Instant};

use ledger_format::{Body, Head, Record, Verified};

use super::{
    backend::{Batch, Mark},
    compare,
    exchange::Exchange,
    link::Link,
};
use crate::{
    Error, Ledger, Result,
    ledger::{Upstream, flaw_error},
};

/// Noting the published head costs a sync to disk. An old note only makes the next read longer.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const MAX_SYNCS_A_TURN: u32 = 4;

struct WriteThrough {
    exchange: Exchange,
    /// What has been read or published, and is not yet known to be in the journal.
    turn: Option<Turn>,
    unsaved_since: Option<Instant>,
}

struct Turn {
    end: Mark,
    withheld: u64,
    erases: bool,
}

impl Ledger {
    /// Turns write-through on if the user has chosen it. It makes no connection yet.
    pub(crate) fn attach_write_through(&mut self) -> Result<()> {
        let folder = self.store_folder()?;
        if let Some(settings) = Link::read(&folder)?.accepted.filter(|it| it.write_through) {
            let exchange = Exchange::new(self.id(), self.root(), &folder, settings)?;
            self.set_upstream(Some(Box::new(WriteThrough {
                exchange,
                turn: None,
                unsaved_since: None,
            })));
        }
        Ok(())
    }

    /// For work that reads or changes the link, of which write-through keeps a copy.
    pub(super) fn without_write_through<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.set_upstream(None);
        let outcome = work(self);
        self.attach_write_through().and(outcome)
    }
}

impl WriteThrough {
    /// The events that follow the head of `ledger`. None if it takes a full sync to get in step.
    fn news(&mut self, ledger: &Ledger) -> Result<Option<Vec<Verified>>> {
        let since = self.exchange.resumable().filter(|seen| seen.is(ledger.head()));
        let Some(since) = since.map(|seen| seen.mark.clone()) else { return Ok(None) };
        let mut fetched = self.exchange.remote.read(&since)?;
        let only_adds_events = fetched.start == since
            && fetched.end.texts == since.texts
            && fetched.end.events == since.events + fetched.events.count();
        if !only_adds_events {
            return Ok(None);
        }
        self.turn = Some(Turn { end: fetched.end, withheld: 0, erases: false });
        let events = (since.events..).zip(compare::verified(&mut fetched.events)?);
        let checked =
            events.map(|(position, event)| event.map_err(|flaw| flaw_error(position, &flaw)));
        checked.collect::<Result<_>>().map(Some).map_err(|error| self.exchange.blame(error))
    }

    fn sync(&mut self, ledger: &mut Ledger) -> Result<()> {
        self.exchange.remote.release();
        let report = self.exchange.run(ledger, ledger.agent_signer().as_ref(), None)?;
        if report.merged && !report.void.is_empty() {
            let count = report.void.len();
            ledger.add_notice(format!(
                "{count} events lost a race when they were merged; `credence log` shows them"
            ));
        }
        Ok(())
    }

    fn save(&mut self) {
        if self.unsaved_since.take().is_some()
            && let Err(error) = self.exchange.save()
        {
            tracing::debug!(%error, "the published head was not noted; the next read will find it");
        }
    }
}

impl Upstream for WriteThrough {
    fn catch_up(&mut self, ledger: &mut Ledger) -> Result<()> {
        let caught_up = self.news(ledger).and_then(|news| match news {
            None => self.sync(ledger),
            Some(news) if news.is_empty() => Ok(()),
            Some(news) => {
                ledger.ingest(news.into_iter().map(Ok)).map_err(|error| self.exchange.blame(error))
            }
        });
        self.end_turn(ledger);
        caught_up.map_err(with_way_out)
    }

    fn begin_turn(&mut self, ledger: &mut Ledger) -> Result<Vec<Verified>> {
        for _ in 0..MAX_SYNCS_A_TURN {
            self.exchange.remote.hold();
            match self.news(ledger).map_err(with_way_out)? {
                Some(news) => return Ok(news),
                None => self.sync(ledger)?,
            }
        }
        Err(Error::unavailable(
            "remote-busy",
            "the remote keeps gaining text; nothing was written",
            "try again",
        ))
    }

    fn publish(&mut self, events: Vec<Verified>, head: Head) -> Result<bool> {
        let Some(Turn { end: at, .. }) = self.turn.take() else { return Ok(false) };
        let erases = events.iter().any(|event| matches!(event.body(), Some(Body::Erase(_))));
        let (events, withheld) =
            self.exchange.outgoing((at.events..).zip(events.into_iter().map(Record::from)));
        let end = self
            .exchange
            .remote
            .append(&at, &Batch { events, texts: Vec::new(), root: head.root })?;
        self.turn = end.map(|end| Turn { end, withheld, erases });
        Ok(self.turn.is_some())
    }

    fn end_turn(&mut self, ledger: &mut Ledger) {
        self.exchange.remote.release();
        let was_behind = self.exchange.link.unpulled > 0;
        let is_noted = !was_behind
            && self.exchange.resumable().is_some_and(|seen| seen.mark.events == ledger.size());
        let Some(turn) =
            self.turn.take().filter(|turn| turn.end.events == ledger.size() && !is_noted)
        else {
            return;
        };
        self.exchange.note(
            turn.end,
            ledger.head(),
            Some(self.exchange.settings.up_to),
            turn.withheld,
        );
        if self.unsaved_since.get_or_insert_with(Instant::now).elapsed() >= SAVE_INTERVAL
            || was_behind
        {
            self.save();
        }
        if turn.erases && !matches!(self.exchange.blank_erased(ledger), Ok(0)) {
            tracing::warn!(
                "the database still holds erased text; run `credence sync` as the owner of its tables"
            );
        }
    }
}

impl Drop for WriteThrough {
    fn drop(&mut self) {
        self.save();
    }
}

fn with_way_out(error: Error) -> Error {
    if !matches!(error.code(), "remote-unreachable" | "remote-failed") {
        return error;
    }
    let hint = format!(
        "{}. To work without it, run `credence remote set URL --no-write-through`",
        error.hint()
    );
    error.reworded(str::to_owned, &hint)
}
