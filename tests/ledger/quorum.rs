//! Quorums, enrolment and revocation.

use credence::{Role::*, *};

use crate::team::{Team, refused, rule};

fn new_key(team: &Team, name: &str) -> Signer {
    Signer::create(team.folder.path().join(format!("key-{name}")), None).unwrap()
}

#[test]
fn a_clearance_takes_two_principals_not_two_keys() {
    let mut team = Team::new();
    let second_key = new_key(&team, "second");
    team.ledger.enrol(&team.keys[Owner], second_key.public_key(), "Reviewer", &[Reviewer]).unwrap();
    team.set_policy("quorum = 2");
    let belief = team.note(Agent, "chat");
    team.quarantine(Sentinel, &belief);
    let tally = team
        .ledger
        .clear(&team.keys[Reviewer], &[&belief], "fine")
        .unwrap()
        .remove(0)
        .clearance
        .unwrap();
    assert_eq!((tally.effective, tally.votes.len(), tally.needed), (false, 1, 2));
    assert_eq!(rule(team.ledger.clear(&second_key, &[&belief], "fine")), refused("quorum"));
    assert_eq!(
        (team.state(&belief).security, team.ledger.status().unwrap().waiting_for_votes.len()),
        (Security::Quarantined, 1)
    );
    assert_eq!((team.clear(Owner, &belief), team.state(&belief).security), (None, Security::Clean));
}

#[test]
fn a_revoked_vote_is_dropped_and_the_quorum_is_capped() {
    let mut team = Team::new();
    let third = new_key(&team, "third");
    team.ledger.enrol(&team.keys[Owner], third.public_key(), "third", &[Reviewer]).unwrap();
    team.set_policy("quorum = 9");
    let belief = team.note(Agent, "chat");
    team.quarantine(Sentinel, &belief);
    assert_eq!(team.clear(Reviewer, &belief), None);
    team.ledger.revoke(&team.keys[Owner], "reviewer", None, "left").unwrap();
    assert_eq!(
        (team.clear(Owner, &belief), team.state(&belief).security),
        (None, Security::Quarantined)
    );
    team.ledger.revoke(&team.keys[Owner], "third", None, "left").unwrap();
    assert_eq!((team.clear(Owner, &belief), team.state(&belief).security), (None, Security::Clean));
}

#[test]
fn policy_and_enrolment_wait_for_the_second_owner_but_agents_do_not() {
    let mut team = Team::new();
    let [co_owner, probe, agent] = ["co-owner", "probe", "agent"].map(|name| new_key(&team, name));
    team.ledger.enrol(&team.keys[Owner], co_owner.public_key(), "co-owner", &[Owner]).unwrap();
    team.set_policy("quorum = 2");
    let (ledger, owner) = (&mut team.ledger, &team.keys[Owner]);
    assert!(
        ledger
            .enrol(&team.keys[Reviewer], agent.public_key(), "helper", &[Agent])
            .unwrap()
            .effective
    );
    assert!(!ledger.enrol(owner, probe.public_key(), "ci", &[Probe]).unwrap().effective);
    assert_eq!(rule(ledger.remember(&probe, &NewClaim::new("early"))), refused("authority"));
    assert!(!ledger.enrol(&co_owner, probe.public_key(), "ci", &[Reviewer]).unwrap().effective);
    assert!(ledger.enrol(&co_owner, probe.public_key(), "ci", &[Probe]).unwrap().effective);
    assert!(!ledger.set_policy(owner, "quorum = 1").unwrap().effective);
    assert!(ledger.policy().unwrap().contains("quorum = 2"));
    assert!(ledger.set_policy(&co_owner, "quorum = 1 # the same terms").unwrap().effective);
    assert!(
        ledger.policy().unwrap().contains("quorum = 1")
            && ledger.status().unwrap().waiting_for_votes.is_empty()
    );
}

#[test]
fn enrolment_keeps_agents_apart_and_refuses_weak_keys() {
    let mut team = Team::new();
    let (key, weak) = (new_key(&team, "new").public_key(), PublicKey::Ed25519([0; 32]));
    for (signer, key, name, roles, expected) in [
        (Owner, key, "x", &[Agent, Probe][..], "authority"),
        (Owner, key, "agent", &[Reviewer], "authority"),
        (Owner, key, "probe", &[Agent], "authority"),
        (Owner, weak, "x", &[Agent], "authority"),
        (Reviewer, key, "x", &[Reviewer], "authority"),
        (Agent, key, "x", &[Agent], "authority"),
        (Owner, team.keys[Agent].public_key(), "x", &[Reviewer], "precondition"),
    ] {
        assert_eq!(
            rule(team.ledger.enrol(&team.keys[signer], key, name, roles)),
            refused(expected),
            "{signer} {name} {roles:?}"
        );
    }
    assert_eq!(
        rule(team.ledger.set_policy(&team.keys[Reviewer], "quorum = 3")),
        refused("authority")
    );
    assert_eq!(
        rule(team.ledger.revoke(&team.keys[Reviewer], "probe", None, "no")),
        refused("authority")
    );
    assert_eq!(
        rule(team.ledger.revoke(&team.keys[Owner], "owner", None, "the last")),
        refused("authority")
    );
}

#[test]
fn revoking_since_withdraws_what_the_key_vouched_for_from_there_on() {
    let mut team = Team::new();
    let [early, late, cleared] = [(); 3].map(|()| team.note(Agent, "chat"));
    team.promote(Reviewer, &early);
    team.quarantine(Sentinel, &cleared);
    let (since, helper) = (team.ledger.size(), new_key(&team, "helper"));
    team.promote(Reviewer, &late);
    assert_eq!(team.clear(Reviewer, &cleared), None);
    team.ledger.enrol(&team.keys[Reviewer], helper.public_key(), "helper", &[Agent]).unwrap();

    assert_eq!(
        team.ledger.revoke(&team.keys[Owner], "reviewer", None, "lost").unwrap().revoked.len(),
        2,
        "the reviewer's agent goes with them"
    );
    assert_eq!(
        (team.gate(&late), team.promote(Reviewer, &cleared)),
        ("served", refused("authority"))
    );
    assert_eq!(
        team.ledger
            .revoke(&team.keys[Owner], "reviewer", Some(since), "stolen")
            .unwrap()
            .revoked
            .len(),
        2
    );
    assert_eq!(
        [&early, &late, &cleared].map(|belief| team.gate(belief)),
        ["served", "unverified", "quarantined"]
    );
    assert_eq!(team.state(&late).retrieval, Retrieval::Restricted);
    assert_eq!(
        rule(team.ledger.remember(&helper, &NewClaim::new("still here"))),
        refused("authority")
    );

    team.promote(Owner, &late);
    team.ledger.revoke(&team.keys[Owner], "reviewer", Some(since), "again").unwrap();
    assert_eq!(team.gate(&late), "served");
}
