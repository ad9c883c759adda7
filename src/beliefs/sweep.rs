//! Finds beliefs that time or a changed file has overtaken, and marks them stale or expired.

use std::{collections::BTreeMap, path::Path};

use ledger_format::{EventId, Freshness, Role, Status, Terms, Timestamp, Transition};
use serde::Serialize;

use super::{Checkout, SourceChange, WatchedCitation, reason_sensitivity, watched_citations};
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, View},
    rules::{Belief, Claim, gate::is_older_than},
    time,
};

/// What a sweep found.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// How many beliefs it looked at: all that had not expired.
    pub checked: usize,
    /// The beliefs that moved, oldest first.
    pub changed: Vec<Overtaken>,
    /// Cited files that are there but could not be read, each with the cause. They move nothing.
    pub unread: BTreeMap<String, String>,
    /// The new path of each cited file that was moved.
    pub renamed: BTreeMap<String, String>,
    /// Whether the moves were signed into the ledger.
    pub recorded: bool,
}

/// A belief that is no longer as fresh as it was.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Overtaken {
    /// The belief.
    pub belief_id: EventId,
    /// Where it stood.
    pub from: Freshness,
    /// Where it stands after the sweep.
    pub to: Freshness,
    /// Why. It names files, and never repeats the belief's text.
    pub reason: String,
    /// The evidence whose source has changed or gone.
    pub evidence: Vec<EventId>,
    /// What became of each of those sources.
    pub sources: Vec<SourceChange>,
}

/// All that a sweep needs of the ledger.
#[derive(Default)]
pub(crate) struct Unswept {
    checked: usize,
    aged: BTreeMap<EventId, Overtaken>,
    citations: Vec<WatchedCitation>,
}

impl Ledger {
    /// What [`Ledger::sweep`] would do. It needs no key and writes nothing.
    pub fn plan_sweep(&self) -> Result<Sweep> {
        Ok(self.read(Unswept::read)?.compare_with(self.root()))
    }

    /// Marks beliefs stale when what they cite has changed or gone, and stale and then expired as
    /// they age. The key must hold the role `system`.
    pub fn sweep(&mut self, signer: &Signer) -> Result<Sweep> {
        self.record_sweep(signer, self.plan_sweep()?)
    }

    /// Signs the moves of `sweep`, but for the beliefs that have moved since it was planned.
    pub(crate) fn record_sweep(&mut self, signer: &Signer, mut sweep: Sweep) -> Result<Sweep> {
        let groups = self.read(|view| {
            super::require_role(view, &signer.public_key(), Role::System)?;
            let freshness = |id| view.belief(id).map(|belief| belief.freshness);
            sweep.changed.retain(|it| freshness(it.belief_id) == Some(it.from));
            sweep.changed.iter().map(|it| it.draft(view)).collect::<Result<Vec<_>>>()
        })?;
        self.write_all(signer, &groups).map(|()| Sweep { recorded: true, ..sweep })
    }
}

impl Overtaken {
    fn new(belief_id: EventId, from: Freshness, to: Freshness, reason: String) -> Self {
        Self { belief_id, from, to, reason, evidence: Vec::new(), sources: Vec::new() }
    }

    fn draft(&self, view: &View) -> Result<Group> {
        let claim = view.claim_of(&view.known_belief(self.belief_id)?)?;
        let mut group = Group::default();
        let steps = [(Freshness::Fresh, Freshness::Stale), (Freshness::Stale, Freshness::Expired)];
        for (from, to) in steps.into_iter().filter(|step| self.from <= step.0 && step.1 <= self.to)
        {
            group.push(|texts| Transition {
                belief: self.belief_id,
                from: Status::Freshness(from),
                to: Status::Freshness(to),
                evidence: self.evidence.clone(),
                successor: None,
                reason: texts.add(&self.reason, reason_sensitivity(&claim)),
            });
        }
        Ok(group.acting_as(Role::System))
    }
}

impl Unswept {
    pub fn read(view: &View) -> Result<Self> {
        let (terms, now) = (view.policy().terms, time::now());
        let mut unswept = Self::default();
        for belief in view.beliefs_here().filter(|it| it.freshness != Freshness::Expired) {
            unswept.checked += 1;
            let (belief_id, from) = (belief.id, belief.freshness);
            let aged = by_age(&belief, &view.claim_of(&belief)?, &terms, now);
            if let Some((to, reason)) = aged.filter(|(to, _)| *to > from) {
                unswept.aged.insert(belief_id, Overtaken::new(belief_id, from, to, reason));
            }
            if from == Freshness::Fresh {
                unswept.citations.extend(watched_citations(view, &belief));
            }
        }
        Ok(unswept)
    }

    /// It may walk the tree, so hold no ledger meanwhile.
    pub fn compare_with(self, root: &Path) -> Sweep {
        let comparison = Checkout::at(root).compare(&self.citations);
        let mut changed = self.aged;
        for change in comparison.changes {
            let (id, reason) = (change.belief_id, change.reason.clone());
            let stale = || Overtaken::new(id, Freshness::Fresh, Freshness::Stale, reason);
            let overtaken = changed.entry(id).or_insert_with(stale);
            overtaken.evidence.push(change.evidence);
            overtaken.evidence.sort_unstable();
            overtaken.sources.push(change);
        }
        Sweep {
            checked: self.checked,
            changed: changed.into_values().collect(),
            unread: comparison.unread,
            renamed: comparison.renamed,
            recorded: false,
        }
    }
}

fn by_age(
    belief: &Belief,
    claim: &Claim,
    terms: &Terms,
    now: Timestamp,
) -> Option<(Freshness, String)> {
    if let Some(expires) = claim.expires.filter(|expires| *expires <= now) {
        return Some((Freshness::Expired, format!("it expired at {}", time::format(expires))));
    }
    let ages = [
        (Freshness::Expired, terms.expire_after_seconds),
        (Freshness::Stale, terms.stale_after_seconds),
    ];
    let (to, seconds) = ages.into_iter().find(|(_, age)| is_older_than(belief, *age, now))?;
    Some((to, format!("it has not been verified for over {}", time::format_duration(seconds))))
}
