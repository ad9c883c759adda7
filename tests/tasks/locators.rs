//! Each locator, the project's boundary, and sampling.

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, text},
    support::*,
};

/// Requires that exactly the rows marked false fail.
#[track_caller]
fn check(sandbox: &Sandbox, rows: &[(Value, bool)]) {
    let report =
        verify(sandbox, &citing(rows.iter().map(|(evidence, _)| evidence.clone())), "failed");
    let wrong: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].1).collect();
    assert_eq!(
        (failed(&report), &report["passed"]),
        (wrong.clone(), &json!(rows.len() - wrong.len())),
        "{report:#}"
    );
}

fn with(mut evidence: Value, field: &str, value: impl Into<Value>) -> Value {
    evidence[field] = value.into();
    evidence
}

fn hashed(mut evidence: Value, bytes: &str) -> Value {
    evidence.as_object_mut().unwrap().remove("quote");
    with(evidence, "quote_hash", hash(bytes))
}

#[test]
fn line_and_byte_ranges() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "one\r\ntwo é\r\nthree");
    sandbox.write("b.txt", "one\n");
    let bytes = |start: u64, end: u64, quote: &str| json!({"source": "a.txt", "locator": {"type": "byte_range", "path": "a.txt", "start": start, "end": end}, "quote": quote});
    check(
        &sandbox,
        &[
            (lines("a.txt", 2, 3, "é\nthree"), true),
            (lines("./a.txt", 1, 2, "one\r\ntwo"), true),
            (with(lines("a.txt", 1, 1, "one"), "source", "the notes"), true),
            (with(lines("a.txt", 2, 2, "two"), "quote_hash", hash("two")), true),
            (with(lines("a.txt", 2, 2, "two"), "quote_hash", hash("two é")), true),
            (hashed(lines("a.txt", 1, 2, ""), "one\r\ntwo é\r\n"), true),
            (bytes(5, 11, "two é"), true),
            (hashed(bytes(5, 8, ""), "two"), true),
            (with(lines("a.txt", 2, 2, "two"), "quote_hash", hash("one")), false),
            (with(lines("a.txt", 2, 2, "two"), "quote_hash", "sha256:"), false),
            (with(lines("a.txt", 1, 1, "one"), "source", "b.txt"), false),
            (lines("a.txt", 1, 1, " "), false),
            (lines("a.txt", 1, 1, "One"), false),
            (lines("a.txt", 0, 1, "one"), false),
            (lines("a.txt", 2, 1, "two"), false),
            (lines("a.txt", 3, 4, "three"), false),
            (lines("a.txt", 1, usize::MAX, "one"), false),
            (lines("gone.txt", 1, 1, "one"), false),
            (lines(".", 1, 1, "one"), false),
            (bytes(6, 11, "two"), false),
            (bytes(13, u64::MAX, "three"), false),
            (bytes(u64::MAX - 1, u64::MAX, "three"), false),
        ],
    );
}

#[test]
fn symbols_in_five_languages() {
    let sandbox = Sandbox::new();
    let files = [
        (
            "a.rs",
            "struct A;\r\nimpl A {\r\n    fn run() { é(1) }\r\n}\r\nfn run() { é(2) }\r\n",
            "A::run",
        ),
        ("a.py", "class A:\n    def run(self):\n        é(1)\n\ndef run():\n    é(2)\n", "A.run"),
        ("a.ts", "class A {\n  run(): void { é(1) }\n}\nconst run = () => é(2);\n", "A.run"),
        ("a.js", "class A {\n  run() { é(1) }\n}\nfunction run() { é(2) }\n", "A.run"),
        ("a.go", "package a\nfunc (a *A) run() { é(1) }\nfunc run() { é(2) }\n", "A.run"),
    ];
    let cite = |path: &str, symbol: &str, kind: &str, quote: &str| json!({"source": path, "locator": {"type": "symbol_range", "path": path, "symbol": symbol, "kind": kind}, "quote": quote});
    let rows = files.map(|(path, code, method)| {
        sandbox.write(path, code);
        [
            (cite(path, method, "method", "é(1)"), true),
            (cite(path, "run", "function", "é(2)"), true),
            (cite(path, method, "method", "é(2)"), false),
            (cite(path, method, "class", "é(1)"), false),
            (cite(path, "walk", "function", "é(1)"), false),
        ]
    });
    check(&sandbox, &rows.concat());
    sandbox.write("a.c", "void run() {}\n");
    let report = verify(&sandbox, &citing([cite("a.c", "run", "function", "run")]), "partial");
    assert_eq!([&report["checked"], &report["passed"], &report["failed"]], [1, 0, 0]);
}

#[test]
fn json_paths() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "\u{feff}{\r\n \"port\": 8080, \"name\": \"caf\\u00e9 bar\",\r\n \"hosts\": [{\"id\": 1, \"up\": true}, {\"id\": 2}]}");
    sandbox.write("a.jsonl", "{\"level\": \"info\"}\n{\"level\": \"error\"}\n");
    let cite = |file: &str, path: &str, quote: &str| json!({"source": file, "locator": {"type": "json_path", "source": file, "path": path}, "quote": quote});
    check(
        &sandbox,
        &[
            (cite("a.json", "$.port", "8080"), true),
            (cite("a.json", "port", "\"port\": 8080,"), true),
            (cite("a.json", "$.name", "café bar"), true),
            (cite("a.json", "$.name", "\"caf\\u00e9 bar\""), true),
            (cite("a.json", "$.hosts[?@.up]", "{\"id\": 1, \"up"), true),
            (cite("a.json", "$.hosts[*].id", "2"), true),
            (hashed(cite("a.json", "$.hosts[1]", ""), "{\"id\":2}"), true),
            (cite("a.json", "$..id", "\"id\": 2"), true),
            (cite("a.json", "$['name', 'match(', 'port']", "8080"), true),
            (cite("a.json", "$.hosts[?@.id < $.port && (@.up)].id", "1"), true),
            (cite("a.jsonl", "$[1].level", "error"), true),
            (cite("a.json", "$.port", "port"), false),
            (cite("a.json", "$.port", "\"port\": 9090"), false),
            (cite("a.json", "$.port", "80 80"), false),
            (cite("a.json", "$.hosts[0].id", "2"), false),
            (cite("a.json", "$.absent", "8080"), false),
            (hashed(cite("a.json", "$.hosts[0]", ""), "{\"id\":2}"), false),
        ],
    );
}

#[test]
fn stack_signatures() {
    let sandbox = Sandbox::new();
    let trace =
        "java.io.IOException: reset\n\tat Pool.take(Pool.java:9)\n\tat Api.serve(Api.java:4)\n";
    let log = format!(
        "2026-01-20 10:00:00 ERROR lost\n{trace}2026-01-20 10:00:01 ERROR late\nTimeoutException\n\tat Cache.get(Cache.java:2)\n"
    );
    sandbox.write("app.log", log);
    sandbox.write("undated.log", "noise\n".repeat(398) + trace + &"noise\n".repeat(500));
    let cite = |file: &str, signature: &str, quote: &str| json!({"source": file, "locator": {"type": "stack_signature", "signature": signature}, "quote": quote});
    check(
        &sandbox,
        &[
            (cite("app.log", "IOException > Pool.take > Api.serve", "ERROR lost"), true),
            (cite("app.log", "Cache.get\nTimeoutException", "Cache.java:2"), true),
            (hashed(cite("app.log", "IOException > Api.serve", ""), trace), true),
            (cite("undated.log", "IOException > Api.serve", "reset"), true),
            (cite("app.log", "IOException > Cache.get", "reset"), false),
            (cite("app.log", "Pool.take > IOException > Api.serve", "reset"), false),
            (cite("app.log", "TimeoutException", "reset"), false),
            (cite("app.log", "", "reset"), false),
        ],
    );
}

#[test]
#[cfg(unix)]
fn a_locator_outside_the_project_is_refused_unless_the_spec_named_it() {
    let sandbox = Sandbox::new();
    let (named, other) =
        (aside(&sandbox, "named.log", "timeout\n"), aside(&sandbox, "other.log", "timeout\n"));
    sandbox.write("logs/own.log", "fine\n");
    std::os::unix::fs::symlink(&other, sandbox.root().join("logs/link.log")).unwrap();
    let paths =
        [&named, &other, "../home/other.log", "../home/absent.log", "logs/link.log", ".git/HEAD"];
    let result = citing(paths.map(|path| lines(path, 1, 1, "e")));
    let report = verify(&sandbox, &result, "failed");
    assert_eq!(failed(&report), [0, 1, 2, 3, 4, 5]);
    assert!(
        report["failures"]
            .as_array()
            .unwrap()
            .iter()
            .all(|failure| text(&failure["reason"]).starts_with("refused unread"))
    );

    let mut spec = spec("logs", &["timeout"]);
    spec["inputs"].as_array_mut().unwrap().push(json!({"type": "file", "path": named}));
    let own = run(&sandbox, &spec);
    has_gap(&own, &["logs/link.log: not read"]);
    assert_eq!(verify(&sandbox, &own, "ok")["passed"], 1);
    assert_eq!(failed(&verify(&sandbox, &result, "failed")), [1, 2, 3, 4, 5]);
}

#[test]
fn a_kept_spec_that_this_user_never_ran_opens_nothing_outside_the_project() {
    let sandbox = Sandbox::new();
    let outside = aside(&sandbox, "app.log", "timeout\n");
    let spec = spec(&outside, &["timeout"]);
    sandbox.write(".claude/context-firewall/task-specs/t.json", spec.to_string());
    let result = citing([lines(&outside, 1, 1, "timeout")]);
    let report = verify(&sandbox, &result, "failed");
    assert!(text(&report["failures"][0]["reason"]).starts_with("refused unread"));
    let (result, spec) =
        (aside(&sandbox, "result.json", result), aside(&sandbox, "spec.json", spec));
    assert_eq!(sandbox.ok(&["task", "verify", &result, "--spec", &spec])["status"], "ok");
}

#[test]
fn a_locator_that_cannot_be_followed_does_not_hide_a_false_file_or_quote() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "void run() {}\n");
    let symbol = json!({"type": "symbol_range", "path": "a.c", "symbol": "run"});
    let query = json!({"type": "json_path", "source": "absent.json", "path": "$[["});
    let evidence = [(&symbol, "invented"), (&query, "run"), (&symbol, "run")]
        .map(|(locator, quote)| json!({"source": "notes", "locator": locator, "quote": quote}));
    let report = verify(&sandbox, &citing(evidence), "failed");
    assert_eq!((failed(&report), &report["passed"]), (vec![0, 1], &json!(0)));
}

#[test]
fn the_sample_follows_the_risk_and_its_recorded_seed_repeats_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "one\n");
    let result =
        aside(&sandbox, "result.json", citing((0..200).map(|_| lines("a.txt", 1, 1, "invented"))));
    let sample = |flags: &[&str]| sandbox.exits(1, &[&["task", "verify", &result], flags].concat());
    assert_eq!(
        ["low", "medium", "high"].map(|risk| failed(&sample(&["--risk", risk])).len()),
        [10, 30, 60]
    );
    let first = sample(&[]);
    assert_ne!(failed(&first), failed(&sample(&[])));
    let advice = text(&first["recommendation"]);
    let seed = advice.split_once("seed ").unwrap().1.split_once('.').unwrap().0;
    assert_eq!((sample(&["--seed", seed]), &first["checked"]), (first.clone(), &json!(30)));
    assert_eq!(
        sample(&["--spec", &aside(&sandbox, "spec.json", spec("a.txt", &[]))])["checked"],
        60
    );
    sandbox.write(".claude/context-firewall.local.md", "---\nsample_rate:\n  low: 0.5\n---\n");
    assert_eq!(sample(&["--risk", "low"])["checked"], 100);
}

#[test]
fn one_true_citation_does_not_carry_a_false_one() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "one\n");
    let (right, wrong) = (lines("a.txt", 1, 1, "one"), lines("a.txt", 1, 1, "two"));
    let mut result = citing([right.clone(), right.clone(), right.clone()]);
    result["answers"][0]["claims"][1]["evidence"] = json!([right, wrong]);
    result["answers"][0]["claims"][2]["evidence"] = json!([]);
    assert_eq!(failed(&verify(&sandbox, &result, "failed")), [1, 2]);
    verify(&sandbox, &citing([]), "partial");
}
