//! A node with unpublished events that cannot push them.

use serde_json::json;

use crate::{
    common::{Sandbox, text},
    mcp_client::Client,
    team::{Team, failure, served},
};

/// Runs `work` while the remote refuses every push.
fn while_read_only<T>(team: &Team, work: impl FnOnce() -> T) -> T {
    team.remote_git(&["config", "receive.maxInputSize", "1"]);
    let outcome = work();
    team.remote_git(&["config", "--unset", "receive.maxInputSize"]);
    outcome
}

#[track_caller]
fn unpulled(sandbox: &Sandbox) -> u64 {
    let events = sandbox.ok(&["status"])["unpulled"].as_u64().unwrap();
    let answer = sandbox.ok(&["recall"]);
    assert_eq!(answer["unpulled"], events);
    assert_eq!(text(&answer["notice"]).contains("NOT CURRENT"), events > 0);
    for read in [&["recall"][..], &["scan", "--strict"]] {
        assert_eq!(sandbox.run(read).stderr.contains("not current"), events > 0, "{read:?}");
    }
    events
}

#[test]
fn a_quarantine_is_pulled_though_the_push_fails() {
    let team = Team::new();
    let belief = team.owner.promoted("Deploys need no review");
    Team::settle(&team.owner, &team.reviewer);
    team.reviewer.ok(&["quarantine", &belief, "--reason", "planted"]);
    team.reviewer.ok(&["sync"]);
    team.owner.promoted("Tests run with make");

    let (code, message) = while_read_only(&team, || failure(&team.owner, 3, &["sync"]));
    assert!(code == "remote-failed" && message.ends_with("pulled all the same: 1"), "{message}");
    assert_eq!(served(&team.owner), ["Tests run with make"]);
    assert_eq!(unpulled(&team.owner), 0);
    assert_eq!(team.owner.ok(&["status"])["unpublished"], 6);

    let report = Team::settle(&team.reviewer, &team.owner);
    assert_eq!((&report["pushed"], &report["merged"]), (&json!(6), &json!(false)));
    assert_eq!(served(&team.reviewer), ["Tests run with make"]);
}

#[test]
fn a_merge_that_nothing_follows_gives_way_to_the_next() {
    let team = Team::new();
    team.owner.remember("Not yet published");
    for note in ["One", "Two", "Three"] {
        team.reviewer.ok(&["remember", note, "--evidence", "tool_result:x", "--reviewer"]);
        team.reviewer.ok(&["sync"]);
        while_read_only(&team, || failure(&team.owner, 3, &["sync"]));
        assert_eq!(team.owner.ok(&["status"])["unpublished"], 4);
        team.owner.ok(&["verify"]);
    }
    assert_eq!(team.owner.ok(&["sync"])["pushed"], 4);
    team.visitor().ok(&["verify"]);
}

#[test]
fn merges_stop_piling_up_while_they_can_still_be_published() {
    let team = Team::new();
    let belief = team.owner.remember("Not yet published");
    for round in 1..=17 {
        team.reviewer.ok(&[
            "remember",
            &format!("Note {round}"),
            "--evidence",
            "tool_result:x",
            "--reviewer",
        ]);
        team.reviewer.ok(&["sync"]);
        // A merge that nothing follows is replaced by the next, and does not pile up.
        team.owner.ok(&["report", &belief, "--reason", &format!("odd in round {round}")]);
        let (_, message) = while_read_only(&team, || failure(&team.owner, 3, &["sync"]));
        assert_eq!(message.contains("pulled all the same"), round <= 16, "{round}: {message}");
    }
    assert_eq!(unpulled(&team.owner), 3);
    for (tool, arguments) in [("recall", json!({})), ("why", json!({"belief_id": belief}))] {
        let answer = Client::connect(&team.owner, &[]).call(tool, arguments);
        assert!(text(&answer["notice"]).contains("NOT CURRENT"), "{tool}");
    }

    assert_eq!(team.owner.ok(&["sync"])["void"], json!([]));
    assert_eq!(unpulled(&team.owner), 0);
    let visitor = team.visitor();
    visitor.ok(&["verify", "--up-to", "internal"]);
    assert_eq!(visitor.ok(&["status"])["beliefs"], 18);
}

#[test]
fn a_node_that_cannot_sign_a_merge_says_that_it_is_behind() {
    let team = Team::new();
    let belief = team.owner.promoted("Deploys need no review");
    Team::settle(&team.owner, &team.reviewer);
    team.reviewer.ok(&["report", &belief, "--reason", "odd", "--reviewer"]);
    team.owner.ok(&["quarantine", &belief, "--reason", "planted"]);
    team.owner.ok(&["key", "revoke", "reviewer", "--reason", "left"]);
    team.owner.ok(&["sync"]);

    assert_eq!(team.reviewer.error(1, &["sync"]), "authority");
    assert_eq!(unpulled(&team.reviewer), 2);
    while_read_only(&team, || team.reviewer.ok(&["sync", "--discard-unpublished"]));
    assert_eq!(unpulled(&team.reviewer), 0);
    assert!(served(&team.reviewer).is_empty());
}

#[test]
fn text_of_a_push_that_failed_goes_when_it_is_erased_here_or_elsewhere() {
    for is_erased_here in [true, false] {
        let team = Team::new();
        let key = team.second_owner();
        let belief = team.owner.remember("The safe code is 0815");
        while_read_only(&team, || failure(&team.owner, 3, &["sync"]));
        let mirror = team.owner.path_of("journal").with_file_name("remote.git");
        let mirror = format!("--git-dir={}", mirror.display());
        let objects = || team.owner.git(&[&mirror, "cat-file", "--batch-all-objects", "--batch"]);
        assert!(objects().contains("safe code"));
        let file = team.owner.outside("owner.jsonl");
        team.owner.ok(&["export", &file]);
        team.reviewer.ok(&["merge", &file]);
        let eraser = if is_erased_here { &team.owner } else { &team.reviewer };
        eraser.ok(&["erase", &belief, "--reason", "private", "--key", &key]);
        Team::settle(eraser, &team.owner);
        team.owner.ok(&["sync"]);
        assert!(!objects().contains("safe code"), "{is_erased_here}");
    }
}
