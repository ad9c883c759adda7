//! One node and one remote, brought to the same head.
//!
//! A round reads the remote, takes its events in, and then pushes. The store is held only between
//! those calls, so other processes may write, or sync, at any of them. What was seen is noted last:
//! after a crash, the next sync finds our own events among those that it pulls.

use std::{collections::BTreeSet, path::Path, thread, time::Duration};

use ledger_format::{EventId, Hash, Head, Record, Sensitivity, Timestamp};

use super::{
    RemoteSettings, SyncOptions, Synced,
    address::Address,
    automatic,
    backend::{Batch, Fetched, Line, Mark, Remote},
    link::{Link, Seen},
    pull::Pulled,
};
use crate::{
    Error, ErrorKind, Ledger, Result, Signer,
    rules::Erased,
    store::{Folder, delete_mirror},
    time,
};

const MAX_ROUNDS: u32 = 12;
const BACK_OFF_MILLISECONDS: u64 = 40;

pub(super) struct Exchange {
    pub remote: Box<dyn Remote>,
    pub settings: RemoteSettings,
    pub options: SyncOptions,
    /// What this sync goes by: the saved link, less what the options put in doubt.
    pub link: Link,
    /// The link as it was last read or saved. If the file differs, another process has synced.
    saved: Link,
    folder: Folder,
    /// When the newest read began.
    pub read_began: Timestamp,
    /// Whether the caller will try again with a person's key, if that is asked for.
    pub has_another_key: bool,
    /// Whether the last failure was for want of a key that a person holds.
    pub needs_another_key: bool,
}

/// What one round of a sync leaves to the next.
#[derive(Default)]
pub(super) struct Progress {
    pub report: Synced,
    /// The events of which the remote lacks text that it may have.
    pub owed: BTreeSet<EventId>,
    pub discarded: Vec<Record>,
    /// Where the remote ended at the last pull.
    pub since: Option<Mark>,
}

impl Exchange {
    /// Makes no connection yet.
    pub fn new(
        id: Hash,
        project: &Path,
        folder: &Folder,
        settings: RemoteSettings,
        options: SyncOptions,
    ) -> Result<Self> {
        let saved = Link::read(folder)?;
        let address = Address::parse(&settings.url)?;
        Ok(Self {
            remote: address.remote(id, project, &folder.mirror())?,
            link: saved.clone().doubted_by(&options),
            settings,
            options,
            saved,
            folder: folder.clone(),
            read_began: time::now(),
            has_another_key: false,
            needs_another_key: false,
        })
    }

    /// What was last seen, if it can be read on from: text that may now go needs a full comparison.
    pub fn resumable(&self) -> Option<&Seen> {
        self.link
            .seen_at(&self.settings.url)
            .filter(|seen| seen.shared_up_to >= Some(self.settings.up_to))
    }

    /// Reads what is new, for a caller that has not yet opened the store.
    pub fn read_ahead(&mut self) -> Result<Fetched> {
        let since = self.resumable().map(|seen| seen.mark.clone()).unwrap_or_default();
        self.read_began = time::now();
        self.remote.read(&since)
    }

    /// Pulls, merges if need be, and pushes. `fetched` may come from [`Exchange::read_ahead`].
    pub fn run(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        mut fetched: Option<Fetched>,
    ) -> Result<Synced> {
        ledger.require_undamaged()?;
        self.needs_another_key = false;
        if fetched.is_some() && self.reload_link()? {
            fetched = None;
        }
        let mut progress = Progress::default();
        for round in 0..MAX_ROUNDS {
            let is_done = self.round(ledger, signer, round, fetched.take(), &mut progress);
            self.remote.release();
            if is_done.map_err(|error| with_what_was_done(error, &progress.report))? {
                let mut report = progress.report;
                report.withheld = self.link.seen.as_ref().map_or(0, |seen| seen.withheld);
                report.erased_on_remote = self.blank_erased(ledger)?;
                if self.keeps_link() {
                    automatic::forget_failure(&self.folder);
                }
                return Ok(report);
            }
        }
        let message = format!(
            "`{}` moved {MAX_ROUNDS} times while this node tried to push",
            self.settings.url
        );
        let busy = Error::unavailable("remote-busy", message, "nothing here is lost; try again");
        Err(with_what_was_done(busy, &progress.report))
    }

    /// False if the remote or this store moved at the wrong moment, so that another round is needed.
    fn round(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        round: u32,
        fetched: Option<Fetched>,
        progress: &mut Progress,
    ) -> Result<bool> {
        let is_held = |seen: &&Seen| seen.is(ledger.frontier_at(seen.mark.events).head());
        let resumed = || self.resumable().filter(is_held).map(|seen| seen.mark.clone());
        let since = progress.since.take().or_else(resumed).unwrap_or_default();
        let fetched = match fetched.filter(|it| it.start == since || it.start == Mark::default()) {
            Some(fetched) => fetched,
            None => {
                self.read_began = time::now();
                let read = self.call_remote(ledger, since.events, |remote| {
                    if round > 0 {
                        let limit = BACK_OFF_MILLISECONDS * u64::from(round);
                        thread::sleep(Duration::from_millis(rand::random_range(0..limit)));
                        remote.hold();
                    }
                    remote.read(&since)
                });
                let (fetched, false) = read? else { return Ok(false) };
                fetched
            }
        };
        match self.pull(ledger, signer, fetched, progress)? {
            Pulled::UpTo(end) => self.push(ledger, end, progress),
            Pulled::NothingUntilPushed(end, merged) => {
                let (added, _) = self
                    .call_remote(ledger, 0, |it| it.append(&end, &merged))
                    .map_err(too_many_merges)?;
                if added.is_some() {
                    progress.report.pushed += merged.events.len() as u64;
                }
                Ok(false)
            }
            Pulled::Mended => Ok(false),
        }
    }

    /// Sends what follows `at`, and the text that is owed.
    fn push(&mut self, ledger: &mut Ledger, at: Mark, progress: &mut Progress) -> Result<bool> {
        if at.events == ledger.size() && progress.owed.is_empty() {
            return Ok(true);
        }
        let mut tree = ledger.frontier_at(at.events);
        let ((events, withheld), (texts, _)) = ledger.read(|view| {
            let events = view
                .records(at.events..view.head.size)
                .inspect(|(_, event)| tree.push(event.leaf()));
            let mut owed = crate::beliefs::credentials_released(view, at.events);
            owed.extend(&progress.owed);
            owed.sort_unstable();
            owed.dedup();
            let owed = owed.iter().filter(|id| !view.is_erased(**id));
            let positions = owed.filter_map(|id| view.position_of(*id));
            Ok((
                self.outgoing(Some(view), events),
                self.outgoing(Some(view), positions.filter_map(|at| Some((at, view.record(at)?)))),
            ))
        })?;
        // What is published stays for good, so a fault in the store must stop here.
        ledger.require_root(&tree)?;
        let (head, batch) = (tree.head(), Batch { events, texts, root: tree.head().root });
        let (end, has_moved) = if batch.events.is_empty() && batch.texts.is_empty() {
            (Some(at.clone()), false)
        } else {
            let erasures = count_erased(ledger);
            let pushed = self.call_remote(ledger, head.size, |remote| remote.append(&at, &batch));
            // An erasure in the meantime may have deleted the mirror before the batch was put there.
            if count_erased(ledger) != erasures {
                delete_mirror(&self.folder.mirror())?;
            }
            pushed?
        };
        let Some(end) = end else {
            progress.since = Some(at).filter(|_| !has_moved);
            return Ok(false);
        };
        progress.report.pushed += batch.events.len() as u64;
        progress.report.texts_pushed += batch.texts.len() as u64;
        progress.owed.clear();
        if !has_moved {
            self.note(end, head, Some(self.settings.up_to), withheld);
            self.save(ledger)?;
        }
        Ok(!has_moved)
    }

    /// Calls the remote while other processes have the store. Also gives whether they have synced
    /// or changed the first `size` events, either of which makes the answer out of date.
    ///
    /// A node in write-through mode keeps the store: its writers take the database's turn while
    /// they hold the store, so taking the two in the other order would stall both.
    pub fn call_remote<T>(
        &mut self,
        ledger: &mut Ledger,
        size: u64,
        call: impl FnOnce(&mut dyn Remote) -> Result<T>,
    ) -> Result<(T, bool)> {
        if self.link.writes_through() {
            return Ok((call(self.remote.as_mut())?, false));
        }
        let before = ledger.frontier_at(size).head();
        let answer = ledger.while_released(|| call(self.remote.as_mut()))??;
        Ok((answer, self.reload_link()? || ledger.frontier_at(size).head() != before))
    }

    /// Takes up what other processes have saved. True if one of them has seen the remote move.
    pub fn reload_link(&mut self) -> Result<bool> {
        let saved = Link::read(&self.folder)?;
        if saved.accepted != self.saved.accepted {
            let message = "the remote's settings were changed during this sync";
            return Err(Error::unavailable("remote-busy", message, "run it again"));
        }
        let place = |link: &Link| {
            link.seen.as_ref().map(|it| (it.url.clone(), it.mark.clone(), it.shared_up_to))
        };
        let has_moved = place(&saved) != place(&self.saved);
        if has_moved {
            self.link = saved.clone().doubted_by(&self.options);
        }
        self.saved = saved;
        Ok(has_moved)
    }

    /// The lines of these events, as far as their text may go, and how many pieces of it may not.
    pub fn outgoing(
        &self,
        view: Option<&crate::ledger::View>,
        events: impl Iterator<Item = (u64, Record)>,
    ) -> (Vec<Line>, u64) {
        let (mut withheld, pieces) =
            (0, |event: &Record| event.content().iter().flatten().count() as u64);
        let lines = events.map(|(position, mut event)| {
            withheld += pieces(&event);
            event.detach(|piece| piece.sensitivity > self.settings.up_to);
            withheld -= pieces(&event);
            if crate::beliefs::holds_back_credential(view, &event) {
                event.detach(|_| true);
            }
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
        let (time, read_began) = (time::now().0, Some(self.read_began.0));
        self.link.seen = Some(Seen { url, mark, root, shared_up_to, withheld, time, read_began });
        self.link.unpulled = 0;
    }

    /// Saves the link, and tells the ledger how much of it is published.
    pub fn save(&mut self, ledger: &mut Ledger) -> Result<()> {
        if let Some(seen) = self.link.seen.as_ref().filter(|_| self.keeps_link())
            && !self.link.writes_through()
        {
            ledger.mark_published(seen.mark.events);
        }
        self.save_link()
    }

    pub fn save_link(&mut self) -> Result<()> {
        if self.keeps_link() {
            self.link.write(&self.folder)?;
            self.saved = self.link.clone();
        }
        Ok(())
    }

    /// Has reads say that they are behind the accepted remote, until a pull gets through. It is
    /// saved alone, since the rest of the link may have been altered for this sync only.
    pub fn save_unpulled(&mut self, unpulled: u64) -> Result<()> {
        let is_accepted = self.link.accepted.as_ref().is_some_and(|it| it.url == self.settings.url);
        if !is_accepted || self.saved.unpulled == unpulled {
            return Ok(());
        }
        (self.link.unpulled, self.saved.unpulled) = (unpulled, unpulled);
        self.saved.write(&self.folder)
    }

    /// Has the remote drop erased text. Gives the number of events whose text it may still hold.
    pub fn blank_erased(&mut self, ledger: &mut Ledger) -> Result<u64> {
        let erased: Vec<(u64, Record)> = ledger.read(|view| {
            let ids =
                view.scan::<Erased>(&[]).filter_map(|(id, _)| id.try_into().ok().map(EventId));
            Ok(ids
                .filter_map(|id| view.position_of(id))
                .filter_map(|at| Some((at, view.record(at)?)))
                .collect())
        })?;
        if erased.is_empty() || !self.remote.can_blank() {
            let could_have_gone = |(_, event): &&(u64, Record)| {
                event.envelope().content.iter().any(|it| it.sensitivity <= self.settings.up_to)
            };
            return Ok(erased.iter().filter(could_have_gone).count() as u64);
        }
        // Beyond the published head, a position here may be another event's there.
        let published = self.link.seen.as_ref().map_or(0, |seen| seen.mark.events);
        let bare = self.outgoing(None, erased.into_iter().filter(|(at, _)| *at < published)).0;
        Ok(self.call_remote(ledger, 0, |remote| remote.blank(&bare))?.0)
    }

    /// Says that a flaw lies in the remote's bytes, not in this store's.
    pub fn blame(&self, error: Error) -> Error {
        blame(&self.settings.url, error)
    }

    /// False for a remote that is used once, beside the accepted one.
    fn keeps_link(&self) -> bool {
        self.link.accepted.as_ref().is_none_or(|accepted| accepted.url == self.settings.url)
    }
}

fn count_erased(ledger: &Ledger) -> usize {
    ledger.read(|view| Ok(view.rows::<Erased>().count())).unwrap_or_default()
}

/// An error takes the place of the report, so it says what did happen.
fn with_what_was_done(error: Error, report: &Synced) -> Error {
    let mut done = Vec::new();
    done.extend(
        report
            .set_aside
            .iter()
            .map(|file| format!("the unpublished events were moved to `{}`", file.display())),
    );
    done.extend(report.signed_again.iter().map(|event| format!("signed again: {event}")));
    done.extend(report.dropped.iter().map(|event| format!("no longer in effect: {event}")));
    done.extend(report.tainted.iter().map(|id| format!("belief {} is now tainted", id.short())));
    if report.pulled > 0 {
        done.push(format!("events pulled all the same: {}", report.pulled));
    }
    if let count @ 1.. = report.void.len() + report.violations.len() {
        done.push(format!("left without effect: {count} (`credence log --without-effect`)"));
    }
    let hint = error.hint().to_owned();
    error.reworded(|message| [&[message.to_owned()], &done[..]].concat().join("; "), &hint)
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

/// For a refusal of the events at `url`.
pub(super) fn blame(url: &str, error: Error) -> Error {
    if error.kind() != ErrorKind::Refused {
        return error;
    }
    let hint = "nothing was taken in; check the URL, or have a teammate run `credence sync --mend`";
    error.reworded(|message| format!("`{url}` is refused: {message}"), hint)
}
