//! `require_touch`.

use ledger_core::rules::Proposal;

use crate::node::*;

const DEVICE_OWNER: Actor = Actor { seed: 30, role: Role::Owner, touch: Some(true) };
const TOUCHED: Actor = Actor { role: Role::Reviewer, ..DEVICE_OWNER };
const UNTOUCHED: Actor = Actor { touch: Some(false), ..TOUCHED };

fn with_a_device() -> Node {
    let mut node = Node::new(2);
    node.accept(OWNER, Enrol { roles: vec![Role::Owner, Role::Reviewer], ..TOUCHED.enrolment() });
    node
}

fn requiring_touch(node: &Node, quorum: u32) -> Extended {
    let settings = Settings { require_touch: true, ..Settings::default() };
    node.policy(Terms { quorum, ..Terms::default() }, &settings)
}

fn strict() -> Node {
    let mut node = with_a_device();
    node.accept(DEVICE_OWNER, requiring_touch(&node, 1));
    node
}

#[test]
fn raising_trust_counts_only_with_a_touch() {
    let mut node = strict();
    let (note, claim) = (node.note(), node.accept(AGENT, claim()));
    let cited = node.accept(AGENT, evidence(claim, Quality::ToolResult));
    node.accept(SENTINEL, quarantine(Target::File(version(2))));
    let violation = node.write(AGENT, approval(1));
    let raises: [(Role, Extended); 9] = [
        (Role::Reviewer, node.step(note, SUPPORTED, &[note.cited]).into()),
        (Role::Reviewer, Adopt { truth: Truth::Supported, ..adoption(claim, &[cited]) }.into()),
        (Role::Reviewer, approval(1).into()),
        (Role::Reviewer, clearance(node.state(), Target::File(version(2))).into()),
        (Role::Reviewer, Dismiss { belief: note.id, reports: Vec::new(), reason: TEXT }.into()),
        (Role::Owner, Actor { role: Role::Probe, ..STRANGER }.enrolment().into()),
        (Role::Owner, Acknowledge { event: violation, reason: TEXT }.into()),
        (Role::Owner, Upgrade { format: 3, rules: 3 }.into()),
        (Role::Owner, node.policy(Terms::default(), &Settings::default())),
    ];
    for (role, body) in raises {
        for actor in [UNTOUCHED, OWNER] {
            assert_eq!(node.attempt(Actor { role, ..actor }, body.clone()), "touch", "{body:?}");
        }
        if body.body.kind() != Kind::Upgrade {
            node.accept(Actor { role, ..TOUCHED }, body);
        }
    }
}

#[test]
fn lowering_trust_needs_no_touch_and_nor_does_a_bound_probe() {
    let mut node = strict();
    let note = node.note();
    let probes = vec![Probe { belief: note.id, command: vec!["true".into()], timeout_seconds: 1 }];
    node.accept(
        DEVICE_OWNER,
        node.policy(Terms { probes, ..Terms::default() }, &node.state().settings()),
    );
    let checked = node.accept(PROBE, evidence(note.claim, Quality::ToolResult));
    assert_eq!(node.promote(PROBE, note, &[checked]), "accepted");
    node.accept(REVIEWER, node.step(note, BLOCKED, &[]));
    node.accept(REVIEWER, quarantine(Target::Belief(note.id)));
    node.accept(REVIEWER, Withdraw { path: PATH.to_owned(), digest: None, reason: None });
    node.accept(REVIEWER, STRANGER.enrolment());
    node.accept(OWNER, revocation(PROBE, Some(0)));
}

#[test]
fn an_untouched_assertion_confirms_nothing_but_an_objection_counts() {
    for (actor, counts) in [(UNTOUCHED, false), (TOUCHED, true)] {
        let mut node = strict();
        let (own, note) = (node.note_of(actor, assertion(), Source::Label(TEXT)), node.note());
        let support = evidence(note.claim, Quality::HumanAssertion);
        node.accept(actor, support.clone());
        assert_eq!([own, note].map(|it| node.belief(it).confirmed), [counts; 2]);
        node.accept(actor, Evidence { relation: Relation::Contradicts, ..support });
        assert_eq!(node.state().claim(note.claim).unwrap().checks.len(), 1);
    }
}

#[test]
fn it_cannot_lock_the_team_out() {
    let mut node = with_a_device();
    assert_eq!(node.attempt(OWNER, requiring_touch(&node, 1)), "touch");
    // Of the two owners only one could vote, so the quorum is capped at one.
    node.accept(DEVICE_OWNER, requiring_touch(&node, 2));
    assert_eq!(node.attempt(OWNER, revocation(DEVICE_OWNER, None)), "authority");
    node.accept(DEVICE_OWNER, node.policy(Terms::default(), &Settings::default()));
    assert!(!node.state().settings().require_touch);
}

#[test]
fn a_vote_from_before_it_was_set_counts_only_if_it_had_a_touch() {
    let mut node = with_a_device();
    node.set(|_, settings| settings.belief_quorum = 3);
    let note = node.note();
    for voter in [REVIEWER, TOUCHED] {
        node.promote(voter, note, &[note.cited]);
    }
    let settings = Settings { require_touch: true, ..node.state().settings() };
    node.accept(DEVICE_OWNER, node.policy(Terms::default(), &settings));
    let votes = node.state().votes(&Proposal::Promote { belief: note.id, to: NORMAL });
    assert!(votes.into_iter().map(|vote| vote.principal).eq([TOUCHED.name()]));
}
