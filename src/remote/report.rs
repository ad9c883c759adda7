//! What a sync, clone or merge did.

use std::{
    collections::{BTreeSet, HashSet},
    fmt,
    path::PathBuf,
};

use ledger_format::{Body, EventId, Hash, Kind, Truth};
use serde::Serialize;

use super::compare::Comparison;
use crate::{
    Ledger, Result,
    ledger::View,
    rules::{Violation, gate},
};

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
    /// A person's protective events among those, which were signed again and so still hold.
    pub signed_again: Vec<Protection>,
    /// The protective events among them that could not be signed again.
    pub dropped: Vec<Protection>,
    /// The beliefs that were promoted here, and that rest on something quarantined meanwhile.
    pub tainted: Vec<EventId>,
    /// The bad lines that were cut off the remote.
    pub lines_cut: u64,
    /// The file that holds those lines.
    pub lines_cut_to: Option<PathBuf>,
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

/// An event by which a person took trust away: a quarantine, a demotion, a revocation or an erasure.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Protection {
    /// Its id before it was discarded.
    pub event: EventId,
    /// Its kind.
    pub kind: Kind,
    /// The principal that signed it.
    pub signer: String,
    /// The belief, file or key that it was about.
    pub target: String,
    /// Why it was not signed again, if it was not.
    pub reason: Option<String>,
}

impl fmt::Display for Protection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the `{}` of {} by {}", self.kind, self.target, self.signer)?;
        self.reason.iter().try_for_each(|reason| write!(formatter, " ({reason})"))
    }
}

/// Tells the events that a change leaves without effect from those that had none before it.
pub(super) struct Watch {
    from: u64,
    known: HashSet<EventId>,
    /// The untainted beliefs that our own events promote.
    promoted: BTreeSet<EventId>,
}

impl Watch {
    /// For the change that takes the other copy in.
    pub fn start(ledger: &Ledger, compared: &Comparison) -> Result<Self> {
        let from = if compared.theirs.is_empty() { ledger.size() } else { compared.fork };
        let known = ineffective(ledger, from)?.into_iter().map(|(it, _)| it.event).collect();
        let promoted = ledger.read(|view| {
            let moved =
                view.records(from..view.head.size).filter_map(|(_, it)| match it.body()? {
                    Body::Transition(transition) => Some(transition.belief),
                    Body::Adopt(_) => Some(it.envelope().id),
                    _ => None,
                });
            Ok(moved.filter(|id| is_tainted(view, *id) == Some(false)).collect())
        })?;
        Ok(Self { from, known, promoted })
    }

    pub fn whole_log() -> Self {
        Self { from: 0, known: HashSet::new(), promoted: BTreeSet::new() }
    }

    pub fn finish(self, ledger: &Ledger, report: &mut Synced) -> Result<()> {
        for (event, is_void) in ineffective(ledger, self.from)? {
            if !self.known.contains(&event.event) {
                if is_void { &mut report.void } else { &mut report.violations }.push(event);
            }
        }
        ledger.read(|view| {
            let tainted = self.promoted.iter().filter(|id| is_tainted(view, **id) == Some(true));
            report.tainted.extend(tainted);
            Ok(())
        })?;
        (report.events, report.root) = (ledger.size(), ledger.head().root);
        Ok(())
    }
}

/// None unless the belief is supported.
fn is_tainted(view: &View, belief: EventId) -> Option<bool> {
    let belief = view.belief(belief).filter(|belief| belief.truth == Truth::Supported)?;
    Some(gate::taint(view, &belief).is_some())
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
