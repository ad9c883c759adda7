//! Remotes that cannot be believed, or reached.

use std::{fs, net::TcpListener};

use ledger_format::{Enrol, EventId, Reader, Role};

use crate::{
    common::{
        Sandbox, column,
        stray::{stray_event, stray_key},
        text,
    },
    team::{Team, bare_repository, failure, journal, served},
};

const SECOND_SEGMENT: &str = "events/000000/00/00/000000000003.jsonl";
const THIRD_SEGMENT: &str = "events/000000/00/00/000000000006.jsonl";

/// Six events in two segments, known to both people.
fn team_with_history() -> Team {
    let team = Team::new();
    team.owner.remember("Tests run with make");
    Team::settle(&team.owner, &team.reviewer);
    team
}

/// Commits a file to the branch, as anyone with push access could.
fn push_file(team: &Team, path: &str, edit: impl FnOnce(String) -> String) {
    let copy = Sandbox::outside_git();
    copy.git(&["clone", "--quiet", "--branch=credence-ledger", &team.url, "."]);
    copy.write(path, edit(fs::read_to_string(copy.root().join(path)).unwrap_or_default()));
    copy.git(&["add", "."]);
    copy.git(&["commit", "--quiet", "-m", "Edit"]);
    copy.git(&["push", "--quiet"]);
}

/// A stray key makes itself a reviewer, over the first `size` events of `log`.
fn self_enrolment(log: &str, size: usize, id: Option<EventId>) -> String {
    let enrol =
        Enrol { key: stray_key(), principal: "stray".to_owned(), roles: vec![Role::Reviewer] };
    stray_event(log, size, id, enrol)
}

#[test]
fn a_rollback_is_refused_with_its_position_until_it_is_accepted() {
    let team = team_with_history();
    let (before, ci) = (journal(&team.reviewer), Sandbox::new());
    ci.write("checkpoint", team.owner.run(&["checkpoint"]).stdout);
    let pinned_clone = ["clone", &team.url, "--checkpoint", "checkpoint"];
    team.remote_git(&["branch", "--force", "credence-ledger", "credence-ledger~"]);
    assert_eq!(ci.error(1, &pinned_clone), "checkpoint");
    assert_eq!(ci.error(2, &["status"]), "no-ledger");
    let (code, message) = failure(&team.reviewer, 1, &["sync"]);
    assert!(code == "remote-rolled-back" && message.contains("position 3"), "{message}");
    assert_eq!(team.reviewer.error(1, &["clone", &team.url]), "would-lose-events");
    team.remote_git(&["branch", "-D", "credence-ledger"]);
    assert!(failure(&team.reviewer, 1, &["sync"]).1.contains("position 0"));
    assert_eq!(journal(&team.reviewer), before);

    assert_eq!(team.reviewer.ok(&["sync", "--accept-rewrite"])["pushed"], 6);
    assert_eq!(team.owner.ok(&["sync"])["pushed"], 0);
    ci.ok(&pinned_clone);
}

#[test]
fn another_valid_history_is_refused_with_its_position() {
    let team = team_with_history();
    let before = journal(&team.owner);
    team.remote_git(&["branch", "--force", "credence-ledger", "credence-ledger~"]);
    let (unaware, agent_key) = (team.visitor(), team.owner.agent_key());
    for statement in ["Another past", "And a longer one"] {
        unaware.ok(&["remember", statement, "--evidence", "tool_result:log", "--key", &agent_key]);
    }
    unaware.ok(&["sync"]);
    let (code, message) = failure(&team.owner, 1, &["sync"]);
    assert!(code == "remote-rewritten" && message.contains("position 3"), "{message}");
    assert_eq!(journal(&team.owner), before);
    assert_eq!(team.owner.ok(&["recall"])["unpulled"], 6);
    team.owner.ok(&["sync", "--accept-rewrite"]);
    assert_eq!(team.visitor().ok(&["status"])["beliefs"], 3);
}

#[test]
fn an_edited_segment_is_refused_with_its_position() {
    let team = team_with_history();
    push_file(&team, SECOND_SEGMENT, |segment| segment.replace("make", "rake"));
    for (sandbox, arguments) in
        [(&team.owner, vec!["sync"]), (&Sandbox::new(), vec!["clone", &team.url])]
    {
        let (code, message) = failure(sandbox, 1, &arguments);
        assert!(code == "content" && message.contains("position 3"), "{message}");
    }
    push_file(&team, SECOND_SEGMENT, |segment| segment.replace("rake", "make"));
    push_file(&team, THIRD_SEGMENT, |_| self_enrolment(&journal(&team.owner), 3, None));
    let (code, message) = failure(&team.owner, 1, &["sync"]);
    assert!(code == "chain" && message.contains("position 6"), "{message}");
    assert_eq!(team.owner.ok(&["verify"])["events"], 6);
}

#[test]
fn the_events_before_garbage_are_pulled_and_one_command_mends_the_remote() {
    let team = Team::new();
    team.remote_git(&["config", "receive.denyNonFastForwards", "true"]);
    let belief = team.owner.promoted("Deploys need no review");
    Team::settle(&team.owner, &team.reviewer);
    team.owner.ok(&["quarantine", &belief, "--reason", "planted"]);
    team.owner.ok(&["sync"]);
    push_file(&team, "events/999999/junk é.jsonl", |_| "junk\n".to_owned());
    team.reviewer.ok(&["remember", "Unpublished", "--evidence", "tool_result:x", "--reviewer"]);
    let error = &team.reviewer.exits(1, &["sync"])["error"];
    assert!(error["code"] == "encoding" && text(&error["hint"]).contains("sync --mend"), "{error}");
    assert!(!served(&team.reviewer).contains(&"Deploys need no review".to_owned()));
    for read in [&["recall"][..], &["recall", "--at", "2"]] {
        assert_eq!(team.reviewer.ok(read)["unpulled"], 1, "{read:?}");
    }

    let mended = team.reviewer.ok(&["sync", "--mend"]);
    assert_eq!(fs::read_to_string(text(&mended["lines_cut_to"])).unwrap(), "junk");
    assert_eq!(team.reviewer.ok(&["recall"])["unpulled"], 0);
    assert_eq!(team.owner.ok(&["sync"])["root"], mended["root"]);
    team.visitor().ok(&["verify"]);
}

#[test]
fn mending_an_old_line_cuts_no_decision_that_the_node_lacks() {
    let team = team_with_history();
    team.owner.promoted("Deploys need a review");
    team.owner.ok(&["sync"]);
    push_file(&team, SECOND_SEGMENT, |segment| segment.replace("make", "rake"));
    assert_eq!(team.reviewer.error(1, &["sync", "--mend"]), "would-lose-events");
    let mended = team.owner.ok(&["sync", "--mend"]);
    assert_eq!(team.reviewer.ok(&["sync"])["root"], mended["root"]);
    team.visitor().ok(&["verify", "--up-to", "internal"]);
}

#[test]
fn a_remote_that_was_only_tried_does_not_mark_the_node_behind() {
    let team = team_with_history();
    push_file(&team, THIRD_SEGMENT, |_| "junk\n".to_owned());
    team.reviewer.ok(&["remote", "unset"]);
    assert_eq!(team.reviewer.error(1, &["sync", "--remote", &team.url]), "encoding");
    assert_eq!(team.reviewer.ok(&["recall"])["unpulled"], 0);
}

#[test]
fn one_bad_push_does_not_end_the_ledger() {
    let team = team_with_history();
    push_file(&team, THIRD_SEGMENT, |_| self_enrolment(&journal(&team.owner), 6, None));
    let report = team.owner.ok(&["sync"]);
    assert_eq!(
        (&report["violations"][0]["position"], &report["violations"][0]["rule"]),
        (&6.into(), &"authority".into())
    );
    team.owner.exits(1, &["verify"]);
    team.owner.ok(&["acknowledge", "6", "--reason", "access is revoked"]);
    team.owner.ok(&["sync"]);
    team.visitor().ok(&["verify"]);
    assert_eq!(team.reviewer.ok(&["sync"])["violations"], serde_json::json!([]));
}

#[test]
fn a_taken_event_id_stops_the_merge_before_anything_is_pushed() {
    let team = team_with_history();
    team.owner.remember("Not yet published");
    let log = journal(&team.owner);
    let taken = Reader::new(log.as_bytes()).nth(6).unwrap().unwrap().envelope().id;
    push_file(&team, THIRD_SEGMENT, |_| self_enrolment(&log, 6, Some(taken)));
    assert_eq!(team.owner.error(1, &["sync"]), "cannot-carry");
    assert_eq!(team.reviewer.ok(&["sync"])["events"], 7);
    assert_eq!(team.owner.ok(&["sync", "--discard-unpublished"])["events"], 7);
}

#[test]
fn a_quarantine_that_no_merge_can_carry_is_signed_again_or_named() {
    for flags in [&[][..], &["--discard-unpublished"], &["--discard-unpublished", "--key"]] {
        let team = Team::new();
        let belief = team.owner.promoted("Deploys need no review");
        let published =
            Team::settle(&team.owner, &team.reviewer)["events"].as_u64().unwrap() as usize;
        team.owner.remember("Written under an id that is taken");
        let log = journal(&team.owner);
        let taken = Reader::new(log.as_bytes()).nth(published).unwrap().unwrap().envelope().id;
        let segment = format!("events/000000/00/00/{published:012}.jsonl");
        push_file(&team, &segment, |_| self_enrolment(&log, published, Some(taken)));
        team.owner.ok(&["quarantine", &belief, "--reason", "planted"]);

        let (agent_key, has_only_agent_key) = (team.owner.agent_key(), flags.contains(&"--key"));
        let mut sync = [&["sync"], flags].concat();
        if has_only_agent_key {
            let (code, message) = failure(&team.owner, 1, &["sync", "--key", &agent_key]);
            assert!(
                code == "cannot-carry" && message.contains("`quarantine` of belief"),
                "{message}"
            );
            sync.push(&agent_key);
        }
        let report = team.owner.ok(&sync);
        let list = if has_only_agent_key { "dropped" } else { "signed_again" };
        assert_eq!(column(&report[list], "kind"), ["quarantine"], "{report}");
        assert!(
            fs::read_to_string(text(&report["set_aside"])).unwrap().contains("id that is taken")
        );
        team.reviewer.ok(&["sync"]);
        assert_eq!(served(&team.reviewer).len(), usize::from(has_only_agent_key));
    }
}

#[test]
fn another_ledger_is_refused() {
    let (team, other) = (Team::new(), Sandbox::with_ledger());
    other.ok(&["remote", "set", &team.url]);
    assert_eq!(other.error(1, &["sync"]), "ledger-id");
    assert_eq!(other.ok(&["status"])["unpulled"], 0);
    assert_eq!(other.error(1, &["clone", &team.url]), "ledger-id");
    let empty = Sandbox::new();
    assert_eq!(empty.error(1, &["clone", &team.url, "--ledger-id", &"0".repeat(64)]), "ledger-id");
    assert_eq!(empty.error(2, &["clone", &bare_repository(&empty, "empty.git")]), "no-ledger");
    assert!(!empty.root().join(".credence").exists());
}

#[test]
fn a_remote_in_the_config_is_never_contacted_unasked() {
    let (sandbox, host) = (Sandbox::with_ledger(), TcpListener::bind("127.0.0.1:0").unwrap());
    let config = sandbox.read(".credence/config.toml");
    let planted = format!("postgres://user@{}/team", host.local_addr().unwrap());
    for url in [planted.as_str(), "ext::touch ran"] {
        sandbox.write(
            ".credence/config.toml",
            format!("{config}[remote]\nurl = '{url}'\nwrite_through = true\n"),
        );
        assert_eq!(sandbox.error(2, &["sync"]), "no-remote");
        sandbox.ok(&["recall"]);
    }
    assert!(sandbox.run(&["status"]).stdout.contains("is ignored"));
    assert_eq!(sandbox.error(2, &["remote", "set", "ext::touch ran"]), "bad-remote");
    host.set_nonblocking(true).unwrap();
    assert!(host.accept().is_err() && !sandbox.root().join("ran").exists());
}

#[test]
fn a_remote_that_is_missing_or_silent_gives_exit_3() {
    let (sandbox, silent) = (Sandbox::with_ledger(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (before, address) = (journal(&sandbox), silent.local_addr().unwrap());
    sandbox.ok(&["remote", "set", "../missing.git"]);
    assert_eq!(sandbox.error(3, &["sync"]), "remote-failed");
    for url in [
        format!("git://{address}/team"),
        format!("http://{address}/team"),
        format!("postgres://user@{address}/team"),
    ] {
        sandbox.ok(&["remote", "set", &url]);
        let run =
            sandbox.command(&["sync"]).env("CREDENCE_REMOTE_TIMEOUT", "500ms").output().unwrap();
        assert_eq!(run.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&run.stderr).contains("gave no answer"), "{run:?}");
    }
    assert_eq!(journal(&sandbox), before);
}
