//! Sorts the beliefs that it is offered into an answer's buckets, within a limit and a budget.

use std::collections::{HashMap, HashSet};

use ledger_format::{EventId, Truth};

use super::{
    Answer, Conflict, LeftOut, Query, Rejected, Served, budget::Budget, disagreeing, framing,
};
use crate::{
    ledger::{Topic, View},
    rules::{
        Belief, Claim,
        gate::{self, Gate, Reason},
    },
    time,
};

/// How many rivals may jump the queue. A relation such as "depends on" can have hundreds.
const RIVALS_BROUGHT_ALONG: usize = 3;

pub(super) struct Selection<'a> {
    view: &'a View<'a>,
    gate: &'a Gate<'a>,
    query: &'a Query,
    render: fn(&Served) -> String,
    budget: Budget,
    decided: HashSet<EventId>,
    disputes: HashMap<[u8; 16], Dispute>,
    /// Each with its place in the final order, which rivals share.
    accepted: Vec<(usize, Served)>,
    rejected: Vec<Rejected>,
    contradictions: Vec<Served>,
    conflicts: Vec<Conflict>,
    left_out: LeftOut,
}

/// What this reader may know of one subject and relation.
struct Dispute {
    sides: HashSet<EventId>,
    promoted_sides: Vec<Belief>,
    contradicted: Vec<(Belief, Claim)>,
    /// The place of its first accepted side.
    place: Option<usize>,
}

impl<'a> Selection<'a> {
    pub fn new(
        view: &'a View<'a>,
        gate: &'a Gate<'a>,
        query: &'a Query,
        render: fn(&Served) -> String,
    ) -> Self {
        Self {
            view,
            gate,
            query,
            render,
            budget: Budget::new(query.budget_tokens),
            decided: HashSet::new(),
            disputes: HashMap::new(),
            accepted: Vec::new(),
            rejected: Vec::new(),
            contradictions: Vec::new(),
            conflicts: Vec::new(),
            left_out: LeftOut::default(),
        }
    }

    pub fn accepted(&self) -> usize {
        self.accepted.len()
    }

    pub fn is_full(&self) -> bool {
        self.require_room().is_err()
    }

    /// Accepts or rejects `belief`, unless it is out of scope or has been decided.
    pub fn consider(&mut self, belief: &Belief) {
        let claim = self.view.claim(belief.claim).filter(|claim| self.is_in_scope(claim));
        let lookup = self.query.lookup.as_ref();
        let claim = claim
            .filter(|claim| lookup.is_none_or(|it| it.wants(self.view, self.gate, belief, claim)));
        let Some(claim) = claim.filter(|_| self.decided.insert(belief.id)) else { return };
        if let Err(reason) = self.accept(belief, &claim) {
            self.left_out.limit += usize::from(reason == "limit");
            self.left_out.budget += usize::from(reason == "budget");
            self.rejected.push(Rejected { belief_id: belief.id, reason });
        }
    }

    /// As [`Selection::consider`], for a belief that matches the query with this score.
    pub fn consider_match(&mut self, belief: &Belief, score: f32) {
        self.consider(belief);
        let accepted = self.accepted.iter_mut().rfind(|(_, it)| it.state.belief_id == belief.id);
        accepted
            .into_iter()
            .for_each(|(_, it)| it.score = Some((f64::from(score) * 100.0).round() / 100.0));
    }

    pub fn finish(mut self, unexamined: usize) -> Answer {
        self.accepted.sort_by_key(|(place, _)| *place);
        let accepted: Vec<_> = self.accepted.into_iter().map(|(_, served)| served).collect();
        let is_uncertainty = |it: &&Served| self.gate.policy.uncertainties && it.is_uncertain();
        Answer {
            notice: framing(0),
            log_size: self.view.head.size,
            root: self.view.head.root,
            policy: self.gate.policy.name.clone(),
            evaluated_at: time::format(self.gate.now),
            uncertainties: accepted.iter().filter(is_uncertainty).cloned().collect(),
            accepted,
            rejected: self.rejected,
            contradictions: self.contradictions,
            conflicts: self.conflicts,
            left_out: LeftOut { unexamined, ..self.left_out },
            withheld_since: 0,
            unpulled: 0,
            ranked: super::Ranked::default(),
            caveats: Vec::new(),
        }
    }

    fn accept(&mut self, belief: &Belief, claim: &Claim) -> Result<(), Reason> {
        let admitted = self.gate.admit(belief, claim)?;
        self.require_room()?;
        let mut served = Served::new(self.view, self.gate, admitted)?;
        if self.query.overtaken.contains(&belief.id) {
            served.state.freshness = ledger_format::Freshness::Stale;
        }
        let predicate = served.predicate.clone();
        served.in_conflict =
            predicate.as_ref().is_some_and(|it| self.dispute(it).sides.contains(&belief.id));
        self.budget.spend(|| (self.render)(&served)).then_some(()).ok_or("budget")?;
        let (place, in_conflict) = (self.accepted.len(), served.in_conflict);
        self.accepted.push((place, served));
        // Rivals that came along would upset the order of an application's pages.
        if let Some(predicate) = predicate.filter(|_| self.query.lookup.is_none()) {
            let mut rivals =
                if in_conflict { self.join_conflict(&predicate, place) } else { vec![] };
            rivals.retain(|rival| rival.id != belief.id);
            rivals.iter().take(RIVALS_BROUGHT_ALONG).for_each(|rival| self.consider(rival));
            self.add_contradictions(&predicate);
        }
        Ok(())
    }

    /// Moves the belief at `place` next to its rivals. The first time, gives those to bring along:
    /// only promoted ones, so that unreviewed notes cannot jump the queue by disagreeing.
    fn join_conflict(&mut self, predicate: &[String; 3], place: usize) -> Vec<Belief> {
        let dispute = self.dispute(predicate);
        if let Some(first) = dispute.place {
            self.accepted[place].0 = first;
            return Vec::new();
        }
        dispute.place = Some(place);
        let rivals = std::mem::take(&mut dispute.promoted_sides);
        let mut beliefs = Vec::from_iter(dispute.sides.iter().copied());
        beliefs.sort_unstable();
        let [subject, relation, _] = predicate.clone();
        self.conflicts.push(Conflict { subject, relation, beliefs });
        rivals
    }

    fn add_contradictions(&mut self, predicate: &[String; 3]) {
        for (belief, claim) in std::mem::take(&mut self.dispute(predicate).contradicted) {
            let admitted = self.gate.admit_as_contradiction(&belief, &claim);
            let served = admitted.and_then(|it| Served::new(self.view, self.gate, it).ok());
            let Some(served) = served else { continue };
            if self.budget.spend(|| (self.render)(&served)) {
                self.contradictions.push(served);
            } else {
                self.left_out.budget += 1;
            }
        }
    }

    fn dispute(&mut self, [subject, relation, _]: &[String; 3]) -> &mut Dispute {
        let (view, gate, scope) = (self.view, self.gate, self.query.scope.as_ref());
        let topic = Topic::Predicate(subject, relation);
        self.disputes.entry(topic.key()).or_insert_with(|| {
            let peers = view.beliefs_on(topic).into_iter().rev();
            let (contradicted, mut standing): (Vec<_>, Vec<_>) = peers
                .filter(|(_, claim)| gate::is_in_scope(claim, scope))
                .partition(|(belief, _)| belief.truth == Truth::Contradicted);
            standing.retain(|(belief, claim)| {
                belief.truth != Truth::Superseded && gate.admit(belief, claim).is_ok()
            });
            let sides = disagreeing(view, standing, gate.policy.max_sensitivity);
            let sides = sides.into_iter().map(|(belief, _)| belief);
            Dispute {
                sides: sides.clone().map(|belief| belief.id).collect(),
                promoted_sides: sides.filter(|belief| belief.promoted_at.is_some()).collect(),
                contradicted,
                place: None,
            }
        })
    }

    fn require_room(&self) -> Result<(), Reason> {
        if self.query.limit.is_some_and(|limit| self.accepted.len() >= limit) {
            return Err("limit");
        }
        if self.budget.is_spent() { Err("budget") } else { Ok(()) }
    }

    fn is_in_scope(&self, claim: &Claim) -> bool {
        self.view.is_here(claim) && gate::is_in_scope(claim, self.query.scope.as_ref())
    }
}
