//! The git back end as people and CI use it.

use std::{fs, process::Stdio, thread, time::Duration};

use crate::{
    common::{Sandbox, text},
    team::{Team, journal},
};

#[test]
fn two_reviewers_approve_offline_and_a_shallow_checkout_with_no_key_passes() {
    let team = Team::on(None, &[]);
    for (person, file) in [(&team.owner, "AGENTS.md"), (&team.reviewer, "CLAUDE.md")] {
        team.owner.write(file, format!("Notes in {file}.\n"));
        team.reviewer.write(file, format!("Notes in {file}.\n"));
        person.ok(&["baseline", "approve", "--confirm-reviewed", file]);
    }
    team.owner.git(&["commit", "--quiet", "--allow-empty", "-m", "Start"]);
    team.owner.git(&["add", "."]);
    team.owner.git(&["commit", "--quiet", "-m", "Add notes"]);
    team.owner.git(&["push", "--quiet", &team.url, "main"]);
    team.owner.ok(&["sync"]);

    let ci = Sandbox::outside_git();
    ci.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", team.url), "."]);
    ci.ok(&["clone", "origin", "--ledger-id", &team.id]);
    ci.exits(1, &["scan", "--strict", "--ledger-id", &team.id]);

    let merged = Team::settle(&team.owner, &team.reviewer);
    assert_eq!((&merged["pulled"], &merged["pushed"]), (&1.into(), &2.into()));
    assert_eq!(ci.ok(&["sync", "--remote", &team.url])["pulled"], 2);
    ci.ok(&["verify", "--ledger-id", &team.id]);
    ci.ok(&["scan", "--strict", "--ledger-id", &team.id]);
    assert_eq!(ci.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_sync_leaves_the_repository_alone_and_adds_one_segment() {
    let team = Team::new();
    let (owner, git_folder) = (&team.owner, team.owner.root().join(".git"));
    owner.git(&["add", "."]);
    owner.git(&["commit", "--quiet", "-m", "Start"]);
    owner.write("staged.txt", "a");
    owner.git(&["add", "."]);
    owner.remember("The build uses make");
    let state = || {
        (
            fs::read(git_folder.join("index")).unwrap(),
            owner.git(&["for-each-ref"]),
            owner.git(&["count-objects"]),
        )
    };
    let (before, status) = (state(), owner.ok(&["status"]));
    assert_eq!(status["unpublished"], 3);

    // As in a git hook.
    let mut sync = owner.command(&["sync"]);
    sync.env("GIT_DIR", &git_folder).env("GIT_OBJECT_DIRECTORY", git_folder.join("objects"));
    assert!(sync.output().unwrap().status.success());
    assert_eq!(state(), before);
    let after = owner.ok(&["status"]);
    assert!(after["unpublished"] == 0 && text(&after["last_sync"]) > text(&status["last_sync"]));
    let added = team.remote_git(&["diff", "--numstat", "credence-ledger~", "credence-ledger"]);
    assert_eq!(added, "3\t0\tevents/000000/00/00/000000000003.jsonl");
}

#[test]
fn the_repositorys_own_access_settings_apply() {
    let (team, checkout) = (Team::new(), Sandbox::new());
    checkout.git(&["config", &format!("url.{}.insteadOf", team.url), "file:///alias"]);
    assert_eq!(checkout.ok(&["sync", "--remote", "file:///alias"])["ledger_id"], team.id);
}

#[test]
fn files_that_look_like_a_repository_set_nothing() {
    let (team, checkout) = (Team::new(), Sandbox::new());
    checkout.git(&["init", "--quiet", "--bare", "service"]);
    checkout.git(&["-C", "service", "config", "url./nowhere.insteadOf", &team.url]);
    checkout.write("service/.credence/config.toml", format!("ledger_id = '{}'", team.id));
    checkout.ok(&["-C", "service", "clone", &team.url]);
}

#[test]
fn the_printed_command_enrols_the_new_agent_key() {
    let (team, newcomer) = (Team::new(), Sandbox::outside_git());
    let cloned = newcomer.ok(&["clone", &team.url]);
    let remember = ["remember", "The cache is warm", "--evidence", "tool_result:log"];
    assert_eq!(newcomer.error(1, &remember), "authority");
    let command = shlex::split(&text(&cloned["enrol"])).unwrap();
    assert_eq!(command[3], text(&cloned["paths"]["agent_key"]) + ".pub");
    team.reviewer.as_told(&cloned["enrol"]);
    Team::settle(&team.reviewer, &newcomer);
    newcomer.ok(&remember);
    assert_eq!(newcomer.ok(&["sync"])["pushed"], 3);
    assert_eq!(newcomer.ok(&["clone", &team.url])["enrol"], serde_json::Value::Null);
}

#[test]
fn syncs_that_race_or_are_killed_lose_nothing() {
    let team = Team::new();
    let (mut beliefs, people) = (Vec::new(), [&team.owner, &team.reviewer]);
    for round in 0..5 {
        for (number, person) in people.iter().enumerate() {
            let statement = format!("Note {number} of round {round}");
            beliefs.push(text(
                &person.ok(&[
                    "remember",
                    &statement,
                    "--evidence",
                    "tool_result:log",
                    "--reviewer",
                ])["belief_id"],
            ));
        }
        let [mut killed, mut other] =
            people.map(|person| person.command(&["sync"]).stdout(Stdio::null()).spawn().unwrap());
        thread::sleep(Duration::from_millis(40 * round));
        killed.kill().unwrap();
        killed.wait().unwrap();
        assert!(other.wait().unwrap().success());
    }
    Team::settle(&team.owner, &team.reviewer);
    assert_eq!(journal(&team.owner), journal(&team.reviewer));
    let visitor = team.visitor();
    assert_eq!(visitor.ok(&["status"])["beliefs"], beliefs.len());
    visitor.ok(&["verify"]);
}
