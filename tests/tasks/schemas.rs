//! Our documents against the contract's schemas, and against those that we publish.

use std::{fs, path::Path, process::Command};

use serde_json::Value;

use crate::{
    common::{Sandbox, repository, shared},
    support::*,
};

#[test]
fn the_published_schemas_are_the_generated_ones() {
    let sandbox = Sandbox::outside_git();
    for document in ["task-spec", "sub-result", "verify-report", "settings", "worker-reply"] {
        let path = format!("docs/schemas/{document}.v1.schema.json");
        let published: Value =
            serde_json::from_slice(&fs::read(repository(&path)).unwrap()).unwrap();
        assert!(
            sandbox.ok(&["task", "schema", document]) == published,
            "run: credence task schema {document} > {path}"
        );
    }
}

#[test]
#[ignore = "needs ../shared and python3-jsonschema"]
fn both_example_specs_run_and_every_document_is_valid() {
    let sandbox = Sandbox::new();
    commit_a_feature(&sandbox);
    for name in ["app", "db", "proxy"] {
        sandbox.write(&format!("logs/{name}.log"), log());
    }
    let valid = |document: &str, instance: &Value| {
        let (name, instance) =
            (format!("{document}.v1.schema.json"), aside(&sandbox, "instance.json", instance));
        [shared("cases/evidence-schemas"), repository("docs/schemas")]
            .map(|folder| validates(&sandbox, &folder.join(&name), &instance))
    };
    for (example, locator) in [("logs-timeout", "line_range"), ("repo-entrypoints", "symbol_range")]
    {
        let spec =
            fs::read(shared(&format!("cases/evidence-schemas/{example}-task.json"))).unwrap();
        let spec = serde_json::from_slice(&spec).unwrap();
        let mut result = run(&sandbox, &spec);
        assert!(claims(&result).len() >= 4, "{result:#}");
        assert!(
            claims(&result).iter().any(|claim| claim["evidence"][0]["locator"]["type"] == locator)
        );
        assert_eq!([valid("task-spec", &spec), valid("sub-result", &result)], [[true; 2]; 2]);
        assert_eq!(valid("verify-report", &verify(&sandbox, &result, "ok")), [true; 2]);
        result["answers"][0]["claims"][0]["evidence"][0].as_object_mut().unwrap().remove("quote");
        assert_eq!(valid("sub-result", &result), [false; 2]);
        assert_eq!(valid("verify-report", &verify(&sandbox, &result, "failed")), [true; 2]);
    }
    let mut spec = sandbox.ok(&[
        "task",
        "new",
        "-q",
        "Why?",
        "-i",
        "logs",
        "a.pdf",
        "b.png",
        "--git-diff",
        "main",
        "--tool",
        "search",
        "--must-cover",
        "note:x",
    ]);
    assert_eq!(
        [valid("task-spec", &spec), valid("sub-result", &run(&sandbox, &spec))],
        [[true; 2]; 2]
    );
    spec["constraints"]["max_output_tokens"] = 200.into();
    assert_eq!(valid("sub-result", &run(&sandbox, &spec)), [true; 2]);
}

fn validates(sandbox: &Sandbox, schema: &Path, instance: &str) -> bool {
    // Debian's validator resolves `#/$defs` wrongly under a relative `$id`, which constrains nothing.
    let mut schema: Value = serde_json::from_slice(&fs::read(schema).unwrap()).unwrap();
    schema.as_object_mut().unwrap().remove("$id");
    let schema = aside(sandbox, "schema.json", schema);
    let mut command = Command::new("/usr/bin/python3");
    let output = command
        .args(["-m", "jsonschema", "--error-format", "INVALID", "--instance", instance])
        .arg(schema)
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() || complaint.contains("INVALID"), "{complaint}");
    output.status.success()
}
