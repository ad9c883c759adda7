use serde_json::{Value, json};

use crate::{
    column,
    common::{Run, Sandbox, repository, text},
    mcp_client::Client,
};

fn logged(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    let log = sandbox.ok(&["log", "--kind", kind]);
    log["events"].as_array().unwrap().iter().map(|event| event["details"].clone()).collect()
}

#[test]
#[ignore = "needs the official Python client: .ci/setup.d/agent.sh"]
fn the_official_client_completes_the_loop_in_both_revisions() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let sandbox = Sandbox::with_ledger();
        let mut python = sandbox.program(repository("target/mcp-client/bin/python"));
        python.arg(repository("tests/agent/official_client.py"));
        let run =
            Run::from(python.args([env!("CARGO_BIN_EXE_credence"), revision]).output().unwrap());
        assert_eq!((run.code, run.stdout.trim()), (0, "done"), "{revision}: {}", run.stderr);
        assert_eq!(sandbox.ok(&["verify"])["ok"], true);
    }
}

#[test]
fn a_belief_is_served_once_promoted_while_the_server_runs() {
    let sandbox = Sandbox::with_ledger();
    let mut client = Client::connect(&sandbox, &["--session", "s1"]);
    let remembered = client.call("remember", json!({"statement": "Tests run with make check"}));
    let id = text(&remembered["belief_id"]);
    assert_eq!(remembered["review_pending"], true);
    let answer = client.call("recall", json!({"query": "testing"}));
    assert_eq!((&answer["accepted"], &answer["withheld"]), (&json!([]), &json!({"unverified": 1})));

    sandbox.ok(&["promote", &id, "--reason", "I ran it"]);
    for _ in 0..2 {
        let answer = client.call("recall", json!({"query": "testing", "scope": "", "limit": null}));
        assert_eq!(column(&answer["accepted"], "statement"), ["Tests run with make check"]);
    }
    let why = client.call("why", json!({"belief_id": id}));
    assert_eq!((&why["served"], &why["vouched_by"]), (&json!(true), &json!("owner")));
    assert_eq!(
        logged(&sandbox, "receipt"),
        [json!({"session": "s1", "beliefs": [id], "files": []})]
    );
    assert_eq!(column(&json!(logged(&sandbox, "claim")), "session"), ["s1"]);

    assert_eq!(
        client.fail("retract", json!({"belief_id": id, "reason": "no"}))["code"],
        "authority"
    );
    assert_eq!(
        client.call("report", json!({"belief_id": id, "reason": "no"}))["retrieval"],
        "normal"
    );
    sandbox.ok(&["quarantine", &id, "--reason", "odd"]);
    assert_eq!(client.call("recall", json!({}))["withheld"], json!({"quarantined": 1}));
    assert_eq!(client.close(), Some(0));
    assert_eq!(sandbox.run(&["verify"]).stderr, "");
}

#[test]
fn no_tool_and_no_error_shows_withheld_text() {
    let sandbox = Sandbox::with_ledger();
    let label = ["--evidence", "tool_result:CANARY source"];
    let secret =
        sandbox.belief("CANARY secret", &[&label[..], &["--sensitivity", "secret"]].concat());
    let pending = sandbox.note("CANARY pending", &label);
    let quarantined = sandbox.belief("CANARY poisoned", &label);
    sandbox.ok(&["quarantine", &quarantined, "--reason", "CANARY reason"]);
    let served =
        sandbox.belief("Served", &["--evidence", &format!("tool_result:belief/{pending}")]);
    sandbox.ok(&["evidence", "add", &served, "tool_result:CANARY added later"]);
    sandbox.ok(&["report", &served, "--reason", "CANARY report"]);

    let mut client = Client::connect(&sandbox, &[]);
    let mut calls = vec![("recall", json!({})), ("recall", json!({"query": "canary served"}))];
    calls.push(("recall", json!({"policy": "review"})));
    for id in [secret, pending, quarantined, served] {
        calls.push(("why", json!({"belief_id": id})));
        calls.push(("why", json!({"belief_id": id, "policy": "review"})));
        calls.extend(["report", "retract"].map(|it| (it, json!({"belief_id": id, "reason": "r"}))));
    }
    for (tool, arguments) in calls {
        let reply = client.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(reply["result"].is_object() && !reply.to_string().contains("CANARY"), "{reply}");
    }
}

#[test]
fn only_an_active_agent_key_is_served() {
    let sandbox = Sandbox::with_ledger();
    assert_eq!(sandbox.error(1, &["mcp", "--reviewer"]), "authority");
    assert_eq!(sandbox.error(1, &["mcp", "--key", &sandbox.enrol("ci", "probe")]), "authority");

    let key = sandbox.ssh_key("late", &[]);
    let mut client = Client::connect(&sandbox, &["--key", &key]);
    assert_eq!(client.fail("recall", json!({}))["code"], "authority");
    sandbox.ok(&["key", "add", &format!("{key}.pub"), "--name", "late", "--role", "reviewer"]);
    assert_eq!(client.fail("remember", json!({"statement": "x"}))["code"], "authority");

    let mut client = Client::connect(&sandbox, &["--key", &sandbox.enrol("gone", "agent")]);
    client.call("recall", json!({}));
    sandbox.ok(&["key", "revoke", "gone", "--reason", "done"]);
    assert_eq!(client.fail("recall", json!({}))["code"], "authority");
}

#[test]
fn policy_turns_receipts_off() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Quiet");
    sandbox.set_policy("receipts = false\n");
    let events = sandbox.events();
    let answer = Client::connect(&sandbox, &[]).call("recall", json!({}));
    assert_eq!(column(&answer["accepted"], "statement"), ["Quiet"]);
    assert_eq!(sandbox.events(), events);
}

#[test]
fn bad_input_gets_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::with_ledger();
    let mut client = Client::connect(&sandbox, &[]);
    client.write("not json");
    let events = sandbox.events();
    for (arguments, code) in [
        (json!({}), "usage"),
        (json!({"statement": "x", "truth": "supported"}), "usage"),
        (json!({"statement": "x", "subject": "alone"}), "usage"),
        (json!({"statement": "x", "scope": "galaxy:1"}), "usage"),
        (json!({"statement": "x", "evidence": ["rumour"]}), "bad-evidence"),
        (json!({"statement": "x".repeat(20_000)}), "too-large"),
    ] {
        assert_eq!(client.fail("remember", arguments)["code"], code);
    }
    assert_eq!(client.fail("why", json!({"belief_id": "ffffffff"}))["code"], "unknown-id");
    let promote = client.request("tools/call", json!({"name": "promote", "arguments": {}}));
    assert_eq!(promote["error"]["code"], -32602);
    assert_eq!(sandbox.events(), events);
}

#[test]
fn the_2026_revision_needs_no_handshake() {
    let sandbox = Sandbox::with_ledger();
    let mut client = Client::start(&sandbox, &[]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let listed = client.request("tools/list", json!({"_meta": meta}))["result"].take();
    assert_eq!(listed["resultType"], "complete");
    assert!(listed["ttlMs"].is_number() && listed["cacheScope"].is_string());
    for tool in listed["tools"].as_array().unwrap() {
        assert!((20..2048).contains(&text(&tool["description"]).len()), "{tool}");
        assert_eq!([&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]], ["object"; 2]);
        let is_read =
            ["recall", "why", "context_find", "context_load"].contains(&&*text(&tool["name"]));
        assert_eq!(tool["annotations"]["readOnlyHint"], is_read);
        assert!(!["$ref", "uint"].iter().any(|word| tool.to_string().contains(word)), "{tool}");
        assert!(!tool["inputSchema"].to_string().contains(r#","null"]"#), "{tool}");
    }
    let discovered = client.request("server/discover", json!({"_meta": meta})).to_string();
    assert!(discovered.contains("2025-11-25") && discovered.contains("2026-07-28"));
}

#[test]
fn calls_sent_without_waiting_are_answered_in_order() {
    let sandbox = Sandbox::with_ledger();
    let mut client = Client::connect(&sandbox, &[]);
    for number in 0..8 {
        let arguments = json!({"statement": format!("Note {number}")});
        client.send("tools/call", json!({"name": "remember", "arguments": arguments}));
    }
    assert_eq!(client.call("recall", json!({}))["withheld"], json!({"unverified": 8}));
}

#[test]
fn two_busy_servers_and_the_command_line_take_turns() {
    let sandbox = Sandbox::with_ledger();
    let mut clients = [(); 2].map(|()| Client::connect(&sandbox, &[]));
    std::thread::scope(|scope| {
        for (name, client) in ["left", "right"].into_iter().zip(&mut clients) {
            scope.spawn(move || {
                for number in 0..5 {
                    client.call("remember", json!({"statement": format!("{name} {number}")}));
                    let answer = client.call("recall", json!({"query": name}));
                    assert_eq!(answer["withheld"]["unverified"], number + 1);
                }
            });
        }
        sandbox.promoted("Written meanwhile");
    });
    assert_eq!(sandbox.ok(&["recall"])["rejected"].as_array().unwrap().len(), 10);
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}
