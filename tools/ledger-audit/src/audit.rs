//! One pass over a file. An event is dropped once it is judged; only what rules read is kept.

use std::{fs::File, io::BufReader, path::Path};

use ledger_format::{Body, Chain, EventId, Flaw, NothingEarlier, Reader, Sensitivity, Verified};

use crate::{Error, Event, Finding, Judge, Pins, Report, report::Invariant};

pub fn audit_file(path: &Path, pins: &Pins) -> Result<Report, Error> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let mut audit = Audit { invariants: Invariant::all(), ..Audit::default() };
    match Reader::new(BufReader::new(file)).try_for_each(|line| audit.take(&line?)) {
        Err(Flaw::NewerRelease) => Err(Error::newer_release()),
        Err(Flaw::Unreadable(cause)) => Err(Error::unreadable(path, cause)),
        Err(flaw) => Ok(audit.report(Some(flaw), pins)),
        Ok(()) if audit.events == 0 => Err(Error::empty(path)),
        Ok(()) if audit.chain.is_whole() => Ok(audit.report(None, pins)),
        Ok(()) => Ok(audit.report(Some(Flaw::Incomplete), pins)),
    }
}

#[derive(Default)]
struct Audit {
    chain: Chain,
    judge: Judge,
    /// Counted here, since the chain may hold the event in which it found a flaw.
    events: u64,
    invariants: Vec<Invariant>,
    absent: Vec<AbsentPiece>,
}

struct AbsentPiece {
    event: EventId,
    position: u64,
    sensitivity: Sensitivity,
}

impl Audit {
    fn take(&mut self, record: &Verified) -> Result<(), Flaw> {
        let placement = self.chain.push(record, &NothingEarlier)?;
        let (envelope, position) = (record.envelope(), placement.position);
        if position == 0 && matches!(record.body(), Some(Body::Genesis(it)) if it.format > 1) {
            return Err(Flaw::NewerRelease);
        }
        self.judge.take(&Event {
            envelope,
            body: record.body(),
            position,
            carried_by: placement.carried_by,
            fork: placement.fork,
            has_seen: &|earlier| self.chain.newest_has_seen(earlier),
        });
        if self.judge.is_outdated() {
            return Err(Flaw::NewerRelease);
        }
        self.events += 1;
        for invariant in &mut self.invariants {
            invariant.count(record.body().map(Body::kind));
        }
        let pieces = record.content().iter().zip(&envelope.content);
        self.absent.extend(pieces.filter(|(text, _)| text.is_none()).map(|(_, signed)| {
            AbsentPiece { event: envelope.id, position, sensitivity: signed.sensitivity }
        }));
        Ok(())
    }

    fn report(mut self, flaw: Option<Flaw>, pins: &Pins) -> Report {
        self.judge.drop_open_group();
        let (mut violations, acknowledged) = self.judge.open_and_acknowledged();

        self.absent.retain(|piece| !self.judge.is_erased(piece.event));
        let is_required = |piece: &&AbsentPiece| Some(piece.sensitivity) <= pins.up_to;
        violations.extend(self.absent.iter().find(is_required).map(|piece| {
            let message = format!("{} text is missing, and was not erased", piece.sensitivity);
            Finding::new(piece.position, "missing-content", message)
        }));

        let ledger_id = (self.events > 0).then(|| self.chain.ledger());
        match (ledger_id.and_then(|id| pins.check_ledger(id)), flaw) {
            (None, None) => violations.extend(pins.check_head(&self.chain, &self.judge)),
            (other_ledger, flaw) => {
                violations.extend(other_ledger);
                violations.extend(flaw.map(|flaw| Finding::new(self.events, flaw.id(), flaw)));
            }
        }
        // The sort is stable, so findings at one position keep the order above.
        violations.sort_by_key(|finding| finding.position);

        let content_withheld = self.absent.len() as u64;
        Report {
            ok: violations.is_empty(),
            ledger_id,
            events: self.events,
            violations,
            acknowledged,
            void: self.judge.void_events(),
            content_withheld,
            invariants: self.invariants,
            caveats: pins.caveats(content_withheld),
        }
    }
}
