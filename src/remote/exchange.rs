//! One node and one remote, brought to the same head.
//!
//! The remote changes first and the journal second, and what was seen is noted last. A crash between
//! any two of these leaves the next sync to find our own events among those that it pulls.

use std::{collections::BTreeSet, thread, time::Duration};

use ledger_format::{Body, EventId, Head, Record, Sensitivity};

use super::{
    RemoteSettings, Synced,
    address::Address,
    backend::{Batch, Fetched, Line, Mark, Remote},
    compare::{self, Comparison, Standing},
    link::{Link, Seen},
    report::Watch,
};
use crate::{Error, ErrorKind, Ledger, Result, Signer, rules::Erased, store::Folder, time};

const MAX_ROUNDS: u32 = 12;
const BACK_OFF_MILLISECONDS: u64 = 40;
/// Each merge that is kept unpublished nests in the next, and a log allows only 64 levels.
const MAX_UNPUBLISHED_MERGES: usize = 16;

pub(super) struct Exchange {
    pub remote: Box<dyn Remote>,
    pub settings: RemoteSettings,
    pub link: Link,
    /// Where the link is saved. None for a remote that is used once, beside the accepted one.
    pub folder: Option<Folder>,
    /// Whether unpublished events are set aside instead of pushed.
    pub discards: bool,
}

/// What one round of a sync leaves to the next.
#[derive(Default)]
struct Pending {
    /// The events of which the remote lacks text that it may have.
    owed: BTreeSet<EventId>,
    discarded: Vec<Record>,
}

/// What came of pushing a merge.
enum Pushed {
    Published(Mark),
    /// Another node came first. The merge is dropped, and the next round signs another.
    Overtaken,
    /// The merge is kept here all the same, so that what it brings in takes effect.
    Failed(Error),
}

impl Exchange {
    /// Makes no connection yet.
    pub fn new(
        id: ledger_format::Hash,
        project: &std::path::Path,
        folder: &Folder,
        settings: RemoteSettings,
    ) -> Result<Self> {
        let remote = Address::parse(&settings.url)?.remote(id, project, &folder.mirror())?;
        Ok(Self {
            remote,
            settings,
            link: Link::read(folder)?,
            folder: Some(folder.clone()),
            discards: false,
        })
    }

    /// What was last seen, if it can be read on from: text that may now go needs a full comparison.
    pub fn resumable(&self) -> Option<&Seen> {
        self.link
            .seen_at(&self.settings.url)
            .filter(|seen| seen.shared_up_to >= Some(self.settings.up_to))
    }

    /// Pulls, merges if need be, and pushes. `fetched` may hold a first read made earlier.
    pub fn run(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        mut fetched: Option<Fetched>,
    ) -> Result<Synced> {
        ledger.require_undamaged()?;
        let (mut report, mut pending) = (Synced::default(), Pending::default());
        let is_held = |seen: &&Seen| seen.is(ledger.frontier_at(seen.mark.events).head());
        let mut since =
            self.resumable().filter(is_held).map(|seen| seen.mark.clone()).unwrap_or_default();
        fetched.take_if(|fetched| fetched.start != since);
        for round in 0..MAX_ROUNDS {
            if round > 0 {
                thread::sleep(Duration::from_millis(rand::random_range(
                    0..BACK_OFF_MILLISECONDS * u64::from(round),
                )));
                self.remote.hold();
            }
            let is_done =
                fetched.take().map_or_else(|| self.remote.read(&since), Ok).and_then(|fetched| {
                    let Some(end) =
                        self.pull(ledger, signer, fetched, &mut pending, &mut report)?
                    else {
                        return Ok(false);
                    };
                    since = end;
                    self.push(ledger, &since, &pending.owed, &mut report)
                });
            self.remote.release();
            if is_done? {
                report.withheld = self.link.seen.as_ref().map_or(0, |seen| seen.withheld);
                report.erased_on_remote = self.blank_erased(ledger)?;
                return Ok(report);
            }
        }
        let message = format!(
            "`{}` moved {MAX_ROUNDS} times while this node tried to push",
            self.settings.url
        );
        Err(Error::unavailable("remote-busy", message, "nothing here is lost; try again"))
    }

    /// The lines of these events, as far as their text may go, and how many pieces of it may not.
    pub fn outgoing(&self, events: impl Iterator<Item = (u64, Record)>) -> (Vec<Line>, u64) {
        let (mut withheld, pieces) =
            (0, |event: &Record| event.content().iter().flatten().count() as u64);
        let lines = events.map(|(position, mut event)| {
            withheld += pieces(&event);
            event.detach(|piece| piece.sensitivity > self.settings.up_to);
            withheld -= pieces(&event);
            Line::of(position, &event)
        });
        (lines.collect(), withheld)
    }

    /// Notes that the remote ends at `mark`, and lacks `withheld` more pieces of text than it did.
    pub fn note(
        &mut self,
        mark: Mark,
        head: Head,
        shared_up_to: Option<Sensitivity>,
        withheld: u64,
    ) {
        let withheld =
            withheld + self.link.seen_at(&self.settings.url).map_or(0, |seen| seen.withheld);
        let (url, root) = (self.settings.url.clone(), head.root.to_string());
        self.link.seen =
            Some(Seen { url, mark, root, shared_up_to, withheld, time: time::now().0 });
        self.link.unpulled = 0;
    }

    pub fn save(&self) -> Result<()> {
        self.folder.as_ref().map_or(Ok(()), |folder| self.link.write(folder))
    }

    /// Has the remote drop erased text. Gives the number of events whose text it may still hold.
    pub fn blank_erased(&mut self, ledger: &Ledger) -> Result<u64> {
        let erased: Vec<(u64, Record)> = ledger.read(|view| {
            let ids =
                view.scan::<Erased>(&[]).filter_map(|(id, _)| id.try_into().ok().map(EventId));
            Ok(ids
                .filter_map(|id| view.position_of(id))
                .filter_map(|at| Some((at, view.record(at)?)))
                .collect())
        })?;
        if erased.is_empty() {
            return Ok(0);
        }
        let could_have_gone = |(_, event): &&(u64, Record)| {
            event.envelope().content.iter().any(|piece| piece.sensitivity <= self.settings.up_to)
        };
        let doubtful = erased.iter().filter(could_have_gone).count() as u64;
        let bare = self.outgoing(erased.into_iter()).0;
        Ok(self.remote.blank(&bare)?.unwrap_or(doubtful))
    }

    /// Makes our log begin with the remote's, and gives the remote's end. None if a merge came too late.
    fn pull(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        fetched: Fetched,
        Pending { owed, discarded }: &mut Pending,
        report: &mut Synced,
    ) -> Result<Option<Mark>> {
        let Fetched { start, mut end, mut events, texts } = fetched;
        let (events, texts) = (compare::verified(&mut events)?, compare::late_texts(texts)?);
        let published = self.link.seen.as_ref().map_or(0, |seen| seen.mark.events);
        let compared = Comparison::of(ledger, start.events, events, texts, self.settings.up_to);
        self.save_unpulled(match &compared {
            Ok(compared) => compared.new,
            Err(error) if error.code() == "ledger-id" => 0,
            Err(_) => end.events.saturating_sub(published),
        })?;
        let mut compared = compared.map_err(|error| self.blame(error))?;
        self.require_published_head(ledger, &compared, &end)?;
        let (watch, mut standing) =
            (Watch::start(ledger, compared.fork)?, compared.standing(ledger)?);
        let mut push_failure = None;
        match standing {
            Standing::NothingNew | Standing::Diverged
                if self.discards && (published.max(1)..ledger.size()).contains(&compared.fork) =>
            {
                let ours = compared.fork..ledger.size();
                *discarded = ledger.read(|view| Ok(view.records(ours).map(|it| it.1).collect()))?;
                report.set_aside = Some(ledger.set_aside(discarded)?);
                standing = Standing::Carried;
            }
            // Going on would publish the very events that were to be discarded.
            Standing::NothingNew | Standing::Diverged
                if self.discards && compared.fork < ledger.size() =>
            {
                let (url, fork) = (&self.settings.url, compared.fork);
                return Err(Error::input(
                    "cannot-discard",
                    format!(
                        "`{url}` has only {fork} of this ledger's events, too few to go back to"
                    ),
                    "nothing was sent or discarded; to take one belief's text out, use `credence erase`",
                ));
            }
            Standing::Diverged => match self.push_merge(ledger, signer, &mut compared, &end)? {
                Pushed::Published(merged_end) => {
                    report.pushed += merged_end.events - end.events;
                    (end, report.merged) = (merged_end, true);
                }
                Pushed::Overtaken => return Ok(None),
                Pushed::Failed(error) => push_failure = Some(error),
            },
            _ => {}
        }
        report.pulled += compared.new;
        report.texts_pulled += compared.gained.len() as u64;
        owed.extend(compared.owed.drain(..));
        let withheld = compared.withheld;
        match standing {
            Standing::NothingNew => compared.adopt_text(ledger),
            _ => compared.adopt(ledger).map_err(|error| self.blame(error)),
        }?;
        // An erasure among the new events deletes it.
        if report.set_aside.as_ref().is_some_and(|copy| !copy.exists()) {
            report.set_aside = Some(ledger.set_aside(discarded)?);
        }
        watch.finish(ledger, report)?;
        if start.events == 0 {
            self.link.seen.iter_mut().for_each(|seen| seen.withheld = 0);
        }
        let shared_up_to = owed.is_empty().then_some(self.settings.up_to);
        self.note(end.clone(), ledger.frontier_at(end.events).head(), shared_up_to, withheld);
        self.save()?;
        push_failure.map_or(Ok(Some(end)), |error| Err(pulled_only(error, report)))
    }

    /// Has reads say that they are behind, until a pull gets through. It is saved alone, since the
    /// rest of the link may have been altered for this sync only.
    fn save_unpulled(&mut self, unpulled: u64) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        self.link.unpulled = unpulled.max(self.link.unpulled);
        let saved = Link::read(folder)?;
        if saved.unpulled >= unpulled { Ok(()) } else { Link { unpulled, ..saved }.write(folder) }
    }

    /// Publishes a merge that carries our events, and adds both to their log as `compared` has it.
    fn push_merge(
        &mut self,
        ledger: &Ledger,
        signer: Option<&Signer>,
        compared: &mut Comparison,
        at: &Mark,
    ) -> Result<Pushed> {
        let merged = ledger
            .carry_onto(signer, compared.fork, &compared.theirs)
            .map_err(|error| self.blame(error))?;
        let merges = merged.iter().filter(|it| matches!(it.body(), Some(Body::Merge(_)))).count();
        let (events, withheld) =
            self.outgoing((at.events..).zip(merged.iter().cloned().map(Record::from)));
        compared.theirs.extend(merged);
        let mut tree = ledger.frontier_at(compared.fork);
        tree.extend(compared.theirs.iter().map(|event| event.leaf()));
        match self.remote.append(at, &Batch { events, texts: Vec::new(), root: tree.head().root }) {
            Ok(Some(end)) => {
                compared.withheld += withheld;
                Ok(Pushed::Published(end))
            }
            Ok(None) => Ok(Pushed::Overtaken),
            Err(error) if compared.new == 0 => Err(error),
            Err(error) if merges > MAX_UNPUBLISHED_MERGES => Err(too_many_merges(error)),
            Err(error) => Ok(Pushed::Failed(error)),
        }
    }

    /// Sends what follows `at`, and the text that is `owed`. False if the remote has moved.
    fn push(
        &mut self,
        ledger: &Ledger,
        at: &Mark,
        owed: &BTreeSet<EventId>,
        report: &mut Synced,
    ) -> Result<bool> {
        if at.events == ledger.size() && owed.is_empty() {
            return Ok(true);
        }
        let mut tree = ledger.frontier_at(at.events);
        let ((events, withheld), (texts, _)) = ledger.read(|view| {
            let events = view
                .records(at.events..view.head.size)
                .inspect(|(_, event)| tree.push(event.leaf()));
            let positions = owed
                .iter()
                .filter(|id| !view.is_erased(**id))
                .filter_map(|id| view.position_of(*id));
            Ok((
                self.outgoing(events),
                self.outgoing(positions.filter_map(|at| Some((at, view.record(at)?)))),
            ))
        })?;
        // What is published stays for good, so a fault in the store must stop here.
        ledger.require_root(&tree)?;
        let batch = Batch { events, texts, root: tree.head().root };
        let is_empty = batch.events.is_empty() && batch.texts.is_empty();
        let end = if is_empty { Some(at.clone()) } else { self.remote.append(at, &batch)? };
        let Some(end) = end else { return Ok(false) };
        report.pushed += batch.events.len() as u64;
        report.texts_pushed += batch.texts.len() as u64;
        self.note(end, ledger.head(), Some(self.settings.up_to), withheld);
        self.save().map(|()| true)
    }

    /// Published history never changes. A remote that is new to this node may be short of it.
    fn require_published_head(
        &self,
        ledger: &Ledger,
        compared: &Comparison,
        end: &Mark,
    ) -> Result<()> {
        let (url, fork) = (&self.settings.url, compared.fork);
        let refuse = |code, message| {
            let hint = "nothing here was changed; find out who altered the remote and have it put back, or publish what it lost again with `credence sync --accept-rewrite`";
            Err(Error::refused(code, message, hint))
        };
        if let Some(seen) = &self.link.seen {
            let size = seen.mark.events;
            let mut tree = ledger.frontier_at(fork.min(size));
            tree.extend(
                compared
                    .theirs
                    .iter()
                    .map(|event| event.leaf())
                    .take(size.saturating_sub(fork) as usize),
            );
            let is_short = compared.theirs.is_empty() && fork < size;
            if is_short && seen.url == *url {
                return refuse(
                    "remote-rolled-back",
                    format!(
                        "`{url}` was rolled back: it had {size} events, and those from position {fork} on are gone"
                    ),
                );
            } else if !is_short && !seen.is(tree.head()) {
                return refuse(
                    "remote-rewritten",
                    format!(
                        "`{url}` was rewritten: from position {fork} on it differs from the {size} events that were published"
                    ),
                );
            }
        }
        if fork + compared.theirs.len() as u64 != end.events {
            return refuse(
                "remote-rewritten",
                format!("`{url}` does not hold one event at each position from position {fork} on"),
            );
        }
        Ok(())
    }

    /// Says that a flaw lies in the remote's bytes, not in this store's.
    pub fn blame(&self, error: Error) -> Error {
        blame(&self.settings.url, error)
    }
}

/// An error takes the place of the report, so it says what did happen.
fn pulled_only(error: Error, report: &Synced) -> Error {
    let mut done = format!("events pulled all the same: {}", report.pulled);
    if let count @ 1.. = report.void.len() + report.violations.len() {
        done += &format!("; left without effect: {count} (`credence log --without-effect`)");
    }
    let hint = error.hint().to_owned();
    error.reworded(|message| format!("{message}; {done}"), &hint)
}

fn too_many_merges(error: Error) -> Error {
    let hint = format!(
        "{}. If this node may not push, `credence sync --discard-unpublished` sets its own events aside, and pulls",
        error.hint()
    );
    error.reworded(
        |message| format!("{message}; nothing was pulled, since too many merges wait"),
        &hint,
    )
}

pub(super) fn blame(url: &str, error: Error) -> Error {
    if error.kind() != ErrorKind::Refused || matches!(error.code(), "authority" | "cannot-carry") {
        return error;
    }
    let hint =
        "nothing was taken in; check the URL, or have the remote put back to its last good state";
    error.reworded(|message| format!("`{url}` is refused: {message}"), hint)
}
