//! One belief: its state, its text and every event about it.

use std::collections::BTreeSet;

use ledger_format::{EventId, FULL_CONFIDENCE, Origin, Scope, Sensitivity};
use serde::Serialize;

use super::{Entry, Lens};
use crate::{
    BeliefState, Description, Ledger, Result,
    beliefs::wording,
    ledger::{Topic, View},
    rules::{Belief, Claim, gate},
    time,
};

/// All that the ledger holds on a belief.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Dossier {
    /// Its ids and axes.
    #[serde(flatten)]
    pub state: BeliefState,
    /// None if erased or withheld.
    pub statement: Option<String>,
    /// Subject, relation and object.
    pub predicate: Option<[String; 3]>,
    /// The principal that claimed it.
    pub author: String,
    /// The principal that promoted it.
    pub vouched_by: Option<String>,
    /// Where it applies.
    pub scope: Scope,
    /// How far it may travel.
    pub sensitivity: Sensitivity,
    /// Its author's confidence, from 0 to 1.
    pub confidence: f64,
    /// How it came about.
    pub origin: Origin,
    /// When it was adopted or last verified, in RFC 3339.
    pub verified_at: String,
    /// When it stops being served, in RFC 3339.
    pub expires: Option<String>,
    /// The belief that replaced it.
    pub superseded_by: Option<EventId>,
    /// Whether its evidence leads to something under quarantine.
    pub tainted: bool,
    /// The ids of its open quarantines.
    pub quarantines: Vec<EventId>,
    /// The ids of the reports that no reviewer has dismissed.
    pub reports: Vec<EventId>,
    /// Its claim, evidence, adoption and every later event that names it.
    pub history: Vec<Entry>,
    /// All that promoting it could serve. None for an agent.
    pub description: Option<Description>,
    /// The description's plan, for `promote --plan`.
    pub plan: Option<String>,
}

impl Ledger {
    /// The investigator's view of a belief: its text has not been through the gate.
    pub fn show(&self, belief: &str) -> Result<Dossier> {
        self.inspect(None, |lens| Dossier::of(lens, belief))
    }
}

impl Dossier {
    pub(crate) fn of(lens: &Lens, typed: &str) -> Result<Self> {
        let view = lens.view;
        let (belief, mut claim) = view.find_belief(typed)?;
        // A scope's id is its author's free choice, like the statement.
        if !lens.admits(&belief) {
            claim.scope.id.clear();
        }
        let description = (!lens.is_gated()).then(|| Description::of(view, &belief, &claim));
        let description = description.transpose()?;
        let ceiling = view.record(claim.position).and_then(|record| lens.ceiling(&record));
        Ok(Self {
            predicate: ceiling.and_then(|ceiling| wording(view, &claim, ceiling)?.1),
            plan: description.as_ref().map(|it| it.plan.clone()),
            description,
            state: BeliefState::of(&belief),
            statement: lens.statement(&claim),
            history: Entry::list(lens, positions_about(view, &belief, &claim)),
            tainted: gate::taint(view, &belief).is_some(),
            quarantines: belief.quarantines.iter().map(|quarantine| quarantine.id).collect(),
            reports: view.open_reports(belief.id).iter().map(|report| report.id).collect(),
            author: claim.author,
            vouched_by: belief.vouched_by,
            scope: claim.scope,
            sensitivity: claim.sensitivity,
            confidence: f64::from(claim.confidence) / f64::from(FULL_CONFIDENCE),
            origin: claim.origin,
            verified_at: time::format(belief.verified_at),
            expires: claim.expires.map(time::format),
            superseded_by: belief.successor,
        })
    }
}

/// The positions of a belief's claim and adoption, of the events that name either, and of the
/// revocations that reached it.
pub(super) fn positions_about(view: &View, belief: &Belief, claim: &Claim) -> BTreeSet<u64> {
    let naming = [belief.claim, belief.id].into_iter().flat_map(|id| view.mentions(Topic::Id(id)));
    naming.chain([claim.position, belief.position]).chain(belief.demotions.clone()).collect()
}
