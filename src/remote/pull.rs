//! Taking in what was read from a remote. It holds the store, and makes no call but to mend.

use ledger_format::{Body, Record};

use super::{
    backend::{Batch, Fetched, Mark},
    compare::{self, Comparison, Overlap},
    discard::Discard,
    exchange::{Exchange, Progress},
    mend::Garbage,
    report::Watch,
};
use crate::{Error, Ledger, Result, Signer, ledger::NotMerged};

/// A merge that is kept unpublished nests in the next, and a log allows only 64 levels.
const MAX_UNPUBLISHED_MERGES: usize = 16;
const REWRITTEN_HINT: &str = "nothing here was changed; find out who altered the remote and have it put back, or publish what it lost again with `credence sync --accept-rewrite`";

pub(super) enum Pulled {
    /// Our log now begins with the remote's, which ends at this mark.
    UpTo(Mark),
    /// Too many merges wait here to keep one more. It is taken in once the remote has this batch.
    NothingUntilPushed(Mark, Batch),
    /// Bad lines were cut off the remote, which must be read again.
    Mended,
}

impl Exchange {
    /// Makes our log begin with as much of the remote's as is sound.
    pub(super) fn pull(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        fetched: Fetched,
        progress: &mut Progress,
    ) -> Result<Pulled> {
        let Fetched { start, end, mut events, texts } = fetched;
        let (read, texts) = (compare::verified(&mut events)?, compare::late_texts(texts)?);
        let mut compared = Comparison::of(ledger, start.events, read, texts, self.settings.up_to)
            .map_err(|error| self.blame(error))?;
        let sound_end = compared.their_size();
        let bad_lines = (start.events + events.count()).saturating_sub(sound_end);
        let published = self.link.seen.as_ref().map_or(0, |seen| seen.mark.events);
        // After an edit to an old line, the events that we have are not missing.
        let unread = bad_lines.saturating_sub(published.saturating_sub(sound_end));
        self.save_unpulled(compared.new + unread)?;
        let garbage = compared.flaw.take().map(|(position, flaw)| Garbage {
            position,
            flaw,
            sound: compared.head_at(ledger, sound_end),
            lines_before: sound_end - start.events,
        });
        if garbage.is_none() || !compared.theirs.is_empty() {
            self.require_published_head(ledger, &compared)?;
        }
        if garbage.is_none() && sound_end != end.events {
            let (url, fork) = (&self.settings.url, compared.fork);
            let message =
                format!("`{url}` does not hold one event at each position from position {fork} on");
            return Err(Error::refused("remote-rewritten", message, REWRITTEN_HINT));
        }

        let withheld = compared.withheld;
        let unkept_merge = self.take_in(ledger, signer, compared, progress)?;
        if let Some(garbage) = garbage {
            if unkept_merge.is_none() {
                self.save_unpulled(unread)?;
            }
            self.mend_or_refuse(ledger, &garbage, &end, events, &mut progress.report)?;
            return Ok(Pulled::Mended);
        } else if let Some(merged) = unkept_merge {
            return Ok(Pulled::NothingUntilPushed(end, merged));
        }
        if start.events == 0 {
            self.link.seen.iter_mut().for_each(|seen| seen.withheld = 0);
        }
        let shared_up_to = progress.owed.is_empty().then_some(self.settings.up_to);
        self.note(end.clone(), ledger.frontier_at(end.events).head(), shared_up_to, withheld);
        self.save(ledger).map(|()| Pulled::UpTo(end))
    }

    /// Adopts their log, with our unpublished events after it. Gives a merge that cannot be kept
    /// until it is published, in which case nothing has changed.
    fn take_in(
        &mut self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        mut compared: Comparison,
        progress: &mut Progress,
    ) -> Result<Option<Batch>> {
        let (overlap, report) = (compared.overlap(ledger)?, &mut progress.report);
        let has_unpublished = matches!(overlap, Overlap::NothingNew | Overlap::Diverged)
            && compared.fork < ledger.size();
        // What an earlier round signed again is unpublished too, and must stay.
        let is_asked = self.options.discard_unpublished && report.set_aside.is_none();
        let mut discard = None;
        if has_unpublished && is_asked {
            self.require_way_back(compared.fork)?;
            discard = Some(Discard::of(ledger, &compared)?);
        } else if overlap == Overlap::Diverged {
            match ledger.carry_onto(signer, compared.fork, &compared.theirs) {
                Ok(merged) => {
                    let merges =
                        merged.iter().filter(|it| matches!(it.body(), Some(Body::Merge(_))));
                    let is_too_deep = merges.count() > MAX_UNPUBLISHED_MERGES;
                    let first = compared.their_size();
                    report.merged = true;
                    compared.theirs.extend(merged);
                    if is_too_deep {
                        return Ok(Some(self.batch_from(first, ledger, &compared)));
                    }
                }
                // An agent must not be able to hold a person's quarantine back by blocking the merge.
                Err(NotMerged::CannotCarry(error)) => {
                    let blocked = Some(Discard::of(ledger, &compared)?);
                    discard = Some(blocked.filter(Discard::protects).ok_or(error)?);
                }
                Err(cause) => {
                    self.needs_another_key = matches!(cause, NotMerged::NeedsKey(_));
                    return Err(cause.into());
                }
            }
        }
        let watch = Watch::start(ledger, &compared)?;
        let (new, gained) = (compared.new, compared.gained.len() as u64);
        progress.owed.extend(compared.owed.drain(..));
        match discard {
            Some(discard) => {
                if let Some(error) = discard.lacks_key(ledger, signer)?
                    && (!is_asked || self.has_another_key)
                {
                    self.needs_another_key = true;
                    return Err(error);
                }
                progress.discarded = discard.carry_out(ledger, signer, compared, report)?;
            }
            None if overlap == Overlap::NothingNew => compared.adopt_text(ledger)?,
            None => compared.adopt(ledger)?,
        }
        report.pulled += new;
        report.texts_pulled += gained;
        // An erasure that a later round pulls deletes it.
        if report.set_aside.as_ref().is_some_and(|copy| !copy.exists()) {
            report.set_aside = Some(ledger.set_aside(&progress.discarded, &[])?);
            ledger.store_folder()?.tidy()?;
        }
        watch.finish(ledger, report).map(|()| None)
    }

    /// The events of the log in `compared`, from position `first` on.
    fn batch_from(&self, first: u64, ledger: &Ledger, compared: &Comparison) -> Batch {
        let events = (compared.fork..).zip(&compared.theirs).filter(|(at, _)| *at >= first);
        let (events, _) =
            self.outgoing(None, events.map(|(at, it)| (at, Record::from(it.clone()))));
        let root = compared.head_at(ledger, compared.their_size()).root;
        Batch { events, texts: Vec::new(), root }
    }

    /// Going on without it would publish the very events that were to be discarded.
    fn require_way_back(&self, fork: u64) -> Result<()> {
        if fork >= self.link.seen.as_ref().map_or(1, |seen| seen.mark.events.max(1)) {
            return Ok(());
        }
        let url = &self.settings.url;
        Err(Error::input(
            "cannot-discard",
            format!("`{url}` has only {fork} of this ledger's events, too few to go back to"),
            "nothing was sent or discarded; to take one belief's text out, use `credence erase`",
        ))
    }

    /// Published history never changes. A remote that is new to this node may be short of it.
    fn require_published_head(&self, ledger: &Ledger, compared: &Comparison) -> Result<()> {
        let Some(seen) = &self.link.seen else { return Ok(()) };
        let (url, fork, size) = (&self.settings.url, compared.fork, seen.mark.events);
        let is_short = compared.theirs.is_empty() && fork < size;
        if is_short && seen.url == *url {
            let message = format!(
                "`{url}` was rolled back: it had {size} events, and those from position {fork} on are gone"
            );
            return Err(Error::refused("remote-rolled-back", message, REWRITTEN_HINT));
        } else if !is_short && !seen.is(compared.head_at(ledger, size)) {
            let message = format!(
                "`{url}` was rewritten: from position {fork} on it differs from the {size} events that were published"
            );
            return Err(Error::refused("remote-rewritten", message, REWRITTEN_HINT));
        }
        Ok(())
    }
}
