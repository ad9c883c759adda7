use std::fs;

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, text},
    mcp_client::Client,
};

fn spec(path: &str) -> Value {
    json!({
        "version": "TaskSpec.v1", "task_id": "outage", "objective": "Find the timeouts",
        "inputs": [{"type": "file", "path": path}], "questions": ["Which timeout occurred?"],
        "constraints": {}, "output_schema": "SubResult.v1", "risk_level": "low",
    })
}

#[test]
fn a_task_is_run_verified_and_ingested_unverified() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("app.log", "started\ndatabase timeout after 30s\nstopped\n");
    let mut client = Client::connect(&sandbox, &[]);
    let result = client.call("task_run", json!({"spec": spec("app.log")}));
    assert!(result.to_string().contains("database timeout"));
    assert_eq!(client.call("task_verify", json!({"result": result, "all": true}))["status"], "ok");
    let ingested = client.call("task_ingest", json!({"result": result}));
    let id = text(&ingested["adopted"][0]["belief_id"]);
    assert_eq!(sandbox.axes(&id), "unverified restricted clean fresh");

    let outside = sandbox.home().join("private.log");
    fs::write(&outside, "timeout CANARY\n").unwrap();
    let call = json!({"name": "task_run", "arguments": {"spec": spec(outside.to_str().unwrap())}});
    let reply = client.request("tools/call", call);
    assert!(reply["result"].is_object() && !reply.to_string().contains("CANARY"), "{reply}");
}

#[test]
fn only_the_operator_s_workers_run_and_they_run_with_the_ledger_free() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("app.log", "timeout\n");
    let (root, seen) = (sandbox.root(), sandbox.home().join("status.json"));
    let script = r#""$0" -C "$1" status --json > "$2"; echo '{"claims": []}'"#;
    let command = json!(["sh", "-c", script, env!("CARGO_BIN_EXE_credence"), root, seen]);
    let recipe = format!("[workers.mine]\ncommand = {command}\ntimeout_seconds = 20\n");
    let inside = sandbox.write("workers.toml", &recipe);
    let refused = sandbox.error(1, &["mcp", "--workers", inside.to_str().unwrap()]);
    assert_eq!(refused, "workers-in-project");

    let file = sandbox.home().join("workers.toml");
    fs::write(&file, recipe).unwrap();
    let mut client = Client::connect(&sandbox, &["--workers", file.to_str().unwrap()]);
    assert!(client.request("tools/list", json!({})).to_string().contains(r#"["builtin","mine"]"#));
    let with = |worker| json!({"spec": spec("app.log"), "worker": worker});
    assert_eq!(client.fail("task_run", with("sh"))["code"], "unknown-worker");
    client.call("task_run", with("mine"));
    assert!(fs::read_to_string(seen).unwrap().contains("ledger_id"));
}
