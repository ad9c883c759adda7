//! `import`, for every format.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;
mod formats;
mod ledger;
mod lodestar;
mod owners;
mod progress;
mod service;
mod untidy;

use common::{Sandbox, repository, text};
use serde_json::Value;

/// Each fixture, its format, and the beliefs that it holds.
const FIXTURES: [(&str, &str, u64); 10] = [
    ("mem0.json", "mem0", 3),
    ("mem0-history.json", "mem0", 1),
    ("mem0.md", "mem0", 2),
    ("letta.af", "letta", 1),
    ("letta-memfs", "letta", 1),
    ("zep.json", "zep", 2),
    ("mcp-memory.jsonl", "mcp-memory", 4),
    ("claude-memory", "claude-memory", 3),
    ("lodestar.ndjson", "lodestar", 1),
    ("beliefs.jsonl", "jsonl", 3),
];

fn fixture(name: &str) -> String {
    repository("fixtures/import").join(name).display().to_string()
}

fn preview(path: &str, format: &str) -> Value {
    Sandbox::outside_git().ok(&["import", path, "--format", format, "--dry-run"])
}

fn preview_of(content: impl AsRef<[u8]>, format: &str) -> Value {
    let sandbox = Sandbox::outside_git();
    sandbox.write("export", content);
    sandbox.ok(&["import", "export", "--format", format, "--dry-run"])
}

/// One field of each item of a list, as a JSON list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// One field of each record of a preview.
fn read(preview: &Value, field: &str) -> Value {
    column(&preview["dry_run"]["records"], field)
}

/// Each problem as `LINE: REASON`.
fn problems(summary: &Value) -> Vec<String> {
    let problems = summary["problems"].as_array().unwrap().iter();
    problems.map(|problem| format!("{}: {}", problem["line"], text(&problem["reason"]))).collect()
}

/// Every belief that is not quarantined, as a reviewer is shown it.
fn beliefs(sandbox: &Sandbox) -> Value {
    sandbox.ok(&["recall", "--reviewer", "--policy", "review"])["accepted"].take()
}
