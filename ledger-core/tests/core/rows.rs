//! The layers of rows, and the indexes of the log.

use std::{collections::BTreeMap, sync::Arc};

use ledger_core::{
    Backing, Pairs, State, Table,
    index::{self, Logged, Mention, Topic, Unpurged},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Dice, seq::IndexedRandom};

use crate::node::*;

type Rows = BTreeMap<Vec<u8>, Vec<u8>>;

struct Stored(Rows);

impl Backing for Stored {
    fn get(&self, _: Table, key: &[u8]) -> Option<Vec<u8>> {
        self.0.get(key).cloned()
    }

    fn scan(&self, _: Table, start: &[u8]) -> Pairs<'_> {
        Box::new(self.0.range(start.to_vec()..).map(|(key, value)| (key.clone(), value.clone())))
    }

    fn has_failed(&self) -> bool {
        false
    }
}

#[derive(Debug, PartialEq, bincode::Encode, bincode::Decode)]
struct Digit(u8);

ledger_core::stored_in! { Digit => Files }

#[test]
fn the_layers_behave_as_one_map() {
    let dice = &mut Dice::seed_from_u64(1);
    let keys = [vec![], vec![1], vec![1; 16], vec![1; 17], vec![2; 16], vec![3]];
    let mut now = Rows::from([(keys[1].clone(), vec![7])]);
    let mut state = State::over(Arc::new(Stored(now.clone())));
    let (mut kept, mut settled, mut handed_over) = (now.clone(), now.clone(), now.clone());
    for _ in 0..3_000 {
        let key = keys.choose(dice).unwrap();
        match dice.random_range(0..12) {
            0..4 => {
                let digit = dice.random();
                state.put(key, &Digit(digit));
                now.insert(key.clone(), vec![digit]);
                assert!(state.has_changed(Table::Files) && !state.has_changed(Table::Keys));
            }
            4 | 5 => {
                state.remove::<Digit>(key);
                now.remove(key);
            }
            6 => {
                state.keep();
                kept = now.clone();
            }
            7 => {
                state.roll_back();
                now = kept.clone();
            }
            8 => {
                state.settle();
                (kept, settled) = (now.clone(), now.clone());
            }
            9 => {
                state.abandon();
                (now, kept) = (settled.clone(), settled.clone());
            }
            10 => state.compact(),
            _ => {
                let rows = state.settled_rows();
                let layer = state.hand_over(Arc::new(Stored(handed_over)));
                assert_eq!((layer.of(Table::Files).count(), layer.is_empty()), (rows, rows == 0));
                handed_over = settled.clone();
            }
        }
        let from_key = now.range(key.clone()..).map(|(key, value)| (key.clone(), value.clone()));
        assert!(state.pairs(Table::Files, key).eq(from_key));
        assert_eq!(state.get(key), now.get(key).map(|value| Digit(value[0])));
        let mut undone = now.clone();
        for (_, key, row) in state.rows_before_changes() {
            undone.remove(&key);
            undone.extend(row.map(|row| (key, row)));
        }
        assert!(undone == settled && !state.has_failed());
    }
}

struct Unreadable;

impl Backing for Unreadable {
    fn get(&self, _: Table, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn scan(&self, _: Table, _: &[u8]) -> Pairs<'_> {
        Box::new(std::iter::empty())
    }

    fn has_failed(&self) -> bool {
        true
    }
}

#[test]
fn a_store_that_fails_while_rows_are_handed_to_it_fails_the_state() {
    let mut state = State::default();
    state.hand_over(Arc::new(Unreadable));
    assert!(state.has_failed());
}

#[test]
fn the_log_outlasts_a_roll_back_until_it_is_discarded() {
    let mut state = State::default();
    let tables = [Table::CitedNames, Table::Log, Table::Positions];
    tables.into_iter().for_each(|table| state.put_encoded(table, b"a", Some(&[1])));
    state.roll_back();
    assert_eq!(tables.map(|table| state.has_changed(table)), [false, true, true]);
    state.discard(Table::Log);
    assert_eq!(tables.map(|table| state.has_changed(table)), [false, false, true]);
}

#[test]
fn a_row_that_does_not_decode_fails_the_state() {
    let mut state = State::default();
    state.put_encoded(Table::Files, b"a", Some(&[]));
    assert!(!state.has_failed());
    assert!(state.get::<Digit>(b"a").is_none() && state.has_failed());
}

#[test]
fn events_are_found_by_what_they_name() {
    let mut node = Node::new(2);
    let note = node.promoted();
    let site = Target::Source("example.invalid".to_owned());
    let predicate = Some(Predicate { subject: TEXT, relation: TEXT, object: TEXT });
    let extras = Extras { replaces: Some(note.id), key: Some(TEXT), ..Extras::default() };
    let refusal = Refusal { rule: "authority".into(), attempted: Kind::Clear, target: None };
    let cites = |source| Evidence { source, ..evidence(note.claim, Quality::ToolResult) };
    let seen = Sighting { path: PATH.to_owned(), digest: None, label: None, signals: Vec::new() };
    let activity = Activity { session: Some("one".to_owned()), actions: TEXT };
    let task = Task {
        task_id: TEXT,
        claims: vec![note.claim],
        coverage: Vec::new(),
        gaps: Vec::new(),
        verdict: TaskVerdict::Ok,
        checked: 1,
        failed: 0,
        report: None,
    };
    let (belief, path) = (Topic::Id(note.id), Topic::Path(PATH));
    let cases: [(Extended, &[Topic]); 18] = [
        (
            Extended::new(Claim { predicate, ..claim() }, extras),
            &[
                belief,
                Topic::Statement(" TEXT. "),
                Topic::Predicate("ｔｅｘｔ", "Text"),
                Topic::ClaimKey("text"),
            ],
        ),
        (cites(Source::File(PATH.to_owned())).into(), &[Topic::Id(note.claim), path]),
        (cites(Source::Belief(note.id)).into(), &[belief]),
        (node.step(note, HIDDEN, &[]).into(), &[belief]),
        (Report { belief: note.id, reason: TEXT }.into(), &[belief]),
        (Dismiss { belief: note.id, reports: Vec::new(), reason: TEXT }.into(), &[belief]),
        (quarantine(site).into(), &[Topic::Source("example.invalid")]),
        (clearance(node.state(), Target::Belief(note.id)).into(), &[belief]),
        (quarantine(Target::File(version(2))).into(), &[path]),
        (Erase { events: vec![note.id], reason: TEXT }.into(), &[belief]),
        (Acknowledge { event: note.id, reason: TEXT }.into(), &[belief]),
        (activity.into(), &[Topic::Session("one"), Topic::Actor(REVIEWER.key())]),
        (task.into(), &[Topic::Id(note.claim)]),
        (approval(1).into(), &[path]),
        (Retire { file: version(1), reason: None }.into(), &[path]),
        (Withdraw { path: PATH.to_owned(), digest: None, reason: None }.into(), &[path]),
        (Labels { entries: vec![seen] }.into(), &[path]),
        (refusal.clone().into(), &[Topic::Refusal(REVIEWER.key(), &refusal)]),
    ];
    for (body, topics) in cases {
        let id = node.write(REVIEWER, body.clone());
        let is_under = |topic: &Topic| {
            let key = [&topic.key()[..], &node.position(id).to_be_bytes()].concat();
            node.state().get::<Mention>(&key).is_some()
        };
        assert!(topics.iter().all(is_under) && !is_under(&Topic::Statement("other")), "{body:?}");
    }
}

#[test]
fn the_logged_events_answer_for_a_resumed_chain_and_show_unpurged_text() {
    let mut node = Node::new(2);
    let claims: Vec<_> = (0..250).map(|_| node.accept(AGENT, claim())).collect();
    let logged = Logged(node.state());
    assert_eq!([255, 256, 258].map(|size| logged.frontier_near(size).size()), [0, 256, 256]);
    assert_eq!(logged.leaves(3..5), [node.log[3].leaf(), node.log[4].leaf()]);
    assert_eq!(index::record_at(node.state(), 3).unwrap().leaf(), node.log[3].leaf());
    assert!(logged.has_event(claims[0]) && !logged.has_event(EventId([9; 16])));
    for (signer, is_unpurged) in [(AGENT, false), (OWNER, true)] {
        node.write(signer, Erase { events: vec![claims[0]], reason: TEXT });
        assert_eq!(node.state().get::<Unpurged>(&[]).is_some(), is_unpurged);
    }
}

#[test]
fn an_erasure_of_text_that_is_gone_leaves_nothing_to_purge() {
    let mut node = Node::new(2);
    let mut stripped = node.signed(AGENT, Body::from(claim()).to_bytes(), 0);
    stripped.detach(|_| true);
    let events = vec![node.push(stripped)];
    node.accept(OWNER, Erase { events, reason: TEXT });
    assert!(node.state().get::<Unpurged>(&[]).is_none());
}

#[test]
fn a_decision_on_a_lost_adoption_is_found_under_the_belief_that_it_reached() {
    let mut node = Node::new(2);
    let note = node.note();
    let lost = node.write(AGENT, adoption(note.claim, &[]));
    let decisions: [Body; 2] = [
        Transition { belief: lost, ..node.step(note, HIDDEN, &[]) }.into(),
        quarantine(Target::Belief(lost)).into(),
    ];
    for decision in decisions {
        let id = node.accept(REVIEWER, decision);
        let key = [&Topic::Id(note.id).key()[..], &node.position(id).to_be_bytes()].concat();
        assert!(node.state().get::<Mention>(&key).is_some());
    }
}
