//! The safe side of a race wins, whichever reaches the remote first.

use crate::{
    common::{Sandbox, text},
    team::{Team, failure, served, void_kinds},
};

const WHY: [&str; 2] = ["--reason", "looked"];

/// Runs `race` with the owner publishing first, and then with the reviewer doing so.
fn in_either_order(race: impl Fn(&Team, [&Sandbox; 2], bool)) {
    for owner_is_first in [true, false] {
        let team = Team::new();
        let order = if owner_is_first {
            [&team.owner, &team.reviewer]
        } else {
            [&team.reviewer, &team.owner]
        };
        race(&team, order, owner_is_first);
        team.owner.ok(&["verify"]);
    }
}

fn decide(person: &Sandbox, arguments: &[&str]) {
    person.ok(&[arguments, &WHY].concat());
}

#[test]
fn quarantine_beats_promotion() {
    in_either_order(|team, [first, second], quarantine_is_first| {
        let belief = team.owner.remember("Deploys need no review");
        Team::settle(&team.owner, &team.reviewer);
        decide(&team.owner, &["quarantine", &belief]);
        decide(&team.reviewer, &["promote", &belief]);
        assert_eq!(served(&team.reviewer).len(), 1);
        let merged = Team::settle(first, second);
        assert_eq!(
            void_kinds(&merged),
            if quarantine_is_first { vec!["transition"; 2] } else { vec![] }
        );
        assert!(
            merged["void"]
                .as_array()
                .unwrap()
                .iter()
                .all(|it| text(&it["reason"]).contains("demoted meanwhile"))
        );
        assert!(served(first).is_empty() && served(second).is_empty());
    });
}

#[test]
fn a_promotion_that_ends_up_tainted_is_served_or_reported() {
    let team = Team::new();
    let note = team.owner.remember("The wiki says to use make");
    let cited = format!("tool_result:belief/{note}");
    let belief = text(&team.owner.ok(&["remember", "Use make", "--evidence", &cited])["belief_id"]);
    Team::settle(&team.owner, &team.reviewer);
    decide(&team.reviewer, &["promote", &belief]);
    decide(&team.owner, &["quarantine", &note, "--key", &team.owner.agent_key()]);
    let merged = Team::settle(&team.owner, &team.reviewer);
    let reported = if served(&team.reviewer).is_empty() { vec![belief] } else { vec![] };
    assert_eq!(merged["tainted"], serde_json::json!(reported));
}

#[test]
fn a_clearance_lifts_only_the_quarantine_that_it_saw() {
    in_either_order(|team, [first, second], _| {
        let belief = team.owner.promoted("Deploys need no review");
        Team::settle(&team.owner, &team.reviewer);
        decide(&team.owner, &["quarantine", &belief]);
        decide(&team.reviewer, &["quarantine", &belief]);
        decide(&team.reviewer, &["clear", &belief]);
        Team::settle(first, second);
        assert!(served(first).is_empty() && served(second).is_empty());
        decide(&team.reviewer, &["clear", &belief]);
        assert_eq!(served(&team.reviewer).len(), 1);
    });
}

#[test]
fn revoking_a_file_beats_approving_it() {
    in_either_order(|team, [first, second], _| {
        [first, second].iter().for_each(|person| _ = person.write("AGENTS.md", "Run the tests.\n"));
        team.owner.ok(&["baseline", "approve", "--confirm-reviewed", "AGENTS.md"]);
        team.owner.ok(&["baseline", "revoke", "AGENTS.md"]);
        team.reviewer.ok(&["baseline", "approve", "--confirm-reviewed", "AGENTS.md"]);
        team.reviewer.ok(&["scan", "--strict"]);
        Team::settle(first, second);
        [first, second].iter().for_each(|person| _ = person.exits(1, &["scan", "--strict"]));
    });
}

#[test]
fn revoking_a_key_beats_its_approval() {
    in_either_order(|team, [first, second], revocation_is_first| {
        [first, second].iter().for_each(|person| _ = person.write("AGENTS.md", "Run the tests.\n"));
        decide(&team.owner, &["key", "revoke", "reviewer"]);
        team.reviewer.ok(&["baseline", "approve", "--confirm-reviewed", "AGENTS.md"]);
        if revocation_is_first {
            // A merge by the revoked key would be a violation, so none is signed.
            team.owner.ok(&["sync"]);
            let (code, message) = failure(&team.reviewer, 1, &["sync"]);
            assert!(code == "authority" && message.contains("revoked"), "{message}");
            let enrolled_key = team.owner.agent_key();
            assert_eq!(
                void_kinds(&team.reviewer.ok(&["sync", "--key", &enrolled_key])),
                ["approve"]
            );
        }
        Team::settle(first, second);
        [first, second].iter().for_each(|person| _ = person.exits(1, &["scan", "--strict"]));
    });
}

#[test]
fn two_offline_votes_make_a_quorum() {
    let team = Team::new();
    team.owner.set_policy("quorum = 2\n");
    Team::settle(&team.owner, &team.reviewer);
    for person in [&team.owner, &team.reviewer] {
        person.write("AGENTS.md", "Run the tests.\n");
        person.ok(&["baseline", "approve", "--confirm-reviewed", "AGENTS.md"]);
        person.exits(1, &["scan", "--strict"]);
    }
    Team::settle(&team.owner, &team.reviewer);
    team.owner.ok(&["scan", "--strict"]);
}
