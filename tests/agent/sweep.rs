use std::fs;

use serde_json::json;

use crate::{
    column,
    common::{Sandbox, text},
};

const SETUP: &str = "# Setup\nInstall make.\nRun make check.\nDone.\n";

fn citing(sandbox: &Sandbox, statement: &str, source: &str) -> String {
    sandbox.belief(statement, &["--evidence", &format!("external_document:{source}")])
}

fn swept(sandbox: &Sandbox, key: &str) -> Vec<String> {
    column(&sandbox.ok(&["sweep", "--key", key])["changed"], "belief_id")
}

#[test]
fn lines_that_moved_count_and_lines_that_changed_do_not() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("sweeper", "system");
    let file = sandbox.write("setup.md", SETUP);
    let lines = citing(&sandbox, "Tests run with make", "setup.md#L2-L3");
    let heading = citing(&sandbox, "There is a heading", "setup.md#L1");
    let whole = citing(&sandbox, "The last step says done", "setup.md");

    sandbox.write("setup.md", SETUP.replace('\n', "\r\n"));
    assert!(swept(&sandbox, &key).is_empty());
    sandbox
        .write("setup.md", "\u{feff}# Setup\r\nNew.\r\nDone.\r\nInstall make.\r\nRun make check.");
    assert!(swept(&sandbox, &key).is_empty());
    sandbox.write("setup.md", format!("{SETUP}Then lint.\n").replace("Done.", "Almost done."));
    assert_eq!(swept(&sandbox, &key), [whole]);

    sandbox.write("setup.md", SETUP.replace("make check", "just check"));
    let events = sandbox.events();
    let planned = sandbox.ok(&["sweep", "--dry-run"]);
    assert_eq!(planned["changed"][0]["reason"], "the lines cited as `setup.md#L2-L3` have changed");
    assert_eq!(sandbox.events(), events);
    assert_eq!(swept(&sandbox, &key), [lines.as_str()]);
    assert_eq!(sandbox.axes(&lines), "supported normal clean stale");
    assert!(sandbox.run(&["recall", "make"]).stdout.contains("[STALE"));

    // The reviewer has seen that change, so it is not held against the belief again.
    sandbox.ok(&["transition", &lines, "freshness", "fresh", "--reason", "still so"]);
    fs::remove_file(file).unwrap();
    assert_eq!(swept(&sandbox, &key), [heading]);
    assert!(swept(&sandbox, &key).is_empty());
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}

#[test]
fn an_agent_cannot_age_a_reviewed_belief_with_evidence_of_its_own() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("sweeper", "system");
    let [reviewed, pending] = [sandbox.promoted("Never push to main"), sandbox.remember("A note")];
    let file = sandbox.write("scratch.md", "x\n");
    for id in [&reviewed, &pending] {
        sandbox.ok(&["evidence", "add", id, "external_document:scratch.md"]);
    }
    fs::remove_file(file).unwrap();
    assert_eq!(swept(&sandbox, &key), [pending]);
}

#[test]
fn age_spares_only_what_a_reviewer_confirmed_without_an_expiry() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("sweeper", "system");
    let confirmed = sandbox.promoted("Confirmed");
    let lapsed = sandbox.belief("Lapsed", &["--expires", "2020-01-01"]);
    let aging = sandbox.remember("Aging");
    sandbox.set_policy("stale_after = '1s'\n");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let sweep = sandbox.ok(&["sweep", "--key", &key]);
    assert_eq!(column(&sweep["changed"], "belief_id"), [lapsed.as_str(), &aging]);
    assert_eq!(column(&sweep["changed"], "to"), ["expired", "stale"]);
    sandbox.set_policy("stale_after = '1s'\nexpire_after = '1s'\n");
    assert_eq!(swept(&sandbox, &key), [aging.as_str()]);
    assert_eq!(sandbox.axes(&aging), "unverified restricted clean expired");
    assert_eq!(sandbox.axes(&confirmed), "supported normal clean fresh");
}

#[test]
fn a_task_s_citation_holds_while_its_quote_is_in_the_file() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("sweeper", "system");
    sandbox.write("app.toml", "port = 8080\n");
    let locator = json!({"type": "byte_range", "path": "app.toml", "start": 0, "end": 11});
    let evidence = json!({"source": "app.toml", "locator": locator, "quote": "port = 8080"});
    let claim = json!({"claim": "It listens on 8080", "confidence": 0.9, "evidence": [evidence]});
    let result = json!({
        "version": "SubResult.v1", "task_id": "port", "status": "ok",
        "answers": [{"question": "Which port?", "summary": "8080", "claims": [claim]}],
        "coverage": {"inputs_scanned": [], "known_gaps": []},
    });
    sandbox.write("result.json", result.to_string());
    let id = text(&sandbox.ok(&["task", "ingest", "result.json"])["adopted"][0]["belief_id"]);
    sandbox.write("app.toml", "host = 'a'\nport = 8080\n");
    assert!(swept(&sandbox, &key).is_empty());
    sandbox.write("app.toml", "port = 9090\n");
    assert_eq!(swept(&sandbox, &key), [id]);
}

#[test]
fn a_missing_key_comes_with_the_commands_that_make_one() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.remember("Anything");
    let hint = text(&sandbox.exits(2, &["probe", &id])["error"]["hint"]);
    assert!(hint.contains("credence key new") && hint.contains("--role probe"));
    for command in [&["sweep"][..], &["probe", &id]] {
        let key = sandbox.agent_key();
        assert_eq!(sandbox.error(1, &[command, &["--key", &key]].concat()), "authority");
    }
}

const SETTINGS: &str = "import os\nPORT = 8000\nTIMEOUT = 30\nWORKERS = 4\nDEBUG = False\n";

fn served_as_stale(sandbox: &Sandbox) -> Vec<String> {
    let answer = sandbox.ok(&["recall"]);
    let stale =
        answer["accepted"].as_array().unwrap().iter().filter(|it| it["freshness"] == "stale");
    stale.map(|it| text(&it["belief_id"])).collect()
}

#[test]
fn only_the_belief_that_an_edit_touches_is_marked_with_no_key_and_no_event() {
    for keeps_copies in [true, false] {
        let sandbox = Sandbox::with_ledger();
        sandbox.write("app.py", SETTINGS);
        let port = citing(&sandbox, "The server listens on port 8000", "app.py");
        citing(&sandbox, "There are 4 workers", "app.py");
        if !keeps_copies {
            // As on a teammate's machine, where only git has the cited version.
            sandbox.git(&["add", "."]);
            sandbox.git(&["commit", "-qm", "Start"]);
            fs::remove_dir_all(sandbox.path_of("journal").with_file_name("derived")).unwrap();
        }
        let events = sandbox.events();
        sandbox.write("app.py", SETTINGS.replace("30", "60") + "LOG = True\n");
        assert!(served_as_stale(&sandbox).is_empty());

        sandbox.write("app.py", SETTINGS.replace("8000", "9000"));
        assert_eq!(served_as_stale(&sandbox), [port.as_str()]);
        let sweep = sandbox.ok(&["sweep"]);
        assert_eq!(column(&sweep["changed"], "belief_id"), [port]);
        let diff = text(&sweep["changed"][0]["sources"][0]["diff"]);
        assert!(diff.contains("-PORT = 8000\n+PORT = 9000"), "{diff}");
        assert_eq!((sandbox.events(), &sweep["recorded"]), (events, &json!(false)));

        sandbox.write("app.py", SETTINGS);
        assert!(served_as_stale(&sandbox).is_empty());
    }
}

#[test]
fn a_renamed_file_is_followed_and_only_a_belief_that_names_it_is_marked() {
    let sandbox = Sandbox::with_ledger();
    let old = sandbox.write("app.py", SETTINGS);
    let port = citing(&sandbox, "The server listens on port 8000", "app.py#L2");
    citing(&sandbox, "There are 4 workers", "app.py");
    let naming = citing(&sandbox, "Settings are in app.py", "app.py");
    fs::remove_file(old).unwrap();
    sandbox.write("src/settings.py", format!("{SETTINGS}LOG = True\n"));
    assert_eq!(sandbox.ok(&["sweep"])["renamed"], json!({"app.py": "src/settings.py"}));
    assert_eq!(served_as_stale(&sandbox), [naming.as_str()]);
    sandbox.write("src/settings.py", SETTINGS.replace("8000", "9000"));
    assert_eq!(served_as_stale(&sandbox), [naming.as_str(), &port]);

    sandbox.ok(&["transition", &port, "freshness", "fresh", "--reason", "a proxy maps it"]);
    assert_eq!(served_as_stale(&sandbox), [naming.as_str()]);
    sandbox.write("src/settings.py", SETTINGS.replace("8000", "7000"));
    assert_eq!(served_as_stale(&sandbox), [naming, port]);
}

#[test]
fn a_file_of_secrets_is_neither_copied_nor_shown() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(".env", "PORT=8000\nPIN=qwxzjv\n");
    citing(&sandbox, "The port is 8000", ".env");
    sandbox.write(".env", "PORT=9000\nPIN=qwxzjv\n");
    let sweep = sandbox.ok(&["sweep"]);
    assert_eq!(sweep["changed"][0]["sources"][0]["diff"], json!(null));
    let stored = crate::common::files_under(&sandbox.root().join(".git/credence"));
    assert!(!stored.values().any(|bytes| bytes.windows(6).any(|it| it == b"qwxzjv")));
}
