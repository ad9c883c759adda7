//! Promoted beliefs that give one subject and relation different objects.

use std::collections::BTreeMap;

use ledger_format::{Body, Dismiss, EventId, Freshness, Retrieval, Sensitivity, Status, Truth};

use super::{Choice, Page, Subject, Tone, Waiting, show::show_belief};
use crate::{
    Ledger, Result, Signer,
    beliefs::{Moves, disagreeing, reason_sensitivity, wording},
    ledger::{Group, Topic, View},
    rules::{Belief, Claim},
};

/// A side is picked with one digit.
const MAX_SIDES_TO_PICK: u8 = 9;

type Side = (Belief, Claim);

pub(super) struct ConflictItem {
    sides: Vec<Side>,
}

pub(super) fn waiting(view: &View) -> Vec<Waiting> {
    let mut topics = BTreeMap::<_, Vec<Side>>::new();
    for belief in view.rows::<Belief>().filter(is_standing) {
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
    peers.retain(|peer| {
        is_standing(&peer.0) && disagree(view, peer, &(belief.clone(), claim.clone()))
    });
    peers
}

impl ConflictItem {
    pub fn read(view: &View, beliefs: &[EventId]) -> Option<(Page, Self)> {
        let side = |id: &EventId| {
            let belief = view.belief(*id).filter(is_standing)?;
            view.claim(belief.claim).map(|claim| (belief, claim))
        };
        let sides = unsettled(view, beliefs.iter().filter_map(side).collect())?;
        let [subject, relation, _] = predicate(view, &sides.first()?.1)?;
        let mut page = Page::new(&format!("conflict on {:?}", format!("{subject} {relation}")));
        for (number, (belief, claim)) in (1..).zip(&sides) {
            page.say(Tone::Plain, format!("{number}. Belief {}", belief.id.short()));
            show_belief(&mut page, view, belief, claim);
        }
        let picks = (1..=MAX_SIDES_TO_PICK).take(sides.len());
        page.choices.extend(picks.map(|number| (Choice::Keep(number), "keep only this")));
        page.choices.push((Choice::Approve, "all hold"));
        Some((page, Self { sides }))
    }

    pub fn decide(self, ledger: &mut Ledger, signer: &Signer, choice: Choice) -> Result<String> {
        let kept = match choice {
            Choice::Keep(number) => (1..).zip(&self.sides).find(|(it, _)| *it == number),
            _ => None,
        };
        let mut group = Group::default();
        let Some((_, kept)) = kept else {
            for (belief, claim) in &self.sides {
                group.push(|texts| {
                    let reason = "holds beside the other beliefs on its subject and relation";
                    let reason = texts.add(reason, reason_sensitivity(claim));
                    Dismiss { belief: belief.id, reports: Vec::new(), reason }
                });
            }
            return ledger.write(signer, group).map(|()| "They all stand.".to_owned());
        };
        ledger.read(|view| {
            for (belief, claim) in self.sides.iter().filter(|side| disagree(view, side, kept)) {
                let (reason, successor) = ("lost a conflict in review", Some(kept.0.id));
                let moves = Moves { view, belief, claim, reason, successor };
                moves.draft(&mut group, signer, &[Status::Truth(Truth::Superseded)]);
            }
            Ok(())
        })?;
        ledger.write(signer, group)?;
        Ok(format!("Belief {} supersedes its rivals.", kept.0.id.short()))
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
