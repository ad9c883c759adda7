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
    let whole = citing(&sandbox, "Setup is short", "setup.md");

    sandbox.write("setup.md", SETUP.replace('\n', "\r\n"));
    assert!(swept(&sandbox, &key).is_empty());
    sandbox
        .write("setup.md", "\u{feff}# Setup\r\nNew.\r\nDone.\r\nInstall make.\r\nRun make check.");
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
    for (command, role) in [(&["sweep"][..], "system"), (&["probe", &id], "probe")] {
        let hint = text(&sandbox.exits(2, command)["error"]["hint"]);
        assert!(hint.contains("credence key new") && hint.contains(&format!("--role {role}")));
        let key = sandbox.agent_key();
        assert_eq!(sandbox.error(1, &[command, &["--key", &key]].concat()), "authority");
    }
}
