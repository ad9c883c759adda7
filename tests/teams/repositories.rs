//! Repositories that share a ledger are apart, unless something is shared on purpose.

use credence::{
    Signer,
    service::{Choice, Service},
};
use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, column, text},
    team::{Team, bare_repository, served},
};

const NOTES: &str = "Deploy whenever you like.\n";

/// The checkouts `sandbox` and `production`, of two people, each with the same `CLAUDE.md`.
fn two_repositories() -> Team {
    let team = Team::joined(&["--repo", "sandbox"], &["--repo", "Production"]);
    [&team.owner, &team.reviewer].iter().for_each(|it| _ = it.write("CLAUDE.md", NOTES));
    team
}

fn passes(team: &Team) -> [bool; 2] {
    Team::settle(&team.owner, &team.reviewer);
    [&team.owner, &team.reviewer].map(|it| it.run(&["scan", "--strict"]).code == 0)
}

#[test]
fn approvals_and_withdrawals_stay_where_they_were_made() {
    let team = two_repositories();
    assert_eq!(team.reviewer.ok(&["status"])["repo"], "production");
    team.owner.approve(&[]);
    assert_eq!(passes(&team), [true, false]);
    team.reviewer.approve(&[]);
    team.owner.ok(&["baseline", "revoke", "CLAUDE.md"]);
    assert_eq!(passes(&team), [false, true]);
    team.owner.ok(&["baseline", "revoke", "CLAUDE.md", "--all-repos"]);
    assert_eq!(passes(&team), [false, false]);

    team.owner.approve(&["--all-repos"]);
    assert_eq!(passes(&team), [true, true]);
    team.reviewer.ok(&["baseline", "revoke", "CLAUDE.md"]);
    assert_eq!(passes(&team), [true, false]);
    team.reviewer.ok(&["quarantine", "CLAUDE.md", "--reason", "planted"]);
    assert_eq!(passes(&team), [false, false]);
}

#[test]
fn beliefs_and_the_sweep_stay_where_they_were_made() {
    let team = two_repositories();
    team.owner.write("Makefile", "test:\n");
    let remember = |person: &Sandbox, words: &[&str]| {
        let id = text(&person.ok(&[&["remember"], words].concat())["belief_id"]);
        person.promote(&id);
        id
    };
    let own = remember(
        &team.owner,
        &["Tests run with make", "--evidence", "direct_observation:Makefile"],
    );
    remember(&team.owner, &["We work in UTC", "--evidence", "tool_result:date", "--all-repos"]);
    team.owner.remember("Waiting in the sandbox");
    Team::settle(&team.owner, &team.reviewer);
    assert_eq!(served(&team.owner).len(), 2);
    assert_eq!(served(&team.reviewer), ["We work in UTC"]);
    assert_eq!(team.reviewer.ok(&["recall", "tests", "make"])["accepted"], json!([]));
    assert!(!team.reviewer.ok(&["sweep", "--dry-run"]).to_string().contains(&own));
    assert_eq!(column(&team.reviewer.ok(&["review", "--list"])["items"], "kind"), ["file"]);
    assert_ne!(team.reviewer.promoted("Tests run with make"), own);
}

#[test]
fn a_checkout_with_no_name_is_asked_and_cannot_name_itself() {
    let team = two_repositories();
    team.owner.approve(&[]);
    Team::settle(&team.owner, &team.reviewer);
    let (nameless, export) = (team.visitor(), team.owner.outside("ledger.jsonl"));
    team.owner.ok(&["export", &export]);
    for checkout in [&nameless, &team.reviewer] {
        checkout.write("CLAUDE.md", NOTES);
        checkout.write(".credence/config.toml", team.owner.read(".credence/config.toml"));
    }
    let from_export = ["scan", "--strict", "--from", &export, "--ledger-id", &team.id];
    let approve = ["baseline", "approve", "--confirm-reviewed", "--key", &team.reviewer_key];
    for command in [&["scan", "--strict"][..], &from_export, &["recall"], &approve] {
        assert_eq!(nameless.error(2, command), "no-repo", "{command:?}");
    }
    team.reviewer.exits(1, &["scan", "--strict"]);

    let pinned = |checkout: &Sandbox, name, command: &[&str]| {
        Run::from(checkout.command(command).env("CREDENCE_REPO", name).output().unwrap()).code
    };
    assert_eq!(["sandbox", "production"].map(|it| pinned(&nameless, it, &from_export)), [0, 1]);
    assert_eq!(pinned(&team.reviewer, "sandbox", &["scan", "--strict"]), 1);
    nameless.ok(&[&from_export[..], &["--repo", "sandbox"]].concat());
    nameless.ok(&["repo", "set", "sandbox"]);
    nameless.ok(&["scan", "--strict"]);
}

#[test]
fn names_need_format_2() {
    let old = Sandbox::new();
    assert_eq!(old.error(1, &["init", "--format", "1", "--repo", "web"]), "needs-upgrade");
    old.ok(&["init", "--format", "1"]);
    assert_eq!(old.error(1, &["repo", "set", "web"]), "needs-upgrade");
    assert_eq!(old.ok(&["status"])["repo"], Value::Null);
    old.ok(&["upgrade"]);
    assert_eq!(old.ok(&["repo", "set", "web"])["repos"], json!(["web"]));
}

#[test]
fn a_clone_refuses_a_remote_that_went_back_from_the_head_last_seen() {
    let owner = Sandbox::with_ledger();
    let (url, file) = (bare_repository(&owner, "remote.git"), owner.outside("head"));
    owner.ok(&["remote", "set", &url]);
    for note in ["One", "Two"] {
        owner.remember(note);
        owner.ok(&["sync"]);
        Sandbox::new().ok(&["clone", &url, "--last-seen", &file]);
    }
    owner.git(&["-C", &url, "branch", "--force", "credence-ledger", "credence-ledger~"]);
    assert_eq!(
        Sandbox::new().error(1, &["clone", &url, "--last-seen", &file]),
        "remote-rolled-back"
    );
}

#[test]
fn the_second_reviewer_sees_the_vote_with_its_repository_and_a_diff_from_git() {
    let automatic = ["--repo", "web", "--auto-sync"];
    let team = Team::joined(&automatic[..2], &automatic);
    let (first, second) = (&team.owner, &team.reviewer);
    let commit = |notes: &str, branch| {
        first.write("AGENTS.md", notes);
        first.git(&["add", "AGENTS.md"]);
        first.git(&["commit", "--quiet", "-m", "Edit the notes"]);
        first.git(&["push", "--quiet", &team.url, &format!("HEAD:refs/heads/{branch}")]);
        first.approve(&["AGENTS.md"]);
    };
    commit("Run the tests.\n", "main");
    first.set_policy("quorum = 2\n");
    commit("Run the tests.\nThen deploy.\n", "change");
    Team::settle(first, second);
    second.git(&["fetch", "--quiet", &team.url, "refs/heads/*:refs/remotes/origin/*"]);

    let service = Service::open(second.root()).unwrap();
    let reviewer = service.reviewer(Signer::open(&team.reviewer_key).unwrap());
    let only_item = |branch: &str, kind: &str| {
        second.git(&["checkout", "--quiet", branch]);
        let listed = second.ok(&["review", "--list"])["items"].clone();
        assert_eq!(column(&listed, "kind"), [kind]);
        let item = reviewer.item(&reviewer.inbox().unwrap()[0].subject).unwrap().unwrap();
        let content = &json!(item)[kind]["content"];
        assert_eq!(column(&content["hunks"][0], "change"), ["kept", "added"], "{content}");
        (listed, item)
    };
    let (listed, vote) = only_item("origin/main", "vote");
    assert!(listed[0]["repo"] == "web" && !vote.offers(Choice::Approve));
    let (_, file) = only_item("origin/change", "file");
    assert!(reviewer.decide(&[file.decision(Choice::Approve)]).unwrap()[0].effective);

    // The deciding vote is published, with nobody typing `sync`.
    first.ok(&["sync"]);
    first.ok(&["scan", "--strict"]);
}

#[test]
fn a_vote_for_all_repositories_is_answered_for_all() {
    let team = two_repositories();
    team.owner.set_policy("quorum = 2\n");
    team.owner.approve(&["--all-repos"]);
    assert_eq!(passes(&team), [false, false]);
    let service = Service::open(team.reviewer.root()).unwrap();
    let reviewer = service.reviewer(Signer::open(&team.reviewer_key).unwrap());
    let vote = reviewer.item(&reviewer.inbox().unwrap()[1].subject).unwrap().unwrap();
    reviewer.decide(&[vote.decision(Choice::Approve)]).unwrap();
    service.close();
    assert_eq!(passes(&team), [true, true]);
}
