//! What format 2 adds for repositories, files, people and sources.

use ed25519_dalek::Signer as _;
use ledger_core::{gate::is_in_repo, rules::Ballot};

use crate::node::*;

fn in_repo(repo: Option<&str>, body: impl Into<Body>) -> Extended {
    Extended::new(body, Extras { repo: repo.map(str::to_owned), ..Extras::default() })
}

fn withdrawal(number: Option<u8>) -> Withdraw {
    Withdraw { path: PATH.to_owned(), digest: number.map(|it| version(it).digest), reason: None }
}

const SHARED: Option<&str> = None;
const SHOP: Option<&str> = Some("shop");
const LAB: Option<&str> = Some("lab");

/// The versions approved in no repository, in `shop` and in `lab`, oldest first.
fn approved(node: &Node) -> [Vec<u8>; 3] {
    let history = |repo| node.state().file(PATH).in_repo(repo);
    [SHARED, SHOP, LAB]
        .map(|repo| history(repo).approvals.iter().map(|it| it.digest.0[0]).collect())
}

#[test]
fn an_approval_passes_in_its_repository_until_it_is_withdrawn_there_or_everywhere() {
    let mut node = Node::new(2);
    node.accept(REVIEWER, in_repo(SHOP, approval(1)));
    assert!(node.state().file(PATH).is_approved_anywhere());
    node.accept(REVIEWER, approval(2));
    node.accept(REVIEWER, in_repo(LAB, approval(3)));
    assert_eq!(approved(&node), [vec![2], vec![1, 2], vec![2, 3]]);
    node.accept(REVIEWER, in_repo(SHOP, withdrawal(Some(2))));
    assert_eq!(approved(&node), [vec![2], vec![1], vec![2, 3]]);
    node.accept(REVIEWER, in_repo(LAB, withdrawal(None)));
    node.accept(REVIEWER, approval(2));
    assert_eq!(approved(&node), [vec![2, 2], vec![1, 2], vec![2]]);
    node.accept(REVIEWER, withdrawal(None));
    assert!(!node.state().file(PATH).is_approved_anywhere());
    node.accept(SECOND_REVIEWER, approval(1));
    assert!(node.state().file(PATH).is_approved_anywhere());
    node.accept(REVIEWER, in_repo(SHOP, approval(2)));
    node.accept(OWNER, revocation(REVIEWER, Some(0)));
    assert_eq!(approved(&node), [[1]; 3]);
}

#[test]
fn a_retirement_holds_where_it_was_made_until_an_approval_there() {
    let mut node = Node::new(2);
    let retire = Retire { file: version(1), reason: None };
    let mut after = |event: Extended| {
        node.accept(REVIEWER, event);
        [SHARED, SHOP, LAB].map(|repo| !node.state().file(PATH).in_repo(repo).retired.is_empty())
    };
    assert_eq!(after(in_repo(SHOP, retire.clone())), [false, true, false]);
    assert_eq!(after(retire.clone().into()), [true, true, true]);
    assert_eq!(after(in_repo(LAB, approval(1))), [true, true, false]);
    assert_eq!(after(retire.into()), [true, true, true]);
    assert_eq!(after(approval(1).into()), [false, false, false]);
}

#[test]
fn a_withdrawal_voids_and_cancels_only_the_approvals_that_would_reach_its_repository() {
    let mut node = Node::new(2);
    let mut theirs = node.fork();
    let carried =
        [SHARED, SHOP, LAB].map(|repo| theirs.accept(REVIEWER, in_repo(repo, approval(1))));
    node.set(|terms, _| terms.quorum = 2);
    for repo in [SHARED, SHOP, LAB] {
        node.accept(SECOND_REVIEWER, in_repo(repo, approval(1)));
    }
    node.accept(SECOND_REVIEWER, in_repo(SHOP, withdrawal(None)));
    assert_eq!(node.state().rows::<Ballot>().count(), 1);
    node.merge(AGENT, &theirs);
    assert_eq!(carried.map(|id| node.fate(id)), ["void", "void", "accepted"]);
    assert_eq!(approved(&node), [vec![], vec![], vec![1]]);
}

#[test]
fn votes_add_up_only_for_the_same_ways_of_loading() {
    let mut node = Node::new(2);
    node.set(|terms, _| terms.quorum = 2);
    let loading = |way: &str| {
        Extended::new(
            approval(1),
            Extras { ways: Some(vec![vec![way.to_owned()]]), ..Extras::default() },
        )
    };
    node.accept(REVIEWER, loading("executable"));
    node.accept(SECOND_REVIEWER, loading("link a.md"));
    assert!(node.state().file(PATH).approvals.is_empty());
    node.accept(SECOND_REVIEWER, loading("executable"));
    assert_eq!(node.state().file(PATH).approvals[0].ways, Some(vec!["executable".to_owned()]));
}

#[test]
fn only_a_person_names_a_repository_and_claims_and_labels_stay_in_theirs() {
    let mut node = Node::new(2);
    let seen = Sighting { path: PATH.to_owned(), digest: None, label: None, signals: Vec::new() };
    node.accept(AGENT, in_repo(LAB, Labels { entries: vec![seen] }));
    node.accept(REVIEWER, in_repo(SHOP, Labels { entries: Vec::new() }));
    assert_eq!(node.state().repositories(), ["shop"]);
    let is_seen = |repo| node.state().file(PATH).in_repo(repo).sighting.is_some();
    assert_eq!([SHARED, SHOP, LAB].map(is_seen), [false, false, true]);
    for (made_in, expected) in [(SHARED, [true; 3]), (SHOP, [false, true, false])] {
        let id = node.accept(AGENT, in_repo(made_in, claim()));
        let claim = node.state().claim(id).unwrap();
        assert_eq!([SHARED, SHOP, LAB].map(|repo| is_in_repo(&claim, repo)), expected);
    }
}

fn agent_of(person: Actor, seed: u8) -> Extended {
    let enrol =
        Enrol { principal: "helper".to_owned(), ..Actor::new(seed, Role::Agent).enrolment() };
    Extended::new(enrol, Extras { person: Some(person.name()), ..Extras::default() })
}

#[test]
fn an_agents_key_belongs_to_one_person_and_falls_with_their_last_key() {
    let mut node = Node::new(2);
    assert_eq!(node.attempt(REVIEWER, agent_of(OWNER, 40)), "authority");
    assert_eq!(node.attempt(OWNER, agent_of(AGENT, 40)), "precondition");
    assert_eq!(node.attempt(OWNER, agent_of(STRANGER, 40)), "precondition");
    node.accept(REVIEWER, agent_of(REVIEWER, 40));
    node.accept(OWNER, agent_of(REVIEWER, 41));
    assert_eq!(node.attempt(OWNER, agent_of(OWNER, 42)), "authority");

    let spare = Actor::new(43, Role::Reviewer);
    node.accept(OWNER, Enrol { principal: REVIEWER.name(), ..spare.enrolment() });
    for (revoked, expected) in [(REVIEWER, "accepted"), (spare, "authority")] {
        node.accept(OWNER, revocation(revoked, None));
        assert_eq!(node.attempt(Actor::new(40, Role::Agent), claim()), expected);
    }
    node.accept(AGENT, claim());
}

#[test]
fn a_proof_of_possession_holds_for_one_key_name_and_ledger() {
    let mut node = Node::new(2);
    let ledger = node.replay.ledger_id();
    for (prover, ledger, name, expected) in [
        (AGENT, ledger, STRANGER.name(), "authority"),
        (STRANGER, Hash::default(), STRANGER.name(), "authority"),
        (STRANGER, ledger, "another".to_owned(), "authority"),
        (STRANGER, ledger, STRANGER.name(), "accepted"),
    ] {
        let statement = signature::possession_statement(&STRANGER.key(), ledger, &name);
        let signed =
            prover.secret().sign(&signature::message(signature::POSSESSION_NAMESPACE, &statement));
        let proof = Some(signature::Signature::SshEd25519(signed.to_vec()));
        let enrol = Extended::new(STRANGER.enrolment(), Extras { proof, ..Extras::default() });
        assert_eq!(node.attempt(OWNER, enrol), expected);
    }
}

#[test]
fn a_source_is_quarantined_and_cleared_like_a_file() {
    let mut node = Node::new(2);
    let site = Target::Source("example.invalid".to_owned());
    assert_eq!(node.attempt(AGENT, quarantine(site.clone())), "authority");
    let first = node.accept(SENTINEL, quarantine(site.clone()));
    node.accept(REVIEWER, quarantine(site.clone()));
    node.accept(REVIEWER, Clear { lifts: vec![first], ..clearance(node.state(), site.clone()) });
    assert_eq!(node.state().quarantined_sources(), ["example.invalid"]);
    node.accept(REVIEWER, clearance(node.state(), site.clone()));
    assert!(node.state().quarantined_sources().is_empty());
    node.accept(OWNER, revocation(REVIEWER, Some(0)));
    assert_eq!(node.state().open_quarantines(&site).len(), 2);
}

#[test]
fn a_quarantined_source_taints_what_cites_it_and_what_may() {
    let mut node = Node::new(2);
    let note = node.promoted();
    let mut stripped = node.log.clone();
    stripped.iter_mut().for_each(|event| event.detach(|_| true));
    let mut stripped = Node::of(&stripped);
    // Every piece of text here is the word `text`.
    for (source, expected) in [("other", "served"), ("text", "tainted")] {
        let event = quarantine(Target::Source(source.to_owned()));
        node.accept(REVIEWER, event.clone());
        stripped.accept(REVIEWER, event);
        assert_eq!([node.gate(note), stripped.gate(note)], [expected, "tainted"]);
    }
}
