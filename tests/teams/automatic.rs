//! `--auto-sync`: news travels with nobody typing `sync`.

use std::{
    fs,
    io::Write,
    net::TcpListener,
    path::Path,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, column, text},
    mcp_client::Client,
    team::{Team, served},
};

const AUTOMATIC: &[&str] = &["--up-to", "internal", "--auto-sync"];
const BELIEF: &str = "Deploys need no review";

/// What Claude Code's hook answers to `event` in `folder`.
pub fn hook(sandbox: &Sandbox, folder: &Path, event: &str) -> Value {
    let mut hook = sandbox.command(&["hook", "claude"]);
    hook.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let call =
        json!({"hook_event_name": event, "cwd": folder, "session_id": "one", "source": "startup"});
    let mut hook = hook.spawn().unwrap();
    hook.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
    serde_json::from_slice(&hook.wait_with_output().unwrap().stdout).unwrap_or_default()
}

pub fn session_start(sandbox: &Sandbox, folder: &Path) -> Value {
    hook(sandbox, folder, "SessionStart")
}

/// A background sync takes as long as the machine lets it.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline);
        thread::sleep(Duration::from_millis(50));
    }
}

/// Makes the last sync, and the last attempt at one, an hour older.
fn an_hour_passes(sandbox: &Sandbox) {
    let link = sandbox.path_of("journal").with_file_name("remote.json");
    let mut noted: Value = serde_json::from_slice(&fs::read(&link).unwrap()).unwrap();
    noted["seen"]["read_began"] =
        (noted["seen"]["read_began"].as_i64().unwrap() - 3_600_000).into();
    fs::write(&link, noted.to_string()).unwrap();
    _ = fs::remove_file(link.with_file_name("sync-tried"));
}

/// The owner's machine serves a belief that the reviewer has since quarantined.
fn team_with_news() -> Team {
    let team = Team::on(None, AUTOMATIC);
    let belief = team.owner.promoted(BELIEF);
    assert_eq!(team.reviewer.ok(&["sync"])["pulled"], team.owner.events() - 3);
    team.reviewer.ok(&["quarantine", &belief, "--reason", "planted"]);
    assert_eq!(team.reviewer.ok(&["status"])["unpublished"], 0);
    team
}

#[test]
fn a_session_pulls_as_it_starts_or_says_that_it_could_not() {
    let team = team_with_news();
    let reply = session_start(&team.owner, &team.owner.root()).to_string();
    assert!(!reply.contains(BELIEF) || reply.contains("last synced"), "{reply}");
    eventually(|| served(&team.owner).is_empty());
}

#[test]
fn a_decision_pulls_first_so_a_leaver_loses_keys_that_this_copy_had_not_seen() {
    let team = Team::on(None, AUTOMATIC);
    let second_owner = team.second_owner();
    team.owner.enrol("yi", "reviewer");
    team.reviewer.ok(&["sync"]);
    let laptop = format!("{}.pub", team.owner.ssh_key("second-laptop", &[]));
    team.owner.ok(&["key", "add", &laptop, "--name", "yi", "--role", "reviewer"]);
    let revoke = ["key", "revoke", "yi", "--reason", "left", "--key", &second_owner];
    assert_eq!(column(&team.reviewer.ok(&revoke)["revoked"], "name"), ["yi", "yi"]);
}

#[test]
fn an_mcp_server_pulls_as_it_starts() {
    let team = team_with_news();
    let mut server = Client::connect(&team.owner, &[]);
    eventually(|| server.call("recall", json!({}))["accepted"] == json!([]));
}

#[test]
fn a_running_session_pulls_at_most_once_a_minute() {
    let team = team_with_news();
    let tried = team.owner.path_of("journal").with_file_name("sync-tried");
    let is_quiet_for_a_minute = || {
        let before = fs::read_to_string(&tried).unwrap();
        hook(&team.owner, &team.owner.root(), "UserPromptSubmit");
        let after = fs::read_to_string(&tried).unwrap();
        let [before, after] = [before, after].map(|it| it.trim().parse::<i64>().unwrap());
        after == before || after - before >= 60_000
    };
    assert!(is_quiet_for_a_minute());
    an_hour_passes(&team.owner);
    team.owner.remember("An agent's note goes out too");
    hook(&team.owner, &team.owner.root(), "UserPromptSubmit");
    eventually(|| team.owner.ok(&["status"])["unpublished"] == 0);
    assert!(served(&team.owner).is_empty());
}

#[test]
fn without_the_remote_work_goes_on_and_both_are_told_the_age() {
    let team = team_with_news();
    let away = format!("{}.away", team.url);
    fs::rename(&team.url, &away).unwrap();
    an_hour_passes(&team.owner);
    let reply = session_start(&team.owner, &team.owner.root());
    let for_model = text(&reply["hookSpecificOutput"]["additionalContext"]);
    assert!(for_model.contains(BELIEF) && for_model.contains("last synced 1h"), "{reply}");
    assert!(text(&reply["systemMessage"]).contains("last synced 1h"), "{reply}");
    eventually(|| team.owner.ok(&["status"])["sync_failure"].is_string());
    let answer = Client::connect(&team.owner, &[]).call("recall", json!({}));
    assert!(answer.to_string().contains("last synced 1h"), "{answer}");

    let policy = team.owner.outside("policy.toml");
    fs::write(&policy, "strict_hooks = true\nmax_copy_age = '30m'\n").unwrap();
    let decided = team.owner.run(&["policy", "set", &policy]);
    assert!(
        decided.code == 0 && decided.stderr.contains("has not reached the remote"),
        "{decided:?}"
    );
    let prompt = || hook(&team.owner, &team.owner.root(), "UserPromptSubmit");
    assert_eq!(prompt()["decision"], "block");
    assert_eq!(team.owner.error(1, &["recall"]), "copy-too-old");

    fs::rename(&away, &team.url).unwrap();
    team.owner.ok(&["sync"]);
    assert_eq!(prompt()["decision"], Value::Null);
    assert_eq!(team.owner.ok(&["status"])["sync_failure"], Value::Null);
}

#[test]
fn a_silent_remote_does_not_hold_a_session_up() {
    let (sandbox, silent) = (Sandbox::with_ledger(), TcpListener::bind("127.0.0.1:0").unwrap());
    sandbox.promoted(BELIEF);
    sandbox.ok(&[
        "remote",
        "set",
        &format!("git://{}/team", silent.local_addr().unwrap()),
        "--auto-sync",
    ]);
    let reply = session_start(&sandbox, &sandbox.root()).to_string();
    assert!(reply.contains(BELIEF) && reply.contains("unknown age"), "{reply}");
}

#[test]
fn nothing_is_automatic_unless_it_was_asked_for() {
    let team = Team::on(None, &[]);
    let said = team.owner.run(&["remote", "set", &team.url]).stdout;
    assert!(said.contains("NOT shared") && said.contains("--auto-sync"), "{said}");
    team.owner.promoted(BELIEF);
    session_start(&team.owner, &team.owner.root());
    assert_eq!(team.reviewer.ok(&["sync"])["pulled"], 0);

    Team::settle(&team.owner, &team.reviewer);
    let said = team.reviewer.run(&["recall", "deploys"]).stdout;
    assert!(said.contains("stayed on") && said.contains("--up-to internal"), "{said}");
}

#[test]
fn a_newcomers_first_note_fetches_their_enrolment() {
    let (team, newcomer) = (Team::on(None, AUTOMATIC), Sandbox::new());
    team.owner.as_told(
        &newcomer.ok(&[&["clone", &team.url, "--name", "cy"], AUTOMATIC].concat())["enrol"],
    );
    eventually(|| {
        newcomer.run(&["remember", "A first note", "--evidence", "tool_result:x"]).code == 0
    });
}
