//! Tokens, and the tools that they reach.

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, column, files_under, text},
    server::{Server, new_token},
};

#[test]
fn a_note_is_its_tokens_and_is_served_once_promoted_while_the_server_runs() {
    let sandbox = Sandbox::with_ledger();
    let (server, token) = (Server::start(&sandbox, &[]), new_token(&sandbox, &["bot"]));
    let id = text(
        &server.ok(&token, "/v1/remember", json!({"statement": "Tests run with make check"}))["belief_id"],
    );
    let recall = || server.ok(&token, "/v1/recall", json!({"query": "tests", "limit": "5"}));
    assert_eq!(recall()["withheld"], json!({"unverified": 1}));
    assert_eq!(server.refuses(&token, "/v1/get", json!({"id": id})), "404 unknown-id");
    sandbox.promote(&id);
    assert_eq!(column(&recall()["accepted"], "author"), ["bot"]);
    assert_eq!(server.ok(&token, "/v1/get", json!({"id": id}))["reviewed"], true);
    assert_eq!(column(&sandbox.ok(&["log", "--kind", "receipt"])["events"], "principal"), ["bot"]);
    sandbox.ok(&["quarantine", &id, "--reason", "wrong"]);
    assert_eq!(recall()["accepted"], json!([]));
    assert_eq!(server.refuses(&token, "/v1/recall", json!({"qeury": "x"})), "400 usage");
    assert_eq!(server.refuses(&token, "/v1/promote", json!({})), "404 no-route");
}

#[test]
fn a_token_is_stored_hashed_and_ends_at_once() {
    let sandbox = Sandbox::with_ledger();
    let server = Server::start(&sandbox, &[]);
    let (first, second) = (new_token(&sandbox, &["first"]), new_token(&sandbox, &["second"]));
    let stored = files_under(sandbox.path_of("journal").parent().unwrap());
    let all =
        stored.iter().map(|(path, bytes)| format!("{path:?}{}", String::from_utf8_lossy(bytes)));
    assert!(!all.collect::<String>().contains(&first[5..]));
    assert_eq!(sandbox.error(2, &["token", "new", "FIRST"]), "bad-name");
    assert_eq!(sandbox.error(1, &["token", "new", "owner"]), "authority");

    server.ok(&first, "/v1/recall", json!({}));
    sandbox.ok(&["token", "revoke", "first"]);
    for (token, path) in
        [(&*first, "/v1/recall"), (&first, "/mcp"), ("", "/v1/recall"), ("x", "/v1/nothing")]
    {
        assert_eq!(server.refuses(token, path, json!({})), "401 token");
    }
    assert_eq!(column(&sandbox.ok(&["token", "list"])["tokens"], "name"), ["second"]);
    server.ok(&second, "/v1/recall", json!({}));
    sandbox.ok(&["key", "revoke", "second", "--reason", "leaked"]);
    assert_eq!(server.refuses(&second, "/v1/recall", json!({})), "403 authority");
    let leak = sandbox.ok(&["remember", &format!("Use {second}"), "--evidence", "tool_result:x"]);
    assert_eq!(leak["security"], "quarantined");
}

#[test]
fn a_token_can_stand_for_an_agents_key_and_works_in_format_1() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--name", "owner", "--format", "1"]);
    let server = Server::start(&sandbox, &[]);
    let tokens =
        [new_token(&sandbox, &["a", "--key", &sandbox.agent_key()]), new_token(&sandbox, &["b"])];
    let authors = tokens.each_ref().map(|token| {
        let note = server.ok(
            token,
            "/v1/remember",
            json!({"statement": format!("Note {}", &token[60..])}),
        );
        sandbox.ok(&["show", &text(&note["belief_id"])])["author"].clone()
    });
    assert_eq!(authors, ["agent", "b"]);
    let with_metadata = json!({"text": "Tea", "metadata": {"a": 1}});
    assert_eq!(server.refuses(&tokens[0], "/v1/add", with_metadata), "409 needs-upgrade");
}

#[test]
fn a_scoped_token_reaches_no_other_scope_by_any_route() {
    let sandbox = Sandbox::solo();
    let server = Server::start(&sandbox, &[]);
    let (ana, any) =
        (new_token(&sandbox, &["ana", "--scope", "user:ana"]), new_token(&sandbox, &["any"]));
    let [bobs, shared] = [("Bob likes quinces", "user:bob"), ("Everybody likes tea", "global")]
        .map(|(note, scope)| {
            let id = text(&server.ok(&any, "/v1/add", json!({"text": note, "scope": scope}))["id"]);
            sandbox.promote(&id);
            id
        });
    sandbox.write("private.txt", "One line.\n");
    let past_its_end = "external_document:private.txt#L9";
    server.ok(
        &ana,
        "/v1/remember",
        json!({"statement": "Ana likes pears", "evidence": [past_its_end]}),
    );
    let recalled = server.ok(&ana, "/v1/recall", json!({"query": "likes"}));
    assert_eq!(column(&recalled["accepted"], "scope"), ["null", "user:ana"]);
    let unmatched = server.ok(&ana, "/v1/recall", json!({"query": "quinces"}));
    assert_eq!(
        (&unmatched["rejected"], &unmatched["left_out"]["unexamined"]),
        (&json!([]), &json!(0))
    );

    let spec = json!({
        "version": "TaskSpec.v1", "task_id": "t", "objective": "o", "questions": ["q"], "constraints": {},
        "inputs": [{"type": "file", "path": "a.log"}], "output_schema": "SubResult.v1", "risk_level": "low",
    });
    let forbidden = [
        ("remember", json!({"statement": "x", "scope": "user:bob"})),
        ("remember", json!({"statement": "x", "scope": "global"})),
        ("remember", json!({"statement": "x", "replaces": bobs})),
        ("remember", json!({"statement": "x", "replaces": shared})),
        ("remember", json!({"statement": "x", "evidence": [format!("tool_result:belief/{bobs}")]})),
        ("recall", json!({"scope": "user:bob"})),
        ("why", json!({"belief_id": bobs})),
        ("report", json!({"belief_id": bobs, "reason": "x"})),
        ("retract", json!({"belief_id": bobs, "reason": "x"})),
        ("task_run", json!({"spec": spec})),
        ("add", json!({"text": "x", "scope": "user:bob"})),
        ("search", json!({"query": "x", "scope": "user:bob"})),
        ("list", json!({"scope": "user:bob"})),
        ("get", json!({"id": bobs, "scope": "user:bob"})),
        ("history", json!({"id": bobs, "scope": "user:bob"})),
        ("update", json!({"id": shared, "text": "x"})),
        ("delete", json!({"id": shared})),
    ];
    let events = sandbox.events();
    for (tool, arguments) in forbidden {
        assert_eq!(server.refuses(&ana, &format!("/v1/{tool}"), arguments), "403 scope", "{tool}");
    }
    for tool in ["get", "history", "update", "delete"] {
        assert_eq!(
            server.refuses(&ana, &format!("/v1/{tool}"), json!({"id": bobs})),
            "404 unknown-id"
        );
    }
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "why", "arguments": {"id": bobs}}});
    let over_mcp = server.ok(&ana, "/mcp", call);
    assert!(
        text(&over_mcp["result"]["content"][0]["text"]).contains(r#""code":"scope""#),
        "{over_mcp}"
    );
    assert_eq!(sandbox.events(), events);
}

#[test]
fn the_openapi_document_has_every_mcp_tool_and_needs_no_token() {
    let sandbox = Sandbox::with_ledger();
    let (server, token) = (Server::start(&sandbox, &[]), new_token(&sandbox, &["bot"]));
    let document: Value = serde_json::from_str(&server.get("/openapi.json")).unwrap();
    let listed =
        server.ok(&token, "/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 10);
    for tool in tools {
        let operation = &document["paths"][format!("/v1/{}", text(&tool["name"]))]["post"];
        assert_eq!(
            operation["requestBody"]["content"]["application/json"]["schema"],
            tool["inputSchema"]
        );
    }
    assert_eq!(server.get("/healthz"), r#"{"ok":true}"#);
}
