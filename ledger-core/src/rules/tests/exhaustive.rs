//! Searches every state of a small world for a way that agents' keys alone gain or take away trust.
//!
//! Every role plays, to reach each state. Then, from each state, no single step by an agent may do harm; so no
//! path of such steps can. Each belief in turn moves on all axes, while the other is only promoted,
//! quarantined and cleared: both at once is too many states for a test.

use std::{collections::HashSet, io::Write};

use rayon::prelude::*;

use super::*;
use crate::{gate::Gate, rules::moves, state::encode};

#[derive(Clone)]
struct Node {
    beliefs: [Belief; 2],
    position: u64,
}

impl World {
    fn node(&self) -> Node {
        let belief = |which: usize| Belief {
            demotions: Vec::new(),
            ..self.state.belief(self.beliefs[which].0).unwrap()
        };
        Node { beliefs: [belief(CITED), belief(CITING)], position: self.position + 1 }
    }

    /// Whether each belief is served, and the claims, whose checks an agent must not sway.
    fn standing(&self, node: &Node) -> ([bool; 2], Vec<u8>) {
        let gate = Gate {
            state: &self.state,
            policy: ContextPolicy::default(),
            reader: String::new(),
            now: Timestamp(0),
        };
        let claims: [Claim; 2] =
            node.beliefs.each_ref().map(|belief| self.state.claim(belief.claim).unwrap());
        (
            [CITED, CITING].map(|which| gate.admit(&node.beliefs[which], &claims[which]).is_ok()),
            encode(&claims),
        )
    }

    /// The states one event away, having checked every event that an agent could sign.
    fn successors(&mut self, node: &Node, moves_freely: [bool; 2]) -> Vec<Node> {
        node.beliefs.iter().for_each(|belief| self.state.put(&belief.id.0, belief));
        self.state.keep();
        self.position = node.position;
        let before = self.standing(node);
        let mut found = Vec::new();
        for which in [CITED, CITING] {
            for body in events_on(&node.beliefs[which], self.beliefs[which].1) {
                for (signer, role) in
                    [(0, Role::Agent), (0, Role::Reviewer), (1, Role::Agent), (1, Role::Probe)]
                {
                    if self.attempt(signer, role, &body).is_some() {
                        let after = self.node();
                        assert_eq!(
                            self.standing(&after),
                            before,
                            "an agent changed what is served with {body:?}"
                        );
                        assert_harmless(node, &after, &body);
                        found.push(after);
                        self.state.roll_back();
                    }
                }
                let is_played = matches!(body, Body::Quarantine(_) | Body::Clear(_))
                    || matches!(&body, Body::Transition(it) if moves_freely[which] || moves::is_promotion(it.to));
                // Who moves a belief does not change where it ends up, so the first who may is enough.
                if is_played
                    && (2..ROLES.len())
                        .rev()
                        .any(|signer| self.attempt(signer, ROLES[signer], &body).is_some())
                {
                    found.push(self.node());
                    self.state.roll_back();
                }
            }
        }
        found
    }
}

fn assert_harmless(before: &Node, after: &Node, body: &Body) {
    for (before, after) in before.beliefs.iter().zip(&after.beliefs) {
        assert!(
            before.quarantines.iter().all(|open| after.quarantines.contains(open)),
            "an agent cleared with {body:?}"
        );
        assert!(
            !before.is_quarantined() || after.is_quarantined(),
            "an agent cleared with {body:?}"
        );
        assert!(
            before.promoted_at.is_none() || encode(before) == encode(after),
            "an agent touched a promoted belief with {body:?}"
        );
        assert_eq!(before.promoted_at, after.promoted_at, "an agent raised with {body:?}");
    }
}

fn events_on(belief: &Belief, checked: EventId) -> Vec<Body> {
    let truths = Truth::ALL.iter().copied().map(Status::Truth);
    let states = truths
        .chain(Retrieval::ALL.iter().copied().map(Status::Retrieval))
        .chain(Security::ALL.iter().copied().map(Status::Security))
        .chain(Freshness::ALL.iter().copied().map(Status::Freshness));
    let transition = |to: Status| Transition {
        belief: belief.id,
        from: belief.status(to.axis()),
        to,
        evidence: vec![checked],
        successor: None,
        reason: TEXT,
    };
    let (target, lifts) =
        (Target::Belief(belief.id), belief.quarantines.iter().map(|open| open.id).collect());
    let others = [
        Quarantine { target: target.clone(), reason: TEXT }.into(),
        Clear { target, lifts, signals: Vec::new(), reason: TEXT }.into(),
        adopt(belief.claim, Truth::Unverified, vec![checked]).into(),
        evidence(
            belief.claim,
            Quality::DirectObservation,
            Relation::Contradicts,
            Source::Label(TEXT),
        )
        .into(),
        evidence(belief.claim, Quality::HumanAssertion, Relation::Supports, Source::Label(TEXT))
            .into(),
    ];
    states.map(transition).filter(|it| it.from != it.to).map(Body::from).chain(others).collect()
}

/// All that the rules and the gate can tell apart. Of positions, only their order matters.
fn fingerprint(node: &Node) -> Vec<u8> {
    let promoted_at = node.beliefs[CITING].promoted_at;
    let spreads = node.beliefs[CITED]
        .quarantines
        .iter()
        .any(|open| !open.by_agent || promoted_at.is_none_or(|at| open.position < at));
    let axes = node
        .beliefs
        .each_ref()
        .map(|it| (it.truth, it.retrieval, it.security, it.freshness, it.promoted_at.is_some()));
    encode(&(axes, spreads))
}

/// Gives the number of states. A belief that does not move freely is still promoted, quarantined and cleared.
fn search(moves_freely: [bool; 2]) -> usize {
    let mut frontier = vec![World::new().node()];
    let mut seen: HashSet<_> = frontier.iter().map(fingerprint).collect();
    while !frontier.is_empty() {
        let expand = |nodes: &[Node]| {
            let mut world = World::new();
            nodes.iter().flat_map(|node| world.successors(node, moves_freely)).collect::<Vec<_>>()
        };
        frontier = frontier.par_chunks(256).flat_map_iter(expand).collect();
        frontier.retain(|node| seen.insert(fingerprint(node)));
    }
    seen.len()
}

#[test]
fn agents_alone_neither_gain_nor_take_away_trust() {
    let states = [[true, false], [false, true]].map(search);
    // Straight to the stream, because the harness hides what a passing test prints.
    writeln!(std::io::stderr(), "searched {states:?} states, with each belief in turn on all axes")
        .unwrap();
    assert!(states.iter().all(|states| *states > 4 * 5 * 4 * 3));
}
