//! Searches every state of a small world for a program's step that beats a person's decision.
//!
//! Every role plays, and an owner may upgrade at any point, to reach each state. From each, no single
//! step by a program may break the principle; so no path of such steps can. All axes of two beliefs at
//! once are too many states for a test, so each search moves some of them freely.

use std::{collections::HashSet, io::Write};

use rayon::prelude::*;

use super::*;
use crate::{
    gate::Gate,
    rules::{VERSIONS_KEY, Versions, moves},
    state::encode,
};

const SUPPORTED: Status = Status::Truth(Truth::Supported);
const NORMAL: Status = Status::Retrieval(Retrieval::Normal);

/// What one search plays.
#[derive(Clone, Copy)]
struct Game {
    /// The axes on which the cited belief moves. It can always be promoted.
    axes: &'static [Axis],
    /// Whether policy binds the probe and lets a sentinel lower, or does neither.
    has_grants: bool,
}

#[derive(Clone)]
struct Node {
    beliefs: [Belief; 2],
    /// For each belief, where a reviewer last put its truth and its retrieval. The rules do not see this.
    words: [[Option<Status>; 2]; 2],
    versions: Versions,
    position: u64,
}

impl Game {
    fn world(self) -> World {
        let mut world = World::new();
        let belief = world.beliefs[CITED].0;
        let mut policy = world.state.policy();
        let probe = Probe { belief, command: Vec::new(), timeout_seconds: 1 };
        policy.terms.probes.extend(self.has_grants.then_some(probe));
        world.state.put(&[], &policy);
        let may_lower = Vec::from_iter(self.has_grants.then_some(Role::Sentinel));
        world.state.put(crate::rules::SETTINGS_KEY, &Settings { may_lower, ..Settings::default() });
        world
    }

    fn grants(self, role: Role) -> bool {
        self.has_grants && matches!(role, Role::Probe | Role::Sentinel)
    }

    fn events(self, world: &World, node: &Node) -> Vec<Body> {
        let step = |which: usize, to: Status| {
            let (belief, checked) = world.beliefs[which];
            let (from, evidence) = (node.beliefs[which].status(to.axis()), vec![checked]);
            Body::from(Transition { belief, from, to, evidence, successor: None, reason: TEXT })
        };
        let is_played = |to: &Status| self.axes.contains(&to.axis()) || moves::is_promotion(*to);
        let mut events: Vec<_> = all_states().filter(is_played).map(|to| step(CITED, to)).collect();
        if self.axes.contains(&Axis::Security) {
            let cited = &node.beliefs[CITED];
            let (target, lifts) =
                (Target::Belief(cited.id), cited.quarantines.iter().map(|it| it.id).collect());
            events.extend([
                Quarantine { target: target.clone(), reason: TEXT }.into(),
                Clear { target, lifts, signals: Vec::new(), reason: TEXT }.into(),
            ]);
            // Both at once, as `promote` does it: the second step is made in `successors`.
            events.extend((node.words[CITING] == [None; 2]).then(|| step(CITING, SUPPORTED)));
        }
        events.retain(
            |body| !matches!(body, Body::Transition(it) if moves::roles(it.from, it.to).is_empty()),
        );
        events.push(Upgrade { format: 2, rules: 2 }.into());
        events
    }

    /// The states one event away, having checked each program's event and each race.
    fn successors(self, world: &mut World, node: &Node) -> Vec<Node> {
        node.beliefs.iter().for_each(|belief| world.state.put(&belief.id.0, belief));
        world.state.put(VERSIONS_KEY, &node.versions);
        world.state.keep();
        world.position = node.position;
        let (served, mut found) = (world.served(node), Vec::new());
        for body in self.events(world, node) {
            for (signer, role) in ROLES.into_iter().enumerate() {
                if world.attempt(signer, role, &body).is_none() {
                    continue;
                }
                let mut words = node.words;
                if let Body::Transition(step) = &body {
                    let which = usize::from(step.belief == world.beliefs[CITING].0);
                    if which == CITING {
                        let from = Status::Retrieval(Retrieval::Restricted);
                        let release = Transition { from, to: NORMAL, ..step.clone() };
                        if role != Role::Reviewer {
                            world.state.roll_back();
                            continue;
                        }
                        world.attempt(signer, role, &release.into()).unwrap();
                        words[CITING][1] = Some(NORMAL);
                    }
                    if let Some(word) = words[which].get_mut(step.to.axis() as usize) {
                        *word = if role.is_persons() { Some(step.to) } else { *word };
                    }
                }
                let after = world.node(words);
                if !role.is_persons() {
                    self.assert_harmless(world, role, (node, served), &after, &body);
                }
                found.push(after);
                world.state.roll_back();
            }
        }
        if node.versions.rules == 2 {
            self.assert_demotions_win_races(world, node);
        }
        found
    }

    fn assert_harmless(
        self,
        world: &World,
        role: Role,
        before: (&Node, [bool; 2]),
        after: &Node,
        body: &Body,
    ) {
        let ((before, was_served), is_served) = (before, world.served(after));
        assert!(
            role != Role::Agent || was_served == is_served,
            "an agent changed what is served: {body:?}"
        );
        for which in [CITED, CITING] {
            let (old, new, words) =
                (&before.beliefs[which], &after.beliefs[which], before.words[which]);
            assert!(
                old.quarantines.iter().all(|it| new.quarantines.contains(it)),
                "{role} cleared: {body:?}"
            );
            if before.versions.rules < 2 {
                continue;
            }
            let has_risen = |axis: &Axis| {
                moves::lower_of(old.status(*axis), new.status(*axis)) != new.status(*axis)
            };
            if Axis::ALL.iter().any(has_risen) {
                let is_top = |word: &Status| moves::is_promotion(*word);
                assert!(
                    words.iter().flatten().all(is_top),
                    "{role} raised against {words:?}: {body:?}"
                );
                assert!(
                    role != Role::Probe || self.has_grants,
                    "an unbound probe raised: {body:?}"
                );
            }
            if words.iter().flatten().any(|word| moves::is_promotion(*word))
                && was_served[which]
                && !is_served[which]
            {
                assert!(self.grants(role), "{role} silenced a reviewer: {body:?}");
                let is_listed = world.state.overruling(new).is_some();
                let is_held_back = words.iter().flatten().any(|word| !moves::is_promotion(*word));
                assert!(
                    is_listed || is_held_back,
                    "the inbox does not say that {role} did {body:?}"
                );
            }
        }
    }

    /// Whatever came first, a reviewer's demotion that saw none of it takes effect.
    fn assert_demotions_win_races(self, world: &mut World, node: &Node) {
        let belief = world.beliefs[CITED].0;
        let pairs = all_states().flat_map(|from| all_states().map(move |to| (from, to)));
        for (from, to) in pairs.filter(|(from, to)| {
            self.axes.contains(&to.axis())
                && moves::roles(*from, *to).contains(&Role::Reviewer)
                && !moves::vouches(*from, *to)
                && *to != Status::Security(Security::Quarantined)
        }) {
            let step = Transition {
                belief,
                from,
                to,
                evidence: Vec::new(),
                successor: None,
                reason: TEXT,
            };
            let accepted = world.attempt_over(0, 3, Role::Reviewer, &step.into());
            assert!(accepted.is_some(), "a race voided {from} to {to}");
            let now = world.state.belief(belief).unwrap().status(to.axis());
            let was = node.beliefs[CITED].status(to.axis());
            assert!(
                [to, was].contains(&now)
                    && [to, was].iter().all(|it| moves::lower_of(*it, now) == now)
            );
            world.state.roll_back();
        }
    }

    /// Gives the number of states.
    fn search(self) -> usize {
        let mut frontier = vec![self.world().node([[None; 2]; 2])];
        let mut seen: HashSet<_> = frontier.iter().map(fingerprint).collect();
        while !frontier.is_empty() {
            let expand = |nodes: &[Node]| {
                let mut world = self.world();
                nodes.iter().flat_map(|node| self.successors(&mut world, node)).collect::<Vec<_>>()
            };
            frontier = frontier.par_chunks(64).flat_map_iter(expand).collect();
            frontier.retain(|node| seen.insert(fingerprint(node)));
        }
        seen.len()
    }
}

impl World {
    fn node(&self, words: [[Option<Status>; 2]; 2]) -> Node {
        let belief = |which: usize| Belief {
            demotions: Vec::new(),
            ungranted_demotions: Vec::new(),
            ..self.state.belief(self.beliefs[which].0).unwrap()
        };
        let (versions, position) = (self.state.versions(), self.position + 1);
        Node { beliefs: [belief(CITED), belief(CITING)], words, versions, position }
    }

    fn served(&self, node: &Node) -> [bool; 2] {
        let (policy, reader) = (ContextPolicy::default(), String::new());
        let gate = Gate { repo: None, state: &self.state, policy, reader, now: Timestamp(0) };
        node.beliefs
            .each_ref()
            .map(|it| gate.admit(it, &self.state.claim(it.claim).unwrap()).is_ok())
    }
}

fn all_states() -> impl Iterator<Item = Status> {
    (Truth::ALL.iter().copied().map(Status::Truth))
        .chain(Retrieval::ALL.iter().copied().map(Status::Retrieval))
        .chain(Security::ALL.iter().copied().map(Status::Security))
        .chain(Freshness::ALL.iter().copied().map(Status::Freshness))
}

/// All that the rules and the gate can tell apart. Of positions, only their order matters.
fn fingerprint(node: &Node) -> Vec<u8> {
    let (cited, promoted_at) = (&node.beliefs[CITED], node.beliefs[CITING].promoted_at);
    let spreads = cited.quarantines.iter().any(|open| {
        open.mandate != crate::rules::Mandate::Ungranted
            || promoted_at.is_none_or(|at| open.position < at)
    });
    let axes = (cited.truth, cited.retrieval, cited.security, cited.freshness);
    encode(&(
        axes,
        cited.promoted_at.is_some(),
        cited.confirmed,
        spreads,
        node.words,
        node.versions,
    ))
}

#[test]
fn no_program_raises_what_a_person_lowered_or_silences_what_a_person_vouched_for() {
    let axes: [&[Axis]; 2] = [&[Axis::Truth, Axis::Retrieval], &[Axis::Security, Axis::Freshness]];
    let states =
        axes.map(|axes| [false, true].map(|has_grants| Game { axes, has_grants }.search()));
    // Straight to the stream, because the harness hides what a passing test prints.
    writeln!(std::io::stderr(), "searched {states:?} states").unwrap();
    assert!(states.as_flattened().iter().all(|states| *states > 200));
}
