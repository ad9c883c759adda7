//! The one replay path. Every event, whether just signed, pulled, restored or audited, comes through here.

use ledger_format::{
    Body, Chain, Enrol, EventId, Extended, Flaw, Hash, Head, Placement, Record, Verified,
    knows_versions,
};

use crate::{
    Rejection, State, classes,
    gate::sources,
    index::{self, Outcome, Unpurged},
    rules::{self, LostAdoption, PlacedEvent, Refusal, Rule, Versions, Violation},
};

/// The state of a log, advanced one event at a time.
#[derive(Default)]
pub struct Replay {
    pub state: State,
    pub chain: Chain,
    /// Whether to keep the log itself and its indexes, which judging does not need.
    keeps_index: bool,
    group: OpenGroup,
    /// The position of the newest merge that was refused, and so carries nothing into effect.
    refused_merge: Option<u64>,
    pub void_events: u64,
}

#[derive(Default)]
struct OpenGroup {
    events: u64,
    enrols: Vec<Enrol>,
    adoptions: Vec<(EventId, LostAdoption)>,
    unpurged: Vec<EventId>,
    failure: Option<Failure>,
}

struct Failure {
    event: EventId,
    position: u64,
    refusal: Refusal,
    is_void: bool,
}

impl Replay {
    pub fn indexed() -> Self {
        Self::resume(State::default(), Chain::default())
    }

    pub fn resume(state: State, chain: Chain) -> Self {
        Self { state, chain, keeps_index: true, ..Self::default() }
    }

    /// Replays records that were verified when the ledger took them in.
    pub fn of_past(records: impl Iterator<Item = Record>) -> Result<Self, Rejection> {
        Self::walk(records, |_, _, _| {})
    }

    /// As [`Replay::of_past`], showing `visit` the state after each record, and its position.
    pub fn walk(
        records: impl Iterator<Item = Record>,
        mut visit: impl FnMut(&State, u64, &Record),
    ) -> Result<Self, Rejection> {
        let mut replay = Self::default();
        for record in records {
            replay.advance(&record).map_err(|flaw| replay.rejection(flaw))?;
            visit(&replay.state, replay.size() - 1, &record);
        }
        replay.state.roll_back();
        Ok(replay)
    }

    pub fn ledger_id(&self) -> Hash {
        self.chain.ledger()
    }

    pub fn head(&self) -> Head {
        self.chain.frontier().head()
    }

    pub fn size(&self) -> u64 {
        self.chain.frontier().size()
    }

    /// Takes in the next event. After a flaw only what was read before it can be relied on.
    pub fn take(&mut self, record: &Verified) -> Result<(), Flaw> {
        self.advance(record).inspect_err(|_| self.state.roll_back())
    }

    /// Takes in events up to the end of a group. A flaw is an error.
    pub fn take_all(
        &mut self,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
    ) -> Result<(), Rejection> {
        self.take_each(records, |_, _| Ok(()))
    }

    /// As [`Replay::take_all`], calling `after_each` with every event.
    pub fn take_each<E: From<Rejection>>(
        &mut self,
        records: impl IntoIterator<Item = Result<Verified, Flaw>>,
        mut after_each: impl FnMut(&mut Self, &Verified) -> Result<(), E>,
    ) -> Result<(), E> {
        for record in records {
            let position = self.size();
            let record = record.and_then(|record| self.take(&record).map(|()| record));
            after_each(self, &record.map_err(|flaw| Rejection::Flawed { position, flaw })?)?;
        }
        if self.chain.is_whole() { Ok(()) } else { Err(self.rejection(Flaw::Incomplete).into()) }
    }

    fn rejection(&self, flaw: Flaw) -> Rejection {
        Rejection::Flawed { position: self.size(), flaw }
    }

    fn advance(&mut self, record: &Record) -> Result<(), Flaw> {
        let placement = self.chain.push(record, &index::Logged(&self.state))?;
        if self.group.failure.is_none() {
            self.judge(record, placement)?;
        }
        if placement.carried_by.is_none()
            && record.signature_format() > 1
            && self.state.format() < 2
        {
            return Err(Flaw::Encoding("this signature needs format 2".to_owned()));
        }
        if self.keeps_index {
            self.group.unpurged.extend(index::add(&mut self.state, record, self.chain.frontier()));
        }
        self.group.events += 1;
        let (id, position, time) =
            (record.envelope().id, placement.position, record.envelope().time);
        match record.body() {
            Some(Body::Enrol(enrol)) => self.group.enrols.push(enrol.clone()),
            Some(Body::Adopt(adopt)) => {
                self.group
                    .adoptions
                    .push((id, LostAdoption { claim: adopt.claim, position, time }));
            }
            _ => {}
        }
        if record.envelope().following == 0 {
            self.close_group(placement.position);
        }
        Ok(())
    }

    fn judge(&mut self, record: &Record, placement: Placement) -> Result<(), Flaw> {
        let (envelope, position, chain) = (record.envelope(), placement.position, &self.chain);
        let has_seen = |position| chain.newest_has_seen(position);
        let placed = record.body().map(|body| PlacedEvent {
            envelope,
            body,
            extras: record.extras(),
            touched: record.had_touch(),
            position,
            fork: placement.fork,
            has_seen: &has_seen,
        });
        let decided = placed
            .as_ref()
            .ok_or_else(|| malformed(record))
            .and_then(|placed| {
                if position > 0 && record.signature_format() > 1 {
                    rules::require_format(self.state.format(), record.signature_format())?;
                }
                rules::decide(&self.state, placed)
            })
            .and_then(|permit| match placement.carried_by {
                Some(merge)
                    if self.refused_merge == Some(merge)
                        && !rules::survives_a_refused_merge(&permit) =>
                {
                    Err(Refusal::raced(Rule::Authority, "the merge that carried it was refused"))
                }
                _ => Ok(permit),
            });
        match decided {
            Ok(permit) => {
                rules::apply(&mut self.state, permit);
                sources::note_citation(&mut self.state, position, record);
            }
            Err(refusal) => {
                if placement.carried_by.is_none() && matches!(record.body(), Some(Body::Merge(_))) {
                    self.refused_merge = Some(position);
                }
                let is_void = refusal.raced && placement.carried_by.is_some();
                self.group.failure =
                    Some(Failure { event: envelope.id, position, refusal, is_void });
            }
        }
        // At once, since the rest of the group may already be in the newer format.
        let is_unknown = |Versions { format, rules }| !knows_versions(format, rules);
        if matches!(record.body(), Some(Body::Upgrade(_))) && is_unknown(self.state.versions()) {
            return Err(Flaw::NewerRelease);
        }
        Ok(())
    }

    /// A group takes effect whole or not at all.
    fn close_group(&mut self, last: u64) {
        let OpenGroup { events, enrols, adoptions, unpurged, failure } =
            std::mem::take(&mut self.group);
        if let Some(Failure { event, position, refusal, is_void }) = failure {
            self.state.roll_back();
            if self.keeps_index {
                let outcome = Outcome { refusal: refusal.clone(), is_void };
                (last + 1 - events..=last)
                    .for_each(|position| self.state.put(&position.to_be_bytes(), &outcome));
            }
            adoptions.iter().for_each(|(id, lost)| self.state.put(&id.0, lost));
            if is_void {
                self.void_events += events;
                enrols.iter().for_each(|enrol| self.state.invite(&enrol.key, &enrol.roles));
            } else {
                self.state
                    .put(&event.0, &Violation { event, position, refusal, acknowledged: false });
            }
        }
        if unpurged.iter().any(|event| self.state.is_erased(*event)) {
            self.state.put(&[], &Unpurged);
        }
        if self.keeps_index {
            classes::update(&mut self.state);
        }
        self.state.keep();
    }
}

fn malformed(record: &Record) -> Refusal {
    let decoded = Extended::from_bytes(&record.envelope().body, record.content().len());
    let cause = match decoded {
        Err(Flaw::Encoding(cause)) => cause,
        _ => "the body is not well formed".to_owned(),
    };
    Refusal::barred(Rule::Malformed, cause)
}
