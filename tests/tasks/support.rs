//! Specs, results and inputs to test with.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::common::{Sandbox, column, text};
pub use crate::common::{hash, utf16};

/// A spec that asks one question of one path.
pub fn spec(path: &str, keywords: &[&str]) -> Value {
    json!({
        "version": "TaskSpec.v1", "task_id": "t", "objective": "Find out", "questions": ["What happened?"],
        "inputs": [{"type": "file", "path": path}],
        "must_cover": keywords.iter().map(|word| json!({"type": "keyword", "value": word})).collect::<Value>(),
        "constraints": {"max_output_tokens": 4000, "max_claims": 25, "evidence_per_claim_min": 1, "quote_max_chars": 240},
        "output_schema": "SubResult.v1", "risk_level": "high",
    })
}

/// Writes a document beside the project, where no task reads it, and returns its path.
pub fn aside(sandbox: &Sandbox, name: &str, content: impl ToString) -> String {
    let path = sandbox.home().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content.to_string()).unwrap();
    path.display().to_string()
}

/// Runs a task, requires exit code `code` and a result within the token budget, and returns the result.
#[track_caller]
pub fn run_with(sandbox: &Sandbox, spec: &Value, code: i32, flags: &[&str]) -> Value {
    let run = sandbox.run(&[&["task", "run", &aside(sandbox, "spec.json", spec)], flags].concat());
    assert_eq!(run.code, code, "{run:?}");
    let tokens = bpe_openai::o200k_base().count(run.stdout.as_str()) as u64;
    assert!(
        tokens <= spec["constraints"]["max_output_tokens"].as_u64().unwrap(),
        "{tokens}: {}",
        run.stdout
    );
    serde_json::from_str(&run.stdout).unwrap()
}

#[track_caller]
pub fn run(sandbox: &Sandbox, spec: &Value) -> Value {
    run_with(sandbox, spec, 0, &[])
}

/// Checks every claim, and requires the report's status, with the exit code that goes with it.
#[track_caller]
pub fn verify(sandbox: &Sandbox, result: &Value, status: &str) -> Value {
    let arguments = ["task", "verify", "--all", &aside(sandbox, "result.json", result)];
    let report = sandbox.exits(i32::from(status == "failed"), &arguments);
    assert_eq!(report["status"], status, "{report:#}");
    report
}

/// A result with a claim for each piece of evidence, numbered from 0.
pub fn citing(evidence: impl IntoIterator<Item = Value>) -> Value {
    let claim = |(id, evidence): (usize, Value)| json!({"claim_id": id.to_string(), "claim": format!("Claim {id}"), "confidence": 0.9, "evidence": [evidence]});
    json!({
        "version": "SubResult.v1", "task_id": "t", "status": "ok", "coverage": {"inputs_scanned": []},
        "answers": [{"question": "q", "summary": "", "claims": evidence.into_iter().enumerate().map(claim).collect::<Value>()}],
    })
}

pub fn lines(path: &str, start: usize, end: usize, quote: &str) -> Value {
    json!({"source": path, "locator": {"type": "line_range", "path": path, "start": start, "end": end}, "quote": quote})
}

pub fn claims(result: &Value) -> Vec<&Value> {
    result["answers"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|answer| answer["claims"].as_array().unwrap())
        .collect()
}

pub fn statements(result: &Value) -> Vec<String> {
    claims(result).iter().map(|claim| text(&claim["claim"])).collect()
}

/// The numbers of the claims that failed.
pub fn failed(report: &Value) -> Vec<usize> {
    column(&report["failures"], "claim_id").iter().map(|id| id.parse().unwrap()).collect()
}

/// Requires a known gap that holds all of `parts`.
#[track_caller]
pub fn has_gap(result: &Value, parts: &[&str]) {
    let gaps = result["coverage"]["known_gaps"].as_array().unwrap();
    assert!(
        gaps.iter().any(|gap| parts.iter().all(|part| text(gap).contains(part))),
        "{parts:?} in {gaps:#?}"
    );
    assert_ne!(result["status"], "ok");
}

/// A line an hour for five days from 19 January 2026. Every third is a timeout, and every eighth
/// of the others a missed deadline.
pub fn log() -> String {
    let line = |hour: usize| {
        let message = match hour {
            _ if hour.is_multiple_of(3) => format!("ERROR upstream Timeout after {}ms", 100 + hour),
            _ if hour.is_multiple_of(8) => format!("WARN query q{hour}: context deadline exceeded"),
            _ => format!("INFO served request {hour}"),
        };
        format!("2026-01-{}T{:02}:00:00Z {message}\n", 19 + hour / 24, hour % 24)
    };
    (0..120).map(line).collect()
}

/// A word of letters alone for each number, which clustering does not mask.
pub fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Commits a small program on `main`, and a change to it on the branch that is left checked out.
pub fn commit_a_feature(sandbox: &Sandbox) {
    sandbox.write(
        "src/main.rs",
        "mod routing;\n\nfn main() {\n    routing::handlers::route(\"/\");\n}\n",
    );
    sandbox.write(
        "src/routing/handlers.rs",
        "pub fn route(path: &str) {\n    println!(\"{path}\");\n}\n",
    );
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "--quiet", "--message", "Start"]);
    sandbox.git(&["switch", "--quiet", "--create", "feature"]);
    sandbox.write("src/settings.py", "def load_config():\n    return {'feature': True}\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "--quiet", "--message", "Add settings"]);
}

/// A claim on `a.txt`, as an outside worker makes it.
pub fn claim(statement: &str, line: usize, quote: &str) -> Value {
    json!({"question": 1, "claim": statement, "confidence": 0.9, "evidence": [{"source": "a.txt", "start": line, "end": line, "quote": quote}]})
}
