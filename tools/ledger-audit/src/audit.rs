//! One pass over a file. An event is dropped once it is judged; only what rules read is kept.

use std::{fs::File, io::BufReader, path::Path};

use ledger_format::{
    Body, Chain, EventId, Flaw, NothingEarlier, Reader, Role, Sensitivity, Upgrade, Verified,
};

use crate::{
    Error, Event, Finding, Judge, Pins, Reading, Report, Served, report::Invariant, rules,
    served::Texts,
};

pub fn audit_file(path: &Path, pins: &Pins) -> Result<Report, Error> {
    audit_and_read_file(path, pins, None)
}

/// With a `reading`, the report also says what is served.
pub fn audit_and_read_file(
    path: &Path,
    pins: &Pins,
    reading: Option<Reading>,
) -> Result<Report, Error> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let reading = reading.map(|reading| (reading, Texts::default()));
    let mut audit = Audit { invariants: Invariant::all(), reading, ..Audit::default() };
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
    touched: u64,
    untouched: u64,
    absent: Vec<AbsentPiece>,
    reading: Option<(Reading, Texts)>,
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
        self.judge.take(&Event {
            envelope,
            body: record.body(),
            extras: record.extras(),
            is_touched: record.had_touch(),
            signature_format: record.signature_format(),
            position,
            carried_by: placement.carried_by,
            fork: placement.fork,
            has_seen: &|earlier| self.chain.newest_has_seen(earlier),
        });
        self.judge.flaw().map_or(Ok(()), Err)?;
        self.events += 1;
        let names_a_person = matches!(envelope.role, Role::Reviewer | Role::Owner);
        if names_a_person && record.body().is_some_and(rules::needs_touch) {
            *if record.had_touch() { &mut self.touched } else { &mut self.untouched } += 1;
        }
        if let Some((_, texts)) = &mut self.reading {
            texts.note(record);
        }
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

        let state = self.judge.state();
        self.absent.retain(|piece| !state.erased.contains_key(&piece.event));
        let is_required = |piece: &&AbsentPiece| Some(piece.sensitivity) <= pins.up_to;
        violations.extend(self.absent.iter().find(is_required).map(|piece| {
            let message = format!("{} text is missing, and was not erased", piece.sensitivity);
            Finding::new(piece.position, "missing-content", message)
        }));

        let ledger_id = (self.events > 0).then(|| self.chain.ledger());
        let mut checkpoint_signer = None;
        match (ledger_id.and_then(|id| pins.check_ledger(id)), flaw) {
            (None, None) => match pins.check_head(&self.chain, state) {
                Ok(signer) => checkpoint_signer = signer,
                Err(finding) => violations.push(finding),
            },
            (other_ledger, flaw) => {
                violations.extend(other_ledger);
                violations.extend(flaw.map(|flaw| Finding::new(self.events, flaw.id(), flaw)));
            }
        }
        // The sort is stable, so findings at one position keep the order above.
        violations.sort_by_key(|finding| finding.position);

        let content_withheld = self.absent.len() as u64;
        let Upgrade { format, rules } = state.versions();
        Report {
            ok: violations.is_empty(),
            ledger_id,
            events: self.events,
            format,
            rules,
            touched: self.touched,
            untouched: self.untouched,
            checkpoint_signer,
            violations,
            acknowledged,
            void: self.judge.void_events(),
            content_withheld,
            invariants: self.invariants,
            caveats: pins.caveats(content_withheld),
            served: self.reading.map(|(reading, texts)| Served::to(&reading, state, &texts)),
        }
    }
}
