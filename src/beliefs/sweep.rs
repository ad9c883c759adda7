//! Finds beliefs that time or a changed file has overtaken, and marks them stale or expired.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use ledger_format::{
    Body, EventId, Evidence, Freshness, Locator, Record, Relation, Role, Sensitivity, Source,
    Status, Terms, Timestamp, Transition,
};
use serde::Serialize;

use super::{CitedFile, describe_source, evidence_of, reason_sensitivity};
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, Topic, View},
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
}

/// The evidence to check in each file, with the belief that rests on it.
type Watched = BTreeMap<String, Vec<(EventId, Record, Evidence)>>;

impl Ledger {
    /// What [`Ledger::sweep`] would do. It needs no key and writes nothing.
    pub fn plan_sweep(&self) -> Result<Sweep> {
        self.read(|view| plan(view, self.root(), time::now()))
    }

    /// Marks beliefs stale when what they cite has changed or gone, and stale and then expired as
    /// they age. The key must hold the role `system`.
    pub fn sweep(&mut self, signer: &Signer) -> Result<Sweep> {
        self.read(|view| super::require_role(view, &signer.public_key(), Role::System))?;
        let sweep = self.plan_sweep()?;
        let groups = self.read(|view| {
            sweep.changed.iter().map(|it| it.draft(view)).collect::<Result<Vec<_>>>()
        })?;
        self.write_all(signer, &groups).map(|()| sweep)
    }
}

impl Overtaken {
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

fn plan(view: &View, root: &Path, now: Timestamp) -> Result<Sweep> {
    let terms = view.policy().terms;
    let (mut sweep, mut changed, mut watched) = (Sweep::default(), BTreeMap::new(), Watched::new());
    for belief in view.beliefs_here().filter(|belief| belief.freshness != Freshness::Expired) {
        sweep.checked += 1;
        let (belief_id, from) = (belief.id, belief.freshness);
        let aged = by_age(&belief, &view.claim_of(&belief)?, &terms, now);
        if let Some((to, reason)) = aged.filter(|(to, _)| *to > from) {
            changed.insert(belief_id, Overtaken { belief_id, from, to, reason, evidence: vec![] });
        }
        if from == Freshness::Fresh {
            watch(view, &belief, &mut watched);
        }
    }
    for (path, citations) in watched {
        let file = match CitedFile::read(root, &path) {
            Ok(file) => file,
            Err(error) => {
                sweep.unread.insert(path, error.message().to_owned());
                continue;
            }
        };
        for (belief_id, record, evidence) in citations {
            let quote = evidence.quote.and_then(|slot| record.text(slot));
            if file.as_ref().is_some_and(|file| file.still_holds(&evidence, quote)) {
                continue;
            }
            let overtaken = changed.entry(belief_id).or_insert_with(|| Overtaken {
                belief_id,
                from: Freshness::Fresh,
                to: Freshness::Stale,
                reason: explain(&record, &evidence, &path, file.is_some()),
                evidence: Vec::new(),
            });
            overtaken.evidence.push(record.envelope().id);
            overtaken.evidence.sort_unstable();
        }
    }
    Ok(Sweep { changed: changed.into_values().collect(), ..sweep })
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

fn watch(view: &View, belief: &Belief, watched: &mut Watched) {
    let mut excused = None;
    for (record, evidence) in evidence_of(view, belief.claim) {
        let (Source::File(path), Relation::Supports) = (&evidence.source, evidence.relation) else {
            continue;
        };
        // Otherwise an agent could age a reviewed belief by citing a file and then editing it.
        let counts = belief.promoted_at.is_none()
            || record.envelope().role != Role::Agent
            || belief.basis.contains(&record.envelope().id);
        let excused = excused.get_or_insert_with(|| already_blamed(view, belief));
        if counts && !excused.contains(&record.envelope().id) {
            watched.entry(path.clone()).or_default().push((belief.id, record, evidence));
        }
    }
}

/// The evidence that earlier sweeps named. Whoever made the belief fresh again knew of that change.
fn already_blamed(view: &View, belief: &Belief) -> HashSet<EventId> {
    let named =
        view.effective(Topic::Id(belief.id)).filter_map(|(_, record)| match record.body() {
            Some(Body::Transition(step)) if step.to == Status::Freshness(Freshness::Stale) => {
                Some(step.evidence.clone())
            }
            _ => None,
        });
    named.flatten().collect()
}

fn explain(record: &Record, evidence: &Evidence, path: &str, exists: bool) -> String {
    match (exists, &evidence.locator) {
        (false, _) => format!("`{path}` is gone"),
        (true, Some(Locator::LineRange { .. })) => {
            let source = describe_source(record, evidence, Sensitivity::Public);
            format!("the lines cited as `{source}` have changed")
        }
        (true, _) => format!("`{path}` has changed"),
    }
}
