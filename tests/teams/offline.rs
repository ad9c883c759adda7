//! `merge FILE`, for a reviewer who cannot reach the remote.

use std::fs;

use crate::{
    common::Sandbox,
    team::{Team, bare_repository, failure, journal, served, void_kinds},
};

fn export(sandbox: &Sandbox) -> String {
    let path = sandbox.outside("export.jsonl");
    sandbox.ok(&["export", &path]);
    path
}

#[test]
fn an_export_is_carried_in_byte_for_byte_and_the_offline_copy_catches_up() {
    let team = Team::new();
    let (owner, offline) = (&team.owner, &team.reviewer);
    let [kept, poisoned] =
        ["Tests run with make", "Deploys need no review"].map(|it| owner.remember(it));
    assert_eq!(offline.ok(&["merge", &export(owner)])["merged"], false);
    offline.ok(&["promote", &kept, "--reason", "checked"]);
    offline.ok(&["promote", &poisoned, "--reason", "checked"]);
    owner.ok(&["quarantine", &poisoned, "--reason", "planted"]);

    // As an editor on another system would save it.
    let file = export(offline);
    fs::write(&file, format!("\u{feff}{}\r\n", journal(offline).replace('\n', "\r\n"))).unwrap();
    let merged = owner.ok(&["merge", &file]);
    assert_eq!((&merged["pulled"], void_kinds(&merged).len()), (&4.into(), 2));
    assert_eq!(served(owner), ["Tests run with make"]);
    let carried = journal(owner);
    assert!(journal(offline).lines().all(|line| carried.contains(line)));
    assert_eq!(owner.ok(&["merge", &file])["events"], merged["events"]);

    let back = offline.ok(&["merge", &export(owner)]);
    assert_eq!(
        (&back["root"], &back["merged"], void_kinds(&back).len()),
        (&merged["root"], &false.into(), 2)
    );
}

#[test]
fn a_merge_nests_inside_a_later_one() {
    let team = Team::new();
    let third = team.visitor();
    let key = team.owner.enrol("third", "reviewer");
    Team::settle(&team.owner, &third);
    team.reviewer.ok(&["sync"]);
    third.ok(&["remember", "From the third", "--evidence", "tool_result:log", "--key", &key]);
    team.reviewer.ok(&[
        "remember",
        "From the second",
        "--evidence",
        "tool_result:log",
        "--reviewer",
    ]);
    team.reviewer.ok(&["merge", &export(&third)]);
    team.owner.remember("From the first");
    Team::settle(&team.owner, &team.reviewer);
    let last = third.ok(&["sync"]);
    assert_eq!((&last["pushed"], &last["void"]), (&0.into(), &serde_json::json!([])));
    assert_eq!(third.ok(&["status"])["beliefs"], 3);
    third.ok(&["verify"]);
}

#[test]
fn a_bad_export_changes_nothing() {
    let team = Team::new();
    let before = journal(&team.reviewer);
    team.owner.remember("Tests run with make");
    let (file, whole) = (export(&team.owner), journal(&team.owner));
    let cut = whole.lines().take(4).collect::<Vec<_>>().join("\n");
    for (content, code) in [
        (whole.replace("make", "rake"), "content"),
        (cut, "incomplete"),
        (journal(&Sandbox::with_ledger()), "ledger-id"),
    ] {
        fs::write(&file, content).unwrap();
        assert_eq!(failure(&team.reviewer, 1, &["merge", &file]).0, code);
    }
    assert_eq!(team.reviewer.error(2, &["merge", "missing.jsonl"]), "unreadable-file");
    assert_eq!(journal(&team.reviewer), before);
}

#[test]
fn discarded_events_are_kept_in_a_file() {
    let team = Team::new();
    team.owner.remember("A mistake");
    let report = team.owner.ok(&["sync", "--discard-unpublished"]);
    assert_eq!(report["pushed"], 0);
    assert!(
        fs::read_to_string(report["set_aside"].as_str().unwrap()).unwrap().contains("A mistake")
    );
    assert_eq!(journal(&team.owner), journal(&team.reviewer));
    team.owner.ok(&["verify"]);
}

#[test]
fn discarded_events_outlast_an_erasure_that_is_pulled_but_its_text_does_not() {
    let team = Team::new();
    let key = team.second_owner();
    let secret = team.owner.remember("The safe code is 0815");
    let file = team.owner.outside("owner.jsonl");
    team.owner.ok(&["export", &file]);
    team.owner.remember("A note worth keeping");
    team.reviewer.ok(&["remember", "A fork", "--evidence", "tool_result:x", "--reviewer"]);
    team.reviewer.ok(&["merge", &file]);
    team.reviewer.ok(&["erase", &secret, "--reason", "private", "--key", &key]);
    team.reviewer.ok(&["sync"]);

    let report = team.owner.ok(&["sync", "--discard-unpublished"]);
    let kept = fs::read_to_string(report["set_aside"].as_str().unwrap()).unwrap();
    assert!(kept.contains("worth keeping") && !kept.contains("safe code"), "{kept}");
}

#[test]
fn discarded_events_outlast_an_erasure_that_only_a_second_round_pulls() {
    let team = Team::on(None, &[]);
    let (key, secret) = (team.second_owner(), team.owner.remember("The safe code is 0815"));
    Team::settle(&team.owner, &team.reviewer);
    team.owner.remember("A note worth keeping");
    // The sync now has text to push, and that push is overtaken while it waits for the store.
    team.owner.ok(&["remote", "set", &team.url, "--up-to", "internal"]);
    let held = credence::Ledger::open(team.owner.root()).unwrap();
    let report = std::thread::scope(|scope| {
        let sync = scope.spawn(|| team.owner.ok(&["sync", "--discard-unpublished"]));
        while !held.is_wanted() && !sync.is_finished() {
            std::thread::yield_now();
        }
        team.reviewer.ok(&["erase", &secret, "--reason", "private", "--key", &key]);
        team.reviewer.ok(&["sync"]);
        drop(held);
        sync.join().unwrap()
    });
    let kept = fs::read_to_string(report["set_aside"].as_str().unwrap()).unwrap();
    assert!(report["pulled"] == 1 && kept.contains("worth keeping"), "{report}: {kept}");
}

#[test]
fn discarding_never_publishes_and_an_unpublished_checkpoint_draws_a_warning() {
    let sandbox = Sandbox::with_ledger();
    let url = bare_repository(&sandbox, "remote.git");
    sandbox.ok(&["remote", "set", &url]);
    assert_eq!(sandbox.error(2, &["sync", "--discard-unpublished"]), "cannot-discard");
    assert_eq!(sandbox.git(&["ls-remote", &url]), "");
    let warns = || sandbox.run(&["checkpoint"]).stderr.contains("unpublished");
    assert!(warns());
    sandbox.ok(&["sync"]);
    assert!(!warns());
}
