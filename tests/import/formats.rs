use serde_json::json;

use crate::{common::Sandbox, fixture, preview, preview_of, problems, read};

#[test]
fn mem0_keeps_users_apart_and_leaves_out_what_has_expired() {
    let found = preview(&fixture("mem0.json"), "mem0");
    assert_eq!(read(&found, "scope"), json!(["user:ana", "user:björn", "global"]));
    assert_eq!(read(&found, "confidence"), json!([0.9, 0.8, 0.8]));
    assert_eq!(read(&found, "expires"), json!([null, null, "2099-07-01T00:00:00.000Z"]));
    assert_eq!(problems(&found), ["5: it expired at 2020-02-01T00:00:00.000Z"]);
}

#[test]
fn mem0_says_when_a_listing_is_incomplete() {
    let page = |next| json!({"count": 2, "next": next, "results": [{"id": "1", "memory": "a"}]});
    let warnings = |export: String| preview_of(export, "mem0")["warnings"].to_string();
    assert!(warnings(page(Some("?page=2")).to_string()).contains("more pages"));
    assert_eq!(warnings(format!("{}{}", page(Some("?page=2")), page(None))), "[]");
    assert!(
        warnings(json!({"results": vec![json!({"memory": "a"}); 20]}).to_string()).contains("20")
    );
}

#[test]
fn mem0_history_gives_the_last_text_of_what_was_not_deleted() {
    let found = preview(&fixture("mem0-history.json"), "mem0");
    assert_eq!(read(&found, "statement"), json!(["CI runs on Node 22"]));
    assert_eq!(problems(&found), ["4: it was deleted in mem0"]);
}

#[test]
fn mem0_markdown_tells_a_rule_in_the_text_from_the_next_block() {
    let found = preview(&fixture("mem0.md"), "mem0");
    let statements = [
        "Migrations are written by hand.\n\n---\n\nThey are never generated.",
        "type: checks run before the tests",
    ];
    assert_eq!(read(&found, "statement"), json!(statements));
    assert_eq!(read(&found, "confidence"), json!([0.7, 0.8]));
}

#[test]
fn mem0_graph_relations_become_predicates() {
    let export = json!({"results": [], "relations": [{"source": "ana", "relationship": "owns", "target": "api"}]});
    assert_eq!(
        read(&preview_of(export.to_string(), "mem0"), "predicate"),
        json!([["ana", "owns", "api"]])
    );
}

#[test]
fn letta_gives_a_belief_for_each_block_or_file() {
    let found = preview(&fixture("letta.af"), "letta");
    assert_eq!(read(&found, "statement"), json!(["human: Works in Lisbon.\nReviews on Tuesdays."]));
    assert_eq!(problems(&found), ["6: the block is empty", "7: the block is a template"]);
    let found = preview(&fixture("letta-memfs"), "letta");
    assert_eq!(read(&found, "statement"), json!(["The build needs protoc 27."]));
}

#[test]
fn zep_honours_both_end_dates_and_names_the_nodes_it_has() {
    let found = preview(&fixture("zep.json"), "zep");
    assert_eq!(read(&found, "predicate"), json!([["Platform team", "OWNS", "Gateway"], null]));
    assert_eq!(read(&found, "expires"), json!([null, "2099-01-01T00:00:00.000Z"]));
    assert_eq!(
        problems(&found),
        ["3: it expired at 2021-05-01T00:00:00.000Z", "4: the graph has retired it (`expired_at`)"]
    );
}

#[test]
fn mcp_memory_reads_joined_objects_with_no_final_newline() {
    let statements = [
        "Gateway (service): Listens on port 8443",
        "Gateway (service): 設定はYAMLで書く",
        "Billing (service)",
        "Billing depends_on Gateway",
    ];
    assert_eq!(
        read(&preview(&fixture("mcp-memory.jsonl"), "mcp-memory"), "statement"),
        json!(statements)
    );
}

#[test]
fn claude_memory_takes_notes_and_not_the_pointers_to_them() {
    let statements = [
        "## Never\n\n- Push to main",
        "The latency dashboard is named api-overview.",
        "Integration tests use a real database.\n\n**Why:** a mock once hid a broken migration. See [[dashboards]].",
    ];
    assert_eq!(
        read(&preview(&fixture("claude-memory"), "claude-memory"), "statement"),
        json!(statements)
    );
    let index_alone = preview(&fixture("claude-memory/MEMORY.md"), "claude-memory");
    assert!(index_alone["warnings"].to_string().contains("import its folder"));
}

#[cfg(unix)]
#[test]
fn a_link_in_a_folder_of_notes_is_listed_and_not_read() {
    let sandbox = Sandbox::outside_git();
    sandbox.write("notes/a.md", "A note");
    std::os::unix::fs::symlink(
        sandbox.write("private", "A secret"),
        sandbox.root().join("notes/b.md"),
    )
    .unwrap();
    let found = sandbox.ok(&["import", "notes", "--format", "claude-memory", "--dry-run"]);
    assert_eq!((read(&found, "statement"), &found["invalid"]), (json!(["A note"]), &json!(1)));
}

#[test]
fn jsonl_takes_the_options_of_remember() {
    let found = preview(&fixture("beliefs.jsonl"), "jsonl");
    assert_eq!(read(&found, "predicate"), json!([["api", "port", "8443"], null, null]));
    assert_eq!(read(&found, "scope"), json!(["global", "user:ana", "global"]));
    assert_eq!(read(&found, "confidence"), json!([0.8, 0.75, 0.8]));
    assert_eq!(read(&found, "sensitivity"), json!(["internal", "internal", "confidential"]));
    assert_eq!(read(&found, "expires"), json!([null, null, "2099-12-31T00:00:00.000Z"]));
}

#[test]
fn the_scope_option_replaces_and_the_sensitivity_option_never_lowers() {
    let options = ["--dry-run", "--scope", "repo:shop", "--sensitivity", "public"];
    let file = fixture("beliefs.jsonl");
    let found = Sandbox::outside_git()
        .ok(&[&["import", &file, "--format", "jsonl"], &options[..]].concat());
    assert_eq!(read(&found, "scope"), json!(["repo:shop", "repo:shop", "repo:shop"]));
    assert_eq!(read(&found, "sensitivity"), json!(["public", "public", "confidential"]));
}
