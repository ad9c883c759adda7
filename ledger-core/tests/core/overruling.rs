//! When a program's demotion of a reviewed belief waits for a reviewer, and when it no longer does.

use crate::node::*;

fn dismissal(note: Note) -> Dismiss {
    Dismiss { belief: note.id, reports: Vec::new(), reason: TEXT }
}

#[test]
fn a_demotion_on_any_axis_waits_until_a_reviewer_who_saw_it_dismisses_it() {
    let suspicious = Status::Security(Security::Suspicious);
    for (program, to) in
        [(SENTINEL, CONTRADICTED), (SENTINEL, HIDDEN), (SENTINEL, suspicious), (SYSTEM, STALE)]
    {
        let mut node = Node::new(2);
        let note = node.promoted();
        let mut unaware = node.fork();
        unaware.accept(REVIEWER, dismissal(note));
        node.accept(program, node.step(note, to, &[]));
        node.merge(AGENT, &unaware);
        assert!(node.is_in_inbox(note), "{to}");
        node.accept(REVIEWER, dismissal(note));
        assert!(!node.is_in_inbox(note), "{to}");
    }
}

#[test]
fn it_stops_waiting_once_a_reviewer_reverses_it_or_goes_further() {
    type Answer = fn(&Node, Note) -> Body;
    let answers: [Answer; 4] = [
        |node, note| node.step(note, Status::Freshness(Freshness::Fresh), &[]).into(),
        |node, note| node.step(note, HIDDEN, &[]).into(),
        |node, note| node.step(note, Status::Security(Security::Suspicious), &[]).into(),
        |_, note| quarantine(Target::Belief(note.id)).into(),
    ];
    for (number, answer) in answers.into_iter().enumerate() {
        let mut node = Node::new(2);
        let note = node.promoted();
        node.accept(SYSTEM, node.step(note, STALE, &[]));
        node.accept(REVIEWER, answer(&node, note));
        assert!(!node.is_in_inbox(note), "{number}");
    }
}

#[test]
fn a_taint_waits_only_on_a_reviewed_belief_and_until_a_person_shares_it() {
    let mut node = Node::new(2);
    let [reviewed, held_back, unreviewed] = [node.promoted(), node.promoted(), node.note()];
    node.accept(REVIEWER, node.step(held_back, HIDDEN, &[]));
    let source = quarantine(Target::Source("text".to_owned()));
    node.accept(SENTINEL, source.clone());
    let waiting = [reviewed, held_back, unreviewed].map(|note| node.is_in_inbox(note));
    assert_eq!(waiting, [true, false, false]);
    node.accept(REVIEWER, source);
    assert!(!node.is_in_inbox(reviewed));
}

#[test]
fn only_an_expiry_by_an_ungranted_clock_is_taken_on_trust() {
    for (version, may_lower, expected) in
        [(1, false, "expired"), (2, true, "expired"), (2, false, "served")]
    {
        let mut node = Node::new(version);
        let expiring = Claim { expires: Some(Timestamp(DAY)), ..claim() };
        let note = node.note_of(AGENT, expiring, Source::Label(TEXT));
        node.promote(REVIEWER, note, &[note.cited]);
        node.accept(SYSTEM, node.step(note, STALE, &[]));
        if may_lower {
            node.set(|_, settings| settings.may_lower = vec![Role::System]);
        }
        node.time = DAY;
        node.accept(SYSTEM, node.step(note, EXPIRED, &[]));
        assert_eq!(gate(node.state(), note, 0), expected, "{version}, {may_lower}");
    }
}

#[test]
fn a_demotion_that_the_reviewer_saw_before_promoting_does_not_wait() {
    let mut node = Node::new(2);
    let note = node.note();
    node.accept(SYSTEM, node.step(note, STALE, &[]));
    assert_eq!(node.promote(REVIEWER, note, &[note.cited]), "accepted");
    assert!(!node.is_in_inbox(note));
}

#[test]
fn only_a_promotion_is_spared_a_quarantine_that_its_reviewer_had_not_seen() {
    let mut node = Node::new(2);
    let cited = node.note();
    let note = node.note_of(AGENT, claim(), Source::Belief(cited.id));
    node.accept(SYSTEM, node.step(note, STALE, &[]));
    let mut unaware = node.fork();
    unaware.accept(REVIEWER, node.step(note, Status::Freshness(Freshness::Fresh), &[]));
    node.accept(AGENT, quarantine(Target::Belief(cited.id)));
    node.merge(AGENT, &unaware);
    assert_eq!(node.promote(REVIEWER, note, &[note.cited]), "accepted");
    assert_eq!(node.gate(note), "tainted");
}
