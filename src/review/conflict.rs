//! Promoted beliefs that give one subject and relation different objects.

use std::collections::BTreeMap;

use ledger_format::{
    Body, Dismiss, EventId, Freshness, PublicKey, Retrieval, Sensitivity, Status, Truth,
};
use serde::Serialize;

use super::{Choice, Item, Matter, Subject, Waiting, inbox::Drafted};
use crate::{
    Description, Result,
    beliefs::{Moves, disagreeing, reason_sensitivity, wording},
    ledger::{Group, Topic, View},
    rules::{Belief, Claim, classes},
};

/// A side is picked with one digit.
const MAX_SIDES_TO_PICK: u8 = 9;

type Side = (Belief, Claim);

/// Promoted beliefs that disagree.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConflictItem {
    /// What they are about.
    pub subject: String,
    /// What they say of it.
    pub relation: String,
    /// In the order that [`Choice::Keep`] counts.
    pub sides: Vec<Description>,
    #[serde(skip)]
    rows: Vec<Side>,
}

/// Standing beliefs, by their subject and relation.
#[derive(Default)]
pub(crate) struct Predicates(BTreeMap<Vec<u8>, Peers>);

/// Beliefs that share a subject and relation.
#[derive(Default)]
pub(crate) struct Peers(Vec<EventId>);

/// The beliefs here whose truth is `supported`, in the order of their ids.
pub(crate) fn supported_beliefs(view: &View) -> Vec<EventId> {
    let supported =
        view.classes_here().map(|it| it.class).filter(|it| it.truth == Truth::Supported);
    let mut beliefs = Vec::from_iter(classes::members(view, &Vec::from_iter(supported)));
    beliefs.sort();
    beliefs
}

impl Predicates {
    pub fn add(&mut self, view: &View, id: EventId) {
        if let Some((_, claim)) = standing_side(view, id)
            && let Some([subject, relation, _]) = predicate(view, &claim)
        {
            self.0
                .entry(Topic::Predicate(&subject, &relation).key().into())
                .or_default()
                .0
                .push(id);
        }
    }

    /// Those that more than one belief has.
    pub fn shared(self) -> impl Iterator<Item = Peers> {
        self.0.into_values().filter(|peers| peers.0.len() > 1)
    }
}

impl Peers {
    pub fn conflict(&self, view: &View) -> Option<Waiting> {
        let beliefs = unsettled(view, &self.0)?.iter().map(|(belief, _)| belief.id).collect();
        Some(Waiting::new(Subject::Conflict { beliefs }, "conflict"))
    }
}

/// Whether it is promoted, and nothing has taken that back.
pub(super) fn is_standing(belief: &Belief) -> bool {
    belief.truth == Truth::Supported
        && matches!(belief.retrieval, Retrieval::Normal | Retrieval::PrivilegedOnly)
        && belief.freshness != Freshness::Expired
        && !belief.is_quarantined()
}

/// The standing beliefs that disagree with this one.
pub(super) fn rivals_of(view: &View, belief: &Belief, claim: &Claim) -> Vec<Side> {
    let Some([subject, relation, _]) = predicate(view, claim) else { return Vec::new() };
    let mut peers = view.beliefs_on(Topic::Predicate(&subject, &relation));
    peers.retain(|(_, claim)| view.is_here(claim));
    peers.retain(|peer| {
        is_standing(&peer.0) && disagree(view, peer, &(belief.clone(), claim.clone()))
    });
    peers
}

pub(super) fn described(view: &View, sides: &[Side]) -> Result<Vec<Description>> {
    sides.iter().map(|(belief, claim)| Description::of(view, belief, claim)).collect()
}

pub(super) fn item(view: &View, beliefs: &[EventId]) -> Result<Option<Item>> {
    let rows = unsettled(view, beliefs).unwrap_or_default();
    let Some([subject, relation, _]) = rows.first().and_then(|(_, claim)| predicate(view, claim))
    else {
        return Ok(None);
    };
    let picks = (1..=MAX_SIDES_TO_PICK).take(rows.len());
    let choices = picks.map(|number| (Choice::Keep(number), "keep only this"));
    let matter =
        Matter::Conflict(ConflictItem { subject, relation, sides: described(view, &rows)?, rows });
    let subject = Subject::Conflict { beliefs: beliefs.to_vec() };
    Ok(Some(Item::new(subject, "conflict", matter, choices.chain([(Choice::Approve, "all hold")]))))
}

impl ConflictItem {
    pub(super) fn draft(&self, view: &View, key: &PublicKey, choice: Choice) -> Result<Drafted> {
        let kept = (1..=MAX_SIDES_TO_PICK)
            .zip(&self.rows)
            .find(|(number, _)| choice == Choice::Keep(*number));
        let mut group = Group::default();
        let Some((_, kept)) = kept else {
            for (belief, claim) in &self.rows {
                group.push(|texts| {
                    let reason = "holds beside the other beliefs on its subject and relation";
                    let reason = texts.add(reason, reason_sensitivity(claim));
                    Dismiss { belief: belief.id, reports: Vec::new(), reason }
                });
            }
            return Ok(Drafted::new([group], "They all stand."));
        };
        for (belief, claim) in self.rows.iter().filter(|side| disagree(view, side, kept)) {
            let moves = Moves::new(view, belief, claim, "lost a conflict in review");
            let moves = Moves { successor: Some(kept.0.id), ..moves };
            moves.draft(&mut group, key, &[Status::Truth(Truth::Superseded)])?;
        }
        Ok(Drafted::new([group], format!("Belief {} supersedes its rivals.", kept.0.id.short())))
    }
}

/// The sides among `peers`, unless a reviewer has said of each that it holds beside the others.
fn unsettled(view: &View, peers: &[EventId]) -> Option<Vec<Side>> {
    let peers = peers.iter().filter_map(|id| standing_side(view, *id)).collect();
    let sides = disagreeing(view, peers, Sensitivity::Secret);
    // A dismissal that names no report is how that is recorded.
    let is_accepted = |(belief, _): &Side| {
        view.effective(Topic::Id(belief.id)).any(|(_, record)| {
            matches!(record.body(), Some(Body::Dismiss(dismiss)) if dismiss.reports.is_empty())
        })
    };
    (!sides.iter().all(is_accepted)).then_some(sides)
}

fn standing_side(view: &View, id: EventId) -> Option<Side> {
    let belief = view.belief(id).filter(is_standing)?;
    view.claim(belief.claim).map(|claim| (belief, claim))
}

fn disagree(view: &View, one: &Side, other: &Side) -> bool {
    !disagreeing(view, vec![one.clone(), other.clone()], Sensitivity::Secret).is_empty()
}

fn predicate(view: &View, claim: &Claim) -> Option<[String; 3]> {
    wording(view, claim, Sensitivity::Secret)?.1
}
