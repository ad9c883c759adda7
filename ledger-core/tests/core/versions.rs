//! The versions in force, and the upgrade.

use crate::node::*;

const TO_2: Upgrade = Upgrade { format: 2, rules: 2 };
const CO_OWNER: Actor = Actor::new(21, Role::Owner);

fn of_format_2() -> [Extended; 5] {
    let source = Target::Source("example.invalid".to_owned());
    let refusal = |attempted, target| Refusal { rule: "authority".to_owned(), attempted, target };
    [
        Extended::new(approval(1), Extras { repo: Some("shop".to_owned()), ..Extras::default() }),
        Activity { session: None, actions: TEXT }.into(),
        refusal(Kind::Cover, None).into(),
        refusal(Kind::Clear, Some(source.clone())).into(),
        quarantine(source).into(),
    ]
}

#[test]
fn format_2_is_refused_until_the_upgrade() {
    let mut node = Node::new(1);
    let device = Actor { touch: Some(true), ..STRANGER };
    for expected in ["needs-upgrade", "accepted"] {
        for body in of_format_2().into_iter().chain([device.enrolment().into()]) {
            assert_eq!(node.attempt(REVIEWER, body), expected);
        }
        node.write(OWNER, TO_2);
    }
    assert_eq!(node.fate(node.newest()), "precondition");
}

#[test]
fn a_signature_of_format_2_ends_a_log_of_format_1() {
    let device = Actor { touch: Some(true), ..OWNER };
    for (version, is_flawed) in [(1, true), (2, false)] {
        let genesis = Genesis { format: version, rules: version, principal: device.name() };
        let mut node = Node::of(&[]);
        let first = node.signed(device, Body::from(genesis).to_bytes(), 0);
        assert_eq!(node.replay.take(&first).is_err(), is_flawed);
    }
}

#[test]
fn an_upgrade_is_a_vote_of_the_owners() {
    let mut node = Node::new(1);
    node.accept(OWNER, CO_OWNER.enrolment());
    node.set(|terms, _| terms.quorum = 2);
    assert_eq!(node.attempt(REVIEWER, TO_2), "authority");
    node.accept(OWNER, Upgrade { format: 3, rules: 3 });
    node.accept(OWNER, TO_2);
    assert_eq!(node.attempt(OWNER, TO_2), "quorum");
    assert_eq!(node.state().format(), 1);
    node.accept(CO_OWNER, TO_2);
    assert_eq!((node.state().format(), node.state().versions().rules), (2, 2));
    assert_eq!(node.attempt(OWNER, Upgrade { format: 1, rules: 3 }), "precondition");
}

#[test]
fn versions_that_this_release_does_not_know_stop_it() {
    for (from, format, rules) in [(1, 2, 1), (1, 1, 2), (2, 2, 3), (2, 3, 3)] {
        let mut node = Node::new(from);
        let upgrade = node.signed(OWNER, Body::from(Upgrade { format, rules }).to_bytes(), 1);
        assert_eq!(node.replay.take(&upgrade), Err(Flaw::NewerRelease));
    }
}

#[test]
fn an_unknown_tag_is_put_down_to_a_newer_release_and_stops_nobody() {
    let mut node = Node::new(2);
    let id = node.push(node.signed(AGENT, 99_u32.to_le_bytes().to_vec(), 0));
    assert!(node.outcome(id).unwrap().refusal.message.contains("written by a newer release"));
    let unknown = vec![("of_the_future".to_owned(), vec![1, 2, 3])];
    node.accept(AGENT, Extended::new(claim(), Extras { unknown, ..Extras::default() }));
}

#[test]
fn the_rules_at_its_place_judge_an_event_that_is_carried_across_an_upgrade() {
    let mut node = Node::new(1);
    let (note, other) = (node.note(), node.note());
    let mut old = node.fork();
    let checked = old.accept(PROBE, evidence(note.claim, Quality::ToolResult));
    assert_eq!(old.promote(PROBE, note, &[checked]), "accepted");
    let by_probe = old.newest();
    old.promote(REVIEWER, other, &[other.cited]);
    node.accept(OWNER, TO_2);
    node.merge(AGENT, &old);
    assert_eq!((node.fate(by_probe).as_str(), node.gate(other)), ("void", "served"));
}

#[test]
fn what_follows_an_upgrade_that_lost_its_quorum_is_void() {
    let mut node = Node::new(1);
    node.accept(OWNER, CO_OWNER.enrolment());
    let mut theirs = node.fork();
    theirs.accept(OWNER, TO_2);
    let device = Actor { touch: Some(true), ..STRANGER };
    let mut written = of_format_2().map(|body| theirs.accept(REVIEWER, body)).to_vec();
    written.extend([theirs.accept(OWNER, device.enrolment()), theirs.accept(device, claim())]);
    node.set(|terms, _| terms.quorum = 2);
    node.merge(AGENT, &theirs);
    assert!(written.into_iter().all(|id| node.fate(id) == "void"));
}

#[test]
fn an_upgrade_protects_what_was_decided_before_it() {
    let mut node = Node::new(1);
    let (vouched, lowered) = (node.promoted(), node.promoted());
    node.shift(REVIEWER, lowered, HIDDEN);
    node.accept(OWNER, TO_2);
    assert_eq!(node.shift(POLICY, vouched, BLOCKED), "authority");
    assert_eq!(node.shift(REFLECTION, lowered, RESTRICTED), "authority");
}
