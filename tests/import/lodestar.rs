use std::fs;

use serde_json::{Value, json};

use crate::{
    beliefs, column,
    common::{Sandbox, shared},
    fixture, preview, preview_of, problems, read,
};

fn import_shared(sandbox: &Sandbox, name: &str) -> Value {
    let log = shared(&format!("cases/lodestar/{name}"));
    sandbox.ok(&["import", log.to_str().unwrap(), "--format", "lodestar"])
}

#[test]
fn what_lodestar_withdrew_or_made_up_stays_out() {
    let found = preview(&fixture("lodestar.ndjson"), "lodestar");
    assert_eq!(read(&found, "predicate"), json!([["workers", "equals", "4"]]));
    assert_eq!(read(&found, "scope"), json!(["project:shop"]));
    assert_eq!(
        problems(&found),
        ["4: belief b-2 is quarantined in Lodestar", "6: belief b-3 was made up for a probe"]
    );
}

#[test]
fn an_edited_payload_is_caught_by_its_hash() {
    let log = fs::read_to_string(fixture("lodestar.ndjson")).unwrap();
    let found = preview_of(log.replace("4 workers", "9 workers"), "lodestar");
    assert_eq!(read(&found, "statement"), json!([]));
    assert_eq!(problems(&found)[0], "2: the payload does not match its `payload_hash`");
    assert!(found["warnings"].to_string().contains("may have withdrawn"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_greenfield_log_gives_its_five_beliefs() {
    let sandbox = Sandbox::with_ledger();
    let summary = import_shared(&sandbox, "lodestar-greenfield.ndjson");
    assert_eq!((&summary["imported"], &summary["skipped"]), (&json!(5), &json!(0)));
    let beliefs = beliefs(&sandbox);
    assert_eq!(column(&beliefs, "truth"), json!(vec!["unverified"; 5]));
    assert!(
        column(&beliefs, "statement")
            .as_array()
            .unwrap()
            .contains(&json!("Current branch is 'main'"))
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_telenotes_log_names_the_three_beliefs_that_cannot_be_rebuilt() {
    let summary = import_shared(&Sandbox::with_ledger(), "lodestar-telenotes.ndjson");
    assert_eq!((&summary["imported"], &summary["skipped"]), (&json!(0), &json!(3)));
    assert_eq!(problems(&summary).iter().filter(|it| it.contains("cannot be rebuilt")).count(), 3);
}
