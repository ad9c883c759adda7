//! Write-through: the database has each write before the journal, and each read starts from its head.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use ledger_format::{Body, Hash, Head, Record, Verified};

use super::{
    SyncOptions,
    backend::{Batch, Fetched, Mark},
    compare,
    exchange::Exchange,
    link::Link,
};
use crate::{
    Error, ErrorKind, Ledger, Result,
    ledger::{Upstream, flaw_error},
    project::Project,
    store::Folder,
};

/// Noting the published head costs a sync to disk. An old note only makes the next read longer.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const MAX_SYNCS_A_TURN: u32 = 4;

pub(crate) struct WriteThrough {
    exchange: Exchange,
    /// A read that was made before the store was taken.
    first_read: Option<Result<Fetched>>,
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
        if let Some(upstream) = WriteThrough::new(self.id(), self.root(), &folder)? {
            self.set_upstream(Some(Box::new(upstream)));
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
    /// Connects and reads before the store is taken, so that a slow database holds up only its caller.
    /// None unless the user has chosen write-through.
    pub fn start(project: &Project) -> Result<Option<Self>> {
        let (id, folder) = project.existing_store()?;
        let mut started = Self::new(id, project.root(), &folder)?;
        started.iter_mut().for_each(|it| it.first_read = Some(it.exchange.read_ahead()));
        Ok(started)
    }

    /// Whether the user's choice is still the one that it was made with.
    pub(super) fn goes_by(&self, link: &Link) -> bool {
        self.exchange.link.accepted == link.accepted
    }

    fn new(id: Hash, root: &Path, folder: &Folder) -> Result<Option<Self>> {
        let chosen = Link::read(folder)?.accepted.filter(|it| it.write_through);
        let exchange = chosen.map(|it| Exchange::new(id, root, folder, it, SyncOptions::default()));
        let with = |exchange| Self { exchange, first_read: None, turn: None, unsaved_since: None };
        Ok(exchange.transpose()?.map(with))
    }

    /// The events that follow the head of `ledger`. None if it takes a full sync to get in step.
    fn news(&mut self, ledger: &Ledger) -> Result<Option<Vec<Verified>>> {
        let mut first_read = self.first_read.take().transpose()?;
        if first_read.is_some() && self.exchange.reload_link()? {
            first_read = None;
        }
        let since = self.exchange.resumable().filter(|seen| seen.is(ledger.head()));
        let Some(since) = since.map(|seen| seen.mark.clone()) else { return Ok(None) };
        let mut fetched = first_read.map_or_else(|| self.exchange.remote.read(&since), Ok)?;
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
            && let Err(error) = self.exchange.save_link()
        {
            tracing::debug!(%error, "the published head was not noted; the next read will find it");
        }
    }
}

impl Upstream for WriteThrough {
    fn reattach(&self) -> fn(&mut Ledger) -> Result<()> {
        Ledger::attach_write_through
    }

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
        self.first_read = None;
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
            self.exchange.outgoing(None, (at.events..).zip(events.into_iter().map(Record::from)));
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
    if error.kind() != ErrorKind::Unavailable {
        return error;
    }
    let hint = format!(
        "{}. To work without it, run `credence remote set URL --no-write-through`",
        error.hint()
    );
    error.reworded(str::to_owned, &hint)
}
