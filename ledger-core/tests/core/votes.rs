//! Which votes add up and lapse, and what a revocation takes back.

use ledger_core::rules::Ballot;

use crate::node::*;

const SECOND_OWNER: Actor = Actor::new(21, Role::Owner);

fn at_quorum_2() -> Node {
    let mut node = Node::new(2);
    node.accept(OWNER, SECOND_OWNER.enrolment());
    node.set(|terms, settings| (terms.quorum, settings.belief_quorum) = (2, 2));
    node
}

fn is_approved(node: &Node) -> bool {
    node.state().file(PATH).is_approved(version(1).digest)
}

#[test]
fn a_revoked_keys_vote_does_not_count() {
    let (mut node, third) = (Node::new(2), Actor::new(22, Role::Reviewer));
    node.accept(OWNER, third.enrolment());
    node.set(|terms, _| terms.quorum = 2);
    node.accept(third, approval(1));
    node.accept(OWNER, revocation(third, None));
    node.accept(REVIEWER, approval(1));
    assert!(!is_approved(&node));
}

#[test]
fn a_vote_is_repeated_only_to_carry_a_proposal_whose_quorum_fell() {
    let mut node = at_quorum_2();
    node.accept(SECOND_REVIEWER, approval(1));
    assert_eq!(node.attempt(SECOND_REVIEWER, approval(1)), "quorum");
    node.accept(OWNER, revocation(REVIEWER, None));
    node.accept(SECOND_REVIEWER, approval(1));
    assert_eq!(node.state().file(PATH).approvals[0].principals, [OWNER.name()]);
}

#[test]
fn a_proposal_that_passes_leaves_the_votes_on_other_subjects() {
    let mut node = at_quorum_2();
    let notes = [node.note(), node.note()];
    let files = [2, 3].map(|number| Target::File(version(number)));
    files.iter().for_each(|file| _ = node.accept(SENTINEL, quarantine(file.clone())));
    let mut proposals: Vec<([Actor; 2], Extended)> = Vec::new();
    let (reviewers, owners) = ([REVIEWER, SECOND_REVIEWER], [OWNER, SECOND_OWNER]);
    for (number, note) in notes.into_iter().enumerate() {
        let probe = Actor::new(30 + number as u8, Role::Probe);
        proposals.extend([
            (reviewers, node.step(note, SUPPORTED, &[note.cited]).into()),
            (reviewers, node.step(note, NORMAL, &[note.cited]).into()),
            (reviewers, clearance(node.state(), files[number].clone()).into()),
            (reviewers, approval(4 + number as u8).into()),
            (owners, probe.enrolment().into()),
        ]);
    }
    proposals.iter().for_each(|([first, _], body)| _ = node.accept(*first, body.clone()));
    for (passed, ([_, second], body)) in proposals.iter().enumerate() {
        assert_eq!(node.state().rows::<Ballot>().count(), proposals.len() - passed);
        node.accept(*second, body.clone());
    }
}

#[test]
fn a_demotion_cancels_the_votes_on_its_own_belief_alone() {
    let mut node = at_quorum_2();
    let [lowered, other] = [node.note(), node.note()];
    for note in [lowered, other] {
        node.promote(REVIEWER, note, &[note.cited]);
    }
    node.accept(REVIEWER, quarantine(Target::Belief(lowered.id)));
    assert_eq!(node.state().rows::<Ballot>().count(), 2);
}

#[test]
fn a_key_that_is_revoked_or_made_an_agents_loses_the_votes_to_enrol_it() {
    let probe = Actor { role: Role::Probe, ..STRANGER };
    let endings: [Body; 2] = [revocation(probe, None).into(), STRANGER.enrolment().into()];
    for ending in endings {
        let mut node = at_quorum_2();
        node.accept(OWNER, probe.enrolment());
        node.accept(OWNER, ending);
        assert_eq!(node.state().rows::<Ballot>().count(), 0);
        assert_eq!(node.attempt(SECOND_OWNER, probe.enrolment()), "precondition");
    }
}

#[test]
fn the_keys_that_a_stolen_key_enrolled_fall_with_all_that_they_did_but_for_the_revokers() {
    let (mut node, planted) = (Node::new(2), Actor::new(22, Role::Reviewer));
    let since = node.position(node.newest()) + 1;
    for actor in [SECOND_OWNER, planted] {
        node.accept(OWNER, actor.enrolment());
    }
    node.accept(planted, approval(1));
    node.accept(SECOND_OWNER, revocation(OWNER, Some(since)));
    let is_live = |actor: Actor| node.state().key(&actor.key()).unwrap().revoked_at.is_none();
    assert_eq!([OWNER, planted, SECOND_OWNER, REVIEWER].map(is_live), [false, false, true, true]);
    assert!(!is_approved(&node));
}

#[test]
fn a_quarantine_that_two_revoked_voters_lifted_is_reopened_once() {
    let (mut node, third) = (Node::new(2), Actor::new(22, Role::Reviewer));
    node.accept(OWNER, third.enrolment());
    node.set(|terms, _| terms.quorum = 2);
    let source = Target::Source("example.invalid".to_owned());
    let targets = [Target::Belief(node.note().id), Target::File(version(1)), source];
    for target in &targets {
        node.accept(SENTINEL, quarantine(target.clone()));
        for voter in [REVIEWER, third] {
            node.accept(voter, clearance(node.state(), target.clone()));
        }
        node.accept(SENTINEL, quarantine(target.clone()));
    }
    for voter in [REVIEWER, third] {
        node.accept(OWNER, revocation(voter, Some(0)));
    }
    assert_eq!(targets.map(|target| node.state().open_quarantines(&target).len()), [2; 3]);
}

#[test]
fn a_belief_is_clean_once_its_last_quarantine_is_cleared() {
    let mut node = Node::new(2);
    let note = node.promoted();
    let target = Target::Belief(note.id);
    let open = [(); 2].map(|()| node.accept(SENTINEL, quarantine(target.clone())));
    for (id, expected) in open.into_iter().zip(["quarantined", "served"]) {
        node.accept(REVIEWER, Clear { lifts: vec![id], ..clearance(node.state(), target.clone()) });
        assert_eq!(node.gate(note), expected);
    }
}
