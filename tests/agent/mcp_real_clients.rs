//! What real clients send, how much they take, and where they start the server.

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, text},
    mcp_client::Client,
};

#[test]
fn arguments_are_taken_as_clients_send_them_and_mistakes_are_named() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Tests run with make");
    sandbox.promoted("Builds run with ninja");
    sandbox.write("a.log", "timeout\n");
    let mut client = Client::connect(&sandbox, &[]);
    for limit in [json!("1"), json!(1.0)] {
        let call =
            json!({"limit": limit, "budget_tokens": "", "scope": null, "wait_for_previous": true});
        assert_eq!(client.call("recall", call)["accepted"].as_array().unwrap().len(), 1);
    }
    for (port, evidence) in [(80, r#"["tool_result:ss"]"#), (81, "tool_result:ss")] {
        let call = json!({
            "statement": format!("The port is {port}"), "evidence": evidence, "confidence": "0.5",
            "subject": "port", "relation": "is", "object": port,
        });
        let id = text(&client.call("remember", call)["belief_id"]);
        assert!(sandbox.ok(&["why", &id]).to_string().contains(r#""ss""#));
    }
    let spec = sandbox.ok(&["task", "new", "-q", "Any timeout?", "-i", "a.log"]);
    let result = client.call("task_run", json!({"spec": spec.to_string(), "critic": "False"}));
    let result = result.to_string().replace(r#""start":1"#, r#""start":"1""#);
    assert_eq!(client.call("task_verify", json!({"result": result, "all": "true"}))["passed"], 1);

    for (call, said) in [
        (json!({"limt": 5}), "`limt`"),
        (json!({"limit": "five"}), "`limit` must be a whole number"),
        (json!({"limit": -1}), "`limit` must be a whole number"),
        (json!({"query": ["a"]}), "`query` must be text"),
    ] {
        assert!(text(&client.fail("recall", call)["message"]).contains(said), "{said}");
    }
}

#[test]
fn a_long_text_comes_in_pages_that_the_client_leaves_whole() {
    let sandbox = Sandbox::with_ledger();
    let steps: String =
        (0..1500).map(|step| format!("## Step {step}\nRun \"é\" and wait.\n")).collect();
    let skill =
        format!("---\nname: long\ndescription: Long\n---\n{steps}{}\n", "日本語 ".repeat(2000));
    sandbox.write(".claude/skills/long/SKILL.md", &skill);
    sandbox.approve(&[]);
    let mut codex = Client::connect_as(&sandbox, &[], "codex-mcp-client", json!({}));
    let pages = codex.call("context_load", json!({"id": "skill:long"}))["pages"].as_u64().unwrap();
    let read = |page| {
        let reply = codex.call("context_load", json!({"id": "skill:long", "page": page}));
        assert!(reply.to_string().len() < 10_000);
        assert_eq!(reply["note"].is_string(), page < pages);
        text(&reply["text"])
    };
    assert!((1..=pages).map(read).collect::<String>() == skill);
    codex.fail("context_load", json!({"id": "skill:long", "page": pages + 1}));
    let whole = Client::connect(&sandbox, &[]).call("context_load", json!({"id": "skill:long"}));
    assert!(whole["text"] == skill);
}

fn roots(sandboxes: &[&Sandbox]) -> Value {
    let uri = |sandbox: &&Sandbox| json!({"uri": format!("file://{}", sandbox.root().display()).replace("project", "pr%6Fject")});
    json!({"roots": sandboxes.iter().map(uri).collect::<Value>()})
}

#[test]
fn a_server_started_elsewhere_finds_the_project_among_the_clients_roots() {
    let (elsewhere, project, other) =
        (Sandbox::outside_git(), Sandbox::with_ledger(), Sandbox::with_ledger());
    project.promoted("Tests run with make");
    let mut client = Client::connect_as(&elsewhere, &[], "test", json!({"roots": {}}));
    for (folders, said) in [
        (roots(&[]), "no-ledger"),
        (roots(&[&project, &other]), "2 of the client's folders"),
        (roots(&[&elsewhere, &project]), "Tests run with make"),
    ] {
        let id = client.send("tools/call", json!({"name": "recall", "arguments": {}}));
        client.answer("roots/list", folders);
        assert!(client.reply_to(id).to_string().contains(said), "{said}");
    }
    client.call("recall", json!({}));
    assert_eq!(client.close(), Some(0));

    let mut without_roots = Client::connect(&elsewhere, &[]);
    assert_eq!(without_roots.fail("recall", json!({}))["code"], "no-ledger");
    assert_eq!(without_roots.close(), Some(2));
}

#[test]
fn the_newest_revision_is_asked_for_its_roots_in_the_reply() {
    let (elsewhere, project) = (Sandbox::outside_git(), Sandbox::with_ledger());
    let mut client = Client::start(&elsewhere, &[]);
    let mut call = json!({"name": "recall", "arguments": {}, "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
    }});
    let asked = client.request("tools/call", call.clone());
    assert_eq!(asked["result"]["inputRequests"]["roots"]["method"], "roots/list", "{asked}");
    call["inputResponses"] = json!({"roots": roots(&[&project])});
    assert_eq!(client.request("tools/call", call)["result"]["isError"], false);
}
