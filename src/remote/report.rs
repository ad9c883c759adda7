//! What a sync, clone or merge did.

use std::{collections::HashSet, path::PathBuf};

use ledger_format::{EventId, Hash, Kind};
use serde::Serialize;

use crate::{Ledger, Result, rules::Violation};

/// The result of a sync, clone or merge.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Synced {
    /// The events that were new here.
    pub pulled: u64,
    /// The events that were new to the remote, a merge included.
    pub pushed: u64,
    /// Whether a merge event was signed.
    pub merged: bool,
    /// The events that lost a race, and so have no effect.
    pub void: Vec<Ineffective>,
    /// The events that broke a rule. `verify` fails until an owner acknowledges them.
    pub violations: Vec<Ineffective>,
    /// The events already here that gained text.
    pub texts_pulled: u64,
    /// The events already published whose text was sent.
    pub texts_pushed: u64,
    /// All the pieces of text that stay on this machine for their sensitivity.
    pub withheld: u64,
    /// The erased events whose text the remote may still hold.
    pub erased_on_remote: u64,
    /// The file that holds the unpublished events, if they were discarded.
    pub set_aside: Option<PathBuf>,
    /// The number of events now.
    pub events: u64,
    /// Their Merkle root.
    pub root: Hash,
}

/// An event that is in the log and has no effect.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Ineffective {
    /// Its position, from 0.
    pub position: u64,
    /// Its id.
    pub event: EventId,
    /// None if its body is malformed.
    pub kind: Option<Kind>,
    /// The principal that signed it.
    pub signer: String,
    /// The id of the rule that stopped its group.
    pub rule: &'static str,
    /// Why.
    pub reason: String,
}

/// Tells the events that a change leaves without effect from those that had none before it.
pub(super) struct Watch {
    from: u64,
    known: HashSet<EventId>,
}

impl Watch {
    /// For a change that leaves the positions before `from` alone.
    pub fn start(ledger: &Ledger, from: u64) -> Result<Self> {
        let known = ineffective(ledger, from)?.into_iter().map(|(it, _)| it.event).collect();
        Ok(Self { from, known })
    }

    pub fn whole_log() -> Self {
        Self { from: 0, known: HashSet::new() }
    }

    pub fn finish(self, ledger: &Ledger, report: &mut Synced) -> Result<()> {
        for (event, is_void) in ineffective(ledger, self.from)? {
            if !self.known.contains(&event.event) {
                if is_void { &mut report.void } else { &mut report.violations }.push(event);
            }
        }
        (report.events, report.root) = (ledger.size(), ledger.head().root);
        Ok(())
    }
}

/// Each with whether it is void. A violation that an owner has acknowledged is no news.
fn ineffective(ledger: &Ledger, from: u64) -> Result<Vec<(Ineffective, bool)>> {
    ledger.read(|view| {
        let describe = |(position, outcome): (u64, crate::ledger::Outcome)| {
            let record = view.known_record(position)?;
            let event = Ineffective {
                position,
                event: record.envelope().id,
                kind: record.body().map(|body| body.kind()),
                signer: view.principal_of(&record.envelope().signer),
                rule: outcome.refusal.rule.id(),
                reason: outcome.refusal.message,
            };
            Ok((event, outcome.is_void))
        };
        let group_end = |position: u64| {
            view.record(position).map(|it| position + u64::from(it.envelope().following))
        };
        let acknowledged = view.rows::<Violation>().filter(|violation| violation.acknowledged);
        let settled: HashSet<_> = acknowledged.map(|it| group_end(it.position)).collect();
        let outcomes = ledger.outcomes_from(from).into_iter();
        outcomes.filter(|(at, _)| !settled.contains(&group_end(*at))).map(describe).collect()
    })
}
