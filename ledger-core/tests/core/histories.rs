//! Random histories of three nodes, held to the principle: no program raises what a person lowered, or
//! silences what a person vouched for, beyond what policy grants it.
//!
//! `PRINCIPLE_HISTORIES` sets how many. The watcher keeps its own record of who decided what.

use std::collections::BTreeMap;

use ledger_core::{State, replay::Replay};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Dice, seq::IndexedRandom};
use rayon::prelude::*;

use crate::node::*;

const STEPS: usize = 70;

/// How often each of the principle's cases came up.
type Reached = BTreeMap<&'static str, u64>;

#[test]
fn no_program_beats_a_person_in_any_order_or_merge() {
    let histories = std::env::var("PRINCIPLE_HISTORIES").map_or(60, |it| it.parse().unwrap());
    let each: Vec<Reached> = (0..histories).into_par_iter().map(check_history).collect();
    for case in [
        "a program raised",
        "a program was kept from raising",
        "a program silenced by a grant",
        "a program was kept from silencing",
        "a demotion was carried",
        "a program was revoked",
        "the ledger was upgraded",
    ] {
        assert!(each.iter().any(|reached| reached.contains_key(case)), "never reached: {case}");
    }
}

fn check_history(seed: u64) -> Reached {
    let dice = &mut Dice::seed_from_u64(seed);
    let mut first = Node::new(dice.random_range(1..=2));
    let cited = first.note();
    let notes = [cited, first.note_of(AGENT, claim(), Source::Belief(cited.id)), first.promoted()];
    let checks = notes.map(|it| first.accept(OBSERVER, evidence(it.claim, Quality::ToolResult)));
    first.set(|terms, _| {
        terms.auto_promotion = vec![grant(Role::Observer, 1), grant(Role::Reflection, 1)]
    });
    first.bind_probe(*notes.choose(dice).unwrap());
    let mut nodes = [first.fork(), first.fork(), first];
    for _ in 0..STEPS {
        nodes.rotate_left(dice.random_range(0..3));
        let [node, other, _] = &mut nodes;
        let which = dice.random_range(0..notes.len());
        if dice.random_bool(0.1) {
            node.merge(*[AGENT, AGENT, STRANGER].choose(dice).unwrap(), other);
        } else {
            act(dice, node, notes[which], checks[which]);
        }
    }
    let [last, second, third] = &mut nodes;
    for other in [second, third] {
        last.merge(AGENT, other);
    }

    let mut watcher = Watcher::new(seed, notes);
    let records = last.log.iter().map(|event| Record::from(event.clone()));
    Replay::walk(records, |state, _, record| watcher.see(last, state, record)).unwrap();
    watcher.reached
}

fn act(dice: &mut Dice, node: &mut Node, note: Note, checked: EventId) {
    let person = *[REVIEWER, SECOND_REVIEWER].choose(dice).unwrap();
    let actor = if dice.random_bool(0.3) { person } else { *PROGRAMS.choose(dice).unwrap() };
    let target = Target::Belief(note.id);
    match dice.random_range(0..40) {
        0 => _ = node.write(OWNER, revocation(actor, dice.random_bool(0.5).then_some(0))),
        1 | 2 => _ = node.write(OWNER, Upgrade { format: 2, rules: 2 }),
        3 => {
            let may_lower =
                Role::GRANTABLE.iter().copied().filter(|_| dice.random_bool(0.3)).collect();
            let settings = Settings { may_lower, ..Settings::default() };
            node.write(OWNER, node.policy(node.state().policy().terms, &settings));
        }
        4 | 5 => _ = node.write(actor, quarantine(target)),
        6..=8 => _ = node.write(person, clearance(node.state(), target)),
        9 | 10 => _ = node.write(actor, evidence(note.claim, *Quality::ALL.choose(dice).unwrap())),
        11..=20 => {
            let raiser = if dice.random_bool(0.5) { person } else { PROBE };
            for to in [SUPPORTED, NORMAL] {
                node.write(raiser, node.step(note, to, &[checked]));
            }
        }
        _ => {
            let (suspicious, clean) = (Security::Suspicious, Security::Clean);
            let states = [CONTRADICTED, SUPPORTED, RESTRICTED, HIDDEN, BLOCKED, STALE, EXPIRED];
            let others = [
                Status::Security(suspicious),
                Status::Security(clean),
                Status::Freshness(Freshness::Fresh),
            ];
            let to = *[&states[..], &others].concat().choose(dice).unwrap();
            node.write(actor, node.step(note, to, &[checked]));
        }
    }
}

struct Watcher {
    seed: u64,
    notes: [Note; 3],
    /// For each belief, where a person last left its truth and its retrieval.
    words: [BTreeMap<Axis, Status>; 3],
    served: [bool; 3],
    is_under_rules_2: bool,
    reached: Reached,
}

impl Watcher {
    fn new(seed: u64, notes: [Note; 3]) -> Self {
        let (words, served, reached) = Default::default();
        Self { seed, notes, words, served, is_under_rules_2: false, reached }
    }

    fn see(&mut self, whole: &Node, state: &State, record: &Record) {
        let is_accepted = whole.outcome(record.envelope().id).is_none();
        let served = self.notes.map(|note| gate(state, note, 0) == "served");
        for (which, is_served) in served.into_iter().enumerate() {
            if self.is_under_rules_2 {
                self.check(whole, state, record, which, is_served);
            }
            if is_accepted {
                self.note_word(whole, state, record, which);
            }
        }
        if is_accepted && matches!(record.body(), Some(Body::Upgrade(_))) {
            self.reach("the ledger was upgraded");
        }
        (self.served, self.is_under_rules_2) = (served, state.versions().rules == 2);
    }

    fn note_word(&mut self, whole: &Node, state: &State, record: &Record, which: usize) {
        let (envelope, id) = (record.envelope(), self.notes[which].id);
        match (record.body(), state.belief(id)) {
            (Some(Body::Transition(step)), _)
                if step.belief == id && envelope.role.is_persons() =>
            {
                if matches!(step.to.axis(), Axis::Truth | Axis::Retrieval) {
                    self.words[which].insert(step.to.axis(), step.to);
                }
            }
            // An owner sent it back for review, or reopened its quarantine.
            (Some(Body::Revoke(_)), Some(belief))
                if belief.demotions.contains(&whole.position(envelope.id))
                    && belief.promoted_at.is_none() =>
            {
                self.words[which].clear();
            }
            _ => {}
        }
    }

    fn check(
        &mut self,
        whole: &Node,
        state: &State,
        record: &Record,
        which: usize,
        is_served: bool,
    ) {
        let (envelope, note) = (record.envelope(), self.notes[which]);
        let (seed, position, was_served) =
            (self.seed, whole.position(envelope.id), self.served[which]);
        let at = format!("seed {seed}, position {position}, belief {which}");
        let words = || self.words[which].values();
        let is_lowered = words().any(|word| ![SUPPORTED, NORMAL].contains(word));
        let is_vouched = !is_lowered && words().count() == 2;
        let is_live = state.key(&envelope.signer).is_some_and(|key| key.revoked_at.is_none());
        let (fate, to) = (whole.fate(envelope.id), destination(record, note));
        let lowers = to.is_some_and(is_withheld);

        if let Some(Body::Revoke(revoke)) = record.body()
            && PROGRAMS.iter().any(|program| program.key() == revoke.key)
            && is_vouched
            && was_served
        {
            assert!(is_served, "revoking a program silenced a person: {at}");
            self.reach("a program was revoked");
        }
        if envelope.role.is_persons() {
            let is_a_raise = matches!(record.body(), Some(Body::Transition(it)) if [HIDDEN, BLOCKED].contains(&it.from));
            if lowers && is_live && !is_a_raise && envelope.prior.size < position {
                assert!(fate != "void", "a person's demotion was void: {at}");
                assert!(fate != "accepted" || !is_served, "a person's demotion did nothing: {at}");
                self.reach("a demotion was carried");
            }
            return;
        }
        let is_bound = |id| {
            envelope.role == Role::Probe
                && state.policy().terms.probes.iter().any(|it| it.belief == id)
        };
        match (was_served, is_served) {
            (false, true) => {
                assert!(!is_lowered, "a program raised what a person lowered: {at}");
                assert!(
                    envelope.role != Role::Probe || is_bound(note.id),
                    "a probe was not bound: {at}"
                );
                self.reach("a program raised");
            }
            (true, false) if is_vouched => {
                let is_granted = state.settings().may_lower.contains(&envelope.role)
                    || self
                        .notes
                        .iter()
                        .any(|it| destination(record, *it).is_some() && is_bound(it.id));
                assert!(is_granted && is_live, "a program silenced a person: {at}");
                let in_inbox = state.belief(note.id).and_then(|belief| state.overruling(&belief));
                assert!(in_inbox.is_some(), "the inbox does not say so: {at}");
                self.reach("a program silenced by a grant");
            }
            (true, true) if is_vouched && lowers => self.reach("a program was kept from silencing"),
            (false, false) if is_lowered && to == Some(SUPPORTED) => {
                self.reach("a program was kept from raising")
            }
            _ => {}
        }
    }

    fn reach(&mut self, case: &'static str) {
        *self.reached.entry(case).or_default() += 1;
    }
}

fn destination(record: &Record, note: Note) -> Option<Status> {
    match record.body()? {
        Body::Transition(step) if step.belief == note.id && step.from != step.to => Some(step.to),
        Body::Quarantine(it) if it.target == Target::Belief(note.id) => {
            Some(Status::Security(Security::Quarantined))
        }
        _ => None,
    }
}

fn is_withheld(status: Status) -> bool {
    let served = [
        SUPPORTED,
        NORMAL,
        STALE,
        Status::Security(Security::Clean),
        Status::Freshness(Freshness::Fresh),
    ];
    !served.contains(&status)
}
