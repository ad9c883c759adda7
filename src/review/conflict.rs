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
    rules::{Belief, Claim},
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

pub(super) fn waiting(view: &View) -> Vec<Waiting> {
    let mut topics = BTreeMap::<_, Vec<Side>>::new();
    for belief in view.beliefs_here().filter(is_standing) {
        let Some(claim) = view.claim(belief.claim) else { continue };
        if let Some([subject, relation, _]) = predicate(view, &claim) {
            let topic = Topic::Predicate(&subject, &relation).key();
            topics.entry(topic).or_default().push((belief, claim));
        }
    }
    let entry = |sides: Vec<Side>| {
        let beliefs = sides.iter().map(|(belief, _)| belief.id).collect();
        Waiting { subject: Subject::Conflict { beliefs }, reason: "conflict" }
    };
    topics.into_values().filter_map(|peers| unsettled(view, peers)).map(entry).collect()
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
    let side = |id: &EventId| {
        let belief = view.belief(*id).filter(is_standing)?;
        view.claim(belief.claim).map(|claim| (belief, claim))
    };
    let rows = unsettled(view, beliefs.iter().filter_map(side).collect()).unwrap_or_default();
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
fn unsettled(view: &View, peers: Vec<Side>) -> Option<Vec<Side>> {
    let sides = disagreeing(view, peers, Sensitivity::Secret);
    // A dismissal that names no report is how that is recorded.
    let is_accepted = |(belief, _): &Side| {
        view.effective(Topic::Id(belief.id)).any(|(_, record)| {
            matches!(record.body(), Some(Body::Dismiss(dismiss)) if dismiss.reports.is_empty())
        })
    };
    (!sides.iter().all(is_accepted)).then_some(sides)
}

fn disagree(view: &View, one: &Side, other: &Side) -> bool {
    !disagreeing(view, vec![one.clone(), other.clone()], Sensitivity::Secret).is_empty()
}

fn predicate(view: &View, claim: &Claim) -> Option<[String; 3]> {
    wording(view, claim, Sensitivity::Secret)?.1
}
