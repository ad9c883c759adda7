use serde_json::json;

use crate::{
    column,
    common::{Sandbox, text},
    mcp_client::Client,
};

const PATH: &str = ".claude/skills/release/SKILL.md";
const SKILL: &str =
    "---\nname: release\ndescription: Cut a release\n---\n# Steps\nTag first.\n# Notes\nNone.\n";

#[test]
fn a_load_leaves_a_receipt_and_follows_the_file_and_the_ledger() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(PATH, SKILL);
    let mut client = Client::connect(&sandbox, &["--session", "s1"]);
    let query = json!({"query": "cutting releases"});
    let found = client.call("context_find", query.clone());
    assert_eq!((&found["results"], &found["withheld"]), (&json!([]), &json!(1)));

    sandbox.ok(&["baseline", "approve", "--confirm-reviewed"]);
    let loaded = client.call("context_load", json!({"id": PATH, "section": "Steps"}));
    assert_eq!(loaded["text"], "# Steps\nTag first.\n");
    let receipts = sandbox.ok(&["log", "--kind", "receipt"]);
    let file = json!({"path": PATH, "digest": loaded["digest"]});
    let receipt = json!({"session": "s1", "beliefs": [], "files": [file]});
    assert_eq!(receipts["events"][0]["details"], receipt);
    let found = client.call("context_find", query);
    assert_eq!(column(&found["results"], "id"), [text(&loaded["id"])]);

    let load = json!({"id": loaded["id"]});
    sandbox.write(PATH, SKILL.replace("Tag first", "CANARY"));
    assert!(!client.fail("context_load", load.clone()).to_string().contains("CANARY"));
    sandbox.write(PATH, SKILL);
    assert_eq!(client.call("context_load", load.clone())["text"], SKILL);
    sandbox.ok(&["quarantine", PATH, "--reason", "odd"]);
    assert_eq!(client.fail("context_load", load)["code"], "quarantined");
}
