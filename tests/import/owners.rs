//! What another tool kept for one owner does not become everybody's.

use serde_json::{Value, json};

use crate::{common::Sandbox, fixture, preview, preview_of, problems, read};

fn scopes(export: Value, format: &str) -> Value {
    read(&preview_of(export.to_string(), format), "scope")
}

#[test]
fn every_field_that_names_an_owner_gives_a_scope() {
    for (format, mut record, field, scope) in [
        ("mem0", json!({"memory": "a"}), "agent_id", "user:agent/x"),
        ("mem0", json!({"memory": "a"}), "userId", "user:x"),
        ("mem0", json!({"memory": "a"}), "app_id", "project:x"),
        ("mem0", json!({"memory": "a", "agent_id": "y"}), "session_id", "session:x"),
        ("zep", json!({"fact": "a"}), "user_uuid", "user:x"),
        ("zep", json!({"fact": "a"}), "graphUuid", "project:x"),
        ("zep", json!({"fact": "a"}), "group_id", "project:x"),
        ("letta", json!({"label": "human", "value": "a"}), "agent_id", "user:agent/x"),
    ] {
        record[field] = "x".into();
        assert_eq!(scopes(json!([record]), format), json!([scope]), "{field}");
    }
    assert_eq!(
        scopes(json!([{"memory": "a", "metadata": {"user_id": "x"}}]), "mem0"),
        json!(["user:x"])
    );
}

#[test]
fn a_page_passes_its_owner_to_its_own_records() {
    let pages = json!([
        {"user_id": "ana", "items": [{"fact": "a"}, {"fact": "b", "user_id": "bo"}]},
        {"items": [{"fact": "c", "group_id": "_"}], "next_page_token": "p2"},
    ]);
    let found = preview_of(pages.to_string(), "zep");
    assert_eq!(read(&found, "scope"), json!(["user:ana", "user:bo", "global"]));
    let warnings = found["warnings"].to_string();
    assert!(warnings.contains("next_page_token") && warnings.contains("are global"), "{warnings}");
}

#[test]
fn what_mem0_keeps_for_all_users_together_is_not_global() {
    let history = fixture("mem0-history.json");
    let found = preview(&history, "mem0");
    assert_eq!(read(&found, "scope"), json!(["user:unknown"]));
    assert!(found["warnings"].to_string().contains("--scope"));
    let arguments = ["import", &history, "--format", "mem0", "--dry-run", "--scope", "user:ana"];
    let told = Sandbox::outside_git().ok(&arguments);
    assert_eq!((read(&told, "scope"), &told["warnings"]), (json!(["user:ana"]), &json!([])));

    let of_relation = |users: &[&str]| {
        let memories: Value =
            users.iter().map(|user| json!({"memory": "a", "user_id": user})).collect();
        let relation = json!({"source": "ana", "relationship": "owns", "target": "api"});
        scopes(json!({"results": memories, "relations": [relation]}), "mem0")[users.len()].take()
    };
    assert_eq!([of_relation(&["ana"]), of_relation(&["ana", "bo"])], ["user:ana", "user:unknown"]);
}

#[test]
fn a_fact_counts_only_while_its_tool_would_serve_it() {
    // A run that crosses midnight may find that day over.
    let today = || chrono::Utc::now().date_naive().to_string();
    let day = today();
    let found = preview_of(json!([{"memory": "a", "expirationDate": day}]).to_string(), "mem0");
    assert!(found["dry_run"]["readable"] == 1 || today() != day, "{found}");
    let edges =
        json!([{"fact": "a", "expiredAt": "2020-01-01"}, {"fact": "b", "valid_at": "2099-01-01"}]);
    assert_eq!(problems(&preview_of(edges.to_string(), "zep")).len(), 2);
}

#[test]
fn an_expiry_is_read_in_any_clear_spelling_and_an_unclear_one_is_named() {
    let lines = ["31 Dec 2097", "31.12.2097", "December 31, 2097", "01/02/2097"]
        .map(|date| json!({"statement": date, "expires": date}).to_string());
    let found = preview_of(lines.join("\n"), "jsonl");
    assert_eq!(read(&found, "expires"), json!(vec!["2097-12-31T00:00:00.000Z"; 3]));
    assert!(problems(&found)[0].contains("the day or the month first"), "{found}");
}
