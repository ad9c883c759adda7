//! The ways into a replay.

use ledger_core::{Rejection, replay::Replay};

use crate::node::*;

fn records(log: &[Verified]) -> impl Iterator<Item = Record> {
    log.iter().cloned().map(Record::from)
}

#[test]
fn a_look_at_the_past_visits_each_position_and_leaves_out_an_open_group() {
    let mut node = Node::new(2);
    let note = node.promoted();
    let mut visited = Vec::new();
    let whole = Replay::walk(records(&node.log), |state, position, record| {
        assert_eq!(record.leaf(), node.log[position as usize].leaf());
        visited.push(gate(state, note, 0));
    });
    assert_eq!(whole.unwrap().head(), node.replay.head());
    assert_eq!(visited[10..], ["unknown", "unverified", "restricted", "served"]);
    let cut = Replay::of_past(records(&node.log[..13])).unwrap();
    assert_eq!(gate(&cut.state, note, 0), "unverified");
}

#[test]
fn a_resumed_replay_takes_whole_groups_and_says_where_a_flaw_is() {
    let mut node = Node::new(2);
    let note = node.promoted();
    let take = |positions: &[usize]| {
        let Replay { state, chain, .. } = Node::of(&node.log[..12]).replay;
        let mut replay = Replay::resume(state, chain);
        match replay.take_all(positions.iter().map(|at| Ok(node.log[*at].clone()))) {
            Ok(()) => (replay.size(), gate(&replay.state, note, 0)),
            Err(Rejection::Flawed { position, flaw }) => (position, flaw.id()),
            Err(other) => panic!("{other}"),
        }
    };
    assert_eq!(take(&[12, 13]), (14, "served"));
    assert_eq!(take(&[12]), (13, "incomplete"));
    assert_eq!(take(&[13]), (12, "chain"));
}

#[test]
fn under_rules_1_a_refused_merge_voids_all_that_it_carries() {
    let mut node = Node::new(1);
    let (mut second, mut third) = (node.fork(), node.fork());
    let innermost = third.accept(AGENT, claim());
    let outermost = second.accept(AGENT, claim());
    second.merge(AGENT, &third);
    node.accept(AGENT, claim());
    node.merge(STRANGER, &second);
    assert_eq!([outermost, innermost].map(|id| node.fate(id)), ["void"; 2]);
}

#[test]
fn a_signature_of_format_2_that_is_carried_into_format_1_needs_the_upgrade() {
    let mut node = Node::new(1);
    let (mut theirs, device) = (node.fork(), Actor { touch: Some(true), ..REVIEWER });
    theirs.accept(OWNER, Upgrade { format: 2, rules: 2 });
    let signed = theirs.write(device, claim());
    node.set(|terms, _| terms.quorum = 2);
    node.accept(OWNER, Actor { role: Role::Owner, ..STRANGER }.enrolment());
    node.merge(AGENT, &theirs);
    assert_eq!(node.outcome(signed).unwrap().refusal.rule.id(), "needs-upgrade");
}
