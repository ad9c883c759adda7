//! A command as the worker, and merging what it says.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, repository, text},
    support::*,
};

/// Sets up the worker `script`, which keeps each request in `requests` and then runs `body`.
fn worker(sandbox: &Sandbox, body: &str, options: &str) {
    let script = aside(
        sandbox,
        "worker.sh",
        format!("request=$(cat)\nprintf '%s\\n' \"$request\" >> \"$HOME/requests\"\n{body}\n"),
    );
    aside(sandbox, "requests", "");
    aside(
        sandbox,
        ".config/credence/workers.toml",
        format!("[workers.script]\ncommand = ['sh', '{script}']\n{options}"),
    );
}

fn replying(sandbox: &Sandbox, claims: Value) {
    worker(
        sandbox,
        &format!("cat '{}'", aside(sandbox, "reply.json", json!({"claims": claims}))),
        "",
    );
}

fn requests(sandbox: &Sandbox) -> Vec<Value> {
    let kept = std::fs::read_to_string(sandbox.home().join("requests")).unwrap();
    kept.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

const SCRIPT: [&str; 2] = ["--worker", "script"];

#[test]
fn shards_keep_true_line_numbers_and_coverage_is_what_was_answered() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.txt",
        (1..=100)
            .map(|number| format!("entry {number:03} timeout...........\r\n"))
            .collect::<String>(),
    );
    let body = r#"case "$request" in *'entry 015'*) exit 3;; esac; echo '{"claims": []}'"#;
    worker(&sandbox, body, "shard_bytes = 300\nmax_shards = 4\njobs = 1");
    let result = run_with(&sandbox, &spec("a.txt", &["timeout"]), 0, &SCRIPT);
    for (number, line) in requests(&sandbox)
        .iter()
        .flat_map(|request| request["sources"][0]["lines"].as_object().unwrap())
    {
        assert_eq!(text(line), format!("entry {number:0>3} timeout..........."));
    }
    assert_eq!(requests(&sandbox).len(), 5);
    has_gap(&result, &["a.txt lines 11-20: not read, after a retry", "exit status: 3"]);
    has_gap(&result, &["a.txt: not read after line 40", "max_shards"]);
    let scanned = &result["coverage"]["inputs_scanned"][0];
    assert_eq!(
        (&scanned["scope"], &scanned["counts"]["keywords"]["timeout"]),
        (&json!("part: 30 lines"), &json!(30))
    );
}

#[test]
fn shards_run_side_by_side_and_small_files_share_one() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", "one\n");
    sandbox.write("docs/b.txt", "two\n");
    let mut spec = spec("docs", &[]);
    replying(&sandbox, json!([]));
    run_with(&sandbox, &spec, 0, &SCRIPT);
    assert_eq!(requests(&sandbox)[0]["sources"].as_array().unwrap().len(), 2);
    // Neither answers until both have started.
    worker(
        &sandbox,
        r#"until [ $(wc -l < "$HOME/requests") -ge 2 ]; do sleep 0.1; done; echo '{"claims": []}'"#,
        "timeout_seconds = 20",
    );
    spec["map_reduce"] = json!({"strategy": "by_file"});
    let result = run_with(&sandbox, &spec, 0, &SCRIPT);
    assert_eq!(
        (requests(&sandbox).len(), result["coverage"]["inputs_scanned"].as_array().unwrap().len()),
        (2, 2)
    );
}

#[test]
fn a_bad_reply_is_retried_once_with_the_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "port = 80\n");
    let reply = json!({"claims": [claim("The port is 80", 1, "port = 80")]});
    worker(
        &sandbox,
        &format!(
            "case \"$request\" in *'\"previous_error\"'*) ;; *) echo '```json';; esac; echo '{reply}'"
        ),
        "",
    );
    let result = run_with(&sandbox, &spec("a.txt", &[]), 0, &SCRIPT);
    assert_eq!(
        (statements(&result), &result["status"]),
        (vec!["The port is 80".into()], &json!("ok"))
    );
    assert!(text(&requests(&sandbox)[1]["previous_error"]).contains("not the JSON asked for"));
}

#[test]
fn a_worker_that_hangs_floods_or_echoes_leaves_a_gap_and_none_of_the_input() {
    let sandbox = Sandbox::new();
    let input = (0..60).map(word).collect::<Vec<_>>().join(" ");
    sandbox.write("a.txt", &input);
    let mut spec = spec("a.txt", &[]);
    spec["constraints"]["quote_max_chars"] = 40.into();
    for (body, options, cause) in [
        ("sleep 60".into(), "timeout_seconds = 1", "took more than 1 s"),
        ("head -c 2000000 /dev/zero".into(), "", "wrote more than"),
        (format!("echo '{input}' >&2; exit 1"), "", "exit status: 1"),
        (format!("echo '{{\"claims\": \"{input}\"}}'"), "", "not the JSON asked for"),
    ] {
        worker(&sandbox, &body, options);
        let result = run_with(&sandbox, &spec, 1, &SCRIPT);
        has_gap(&result, &["a.txt lines 1-1", cause]);
        assert_eq!(
            (&result["status"], &result["coverage"]["inputs_scanned"]),
            (&json!("tool_error"), &json!([]))
        );
        assert!(!result.to_string().contains(&input[..41]));
    }
}

#[test]
fn only_claims_with_true_citations_and_no_smuggled_input_are_kept() {
    let sandbox = Sandbox::new();
    let long = (0..60).map(word).collect::<Vec<_>>().join(" ");
    sandbox.write("a.txt", format!("port = 80\n{long}\n"));
    let (mut bare, mut elsewhere) = (claim("Bare", 1, ""), claim("Elsewhere", 1, "port"));
    bare["evidence"] = json!([]);
    elsewhere["evidence"][0]["source"] = "../b.txt".into();
    let faulty = [
        bare,
        elsewhere,
        claim("Invented", 1, "port = 81"),
        claim("Shifted", 2, "port"),
        claim(&long, 2, "g"),
    ];
    replying(&sandbox, [claim("Long", 2, &long)].into_iter().chain(faulty).collect());
    let mut spec = spec("a.txt", &[]);
    spec["constraints"]["quote_max_chars"] = 40.into();
    let result = run_with(&sandbox, &spec, 0, &SCRIPT);
    assert_eq!(
        (statements(&result), text(&claims(&result)[0]["evidence"][0]["quote"])),
        (vec!["Long".into()], long[..40].into())
    );
    has_gap(&result, &["5 faulty claims dropped after a retry"]);
    verify(&sandbox, &result, "ok");
}

#[test]
fn duplicates_merge_conflicts_are_marked_and_the_critic_looks_again() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "timeout = 30\nwaits 30 s\n");
    let said = [
        ("The timeout is 30 s.", 1, "timeout"),
        ("The timeout is 60 s", 1, "timeout"),
        ("the timeout is 30s", 2, "waits"),
    ];
    let reply =
        json!({"claims": said.map(|(statement, line, quote)| claim(statement, line, quote))});
    let verdicts = r#"{"verdicts": ["supported", "unclear"]}"#;
    worker(
        &sandbox,
        &format!(
            "case \"$request\" in *'\"review\"'*) echo '{verdicts}';; *) echo '{reply}';; esac"
        ),
        "",
    );
    let mut spec = spec("a.txt", &[]);
    let notes = |spec: &Value, flags: &[&str]| {
        let result = run_with(&sandbox, spec, 0, &[&SCRIPT, flags].concat());
        assert_eq!(claims(&result)[0]["evidence"].as_array().unwrap().len(), 2);
        claims(&result)
            .iter()
            .map(|claim| format!("{} {}", claim["confidence"], text(&claim["notes"])))
            .collect::<Vec<_>>()
    };
    let reviewed =
        ["0.9 Conflicts with c2. Critic: supported.", "0.9 Conflicts with c1. Critic: unclear."];
    assert_eq!(notes(&spec, &[]), reviewed);
    assert_eq!(requests(&sandbox)[1]["review"][1]["cited"], json!(["timeout = 30"]));
    assert_eq!(
        notes(&spec, &["--critic-worker", "builtin"])[1],
        "0.2 Conflicts with c1. Critic: unsupported: 60 is not in the cited text."
    );
    spec["critic"] = json!({"trigger": "on_low_confidence"});
    assert_eq!(notes(&spec, &[]), ["0.9 Conflicts with c2.", "0.9 Conflicts with c1."]);
    assert_eq!(notes(&spec, &["--critic"]), reviewed);
    spec["critic"]["confidence_threshold"] = 0.95.into();
    assert_eq!(notes(&spec, &[]), reviewed);
}

#[test]
fn a_command_gets_no_shell_and_may_wrap_its_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "port = 80\n");
    let spec = spec("a.txt", &[]);
    let echo = format!("echo '{}'", json!({"claims": [claim("$HOME; `id`", 1, "port")]}));
    assert_eq!(statements(&run_with(&sandbox, &spec, 0, &["--command", &echo])), ["$HOME; `id`"]);
    run_with(&sandbox, &spec, 1, &["--command", "true > written"]);
    assert!(!sandbox.root().join("written").exists());

    let wrapped = json!({"response": json!({"claims": [claim("Wrapped", 1, "port")]}).to_string()});
    worker(
        &sandbox,
        &format!("test ! -e a.txt && cat '{}'", aside(&sandbox, "reply.json", wrapped)),
        "answer = '/response'",
    );
    assert_eq!(statements(&run_with(&sandbox, &spec, 0, &SCRIPT)), ["Wrapped"]);
    assert_eq!(
        sandbox
            .error(2, &["task", "run", &aside(&sandbox, "spec.json", spec), "--worker", "other"]),
        "unknown-worker"
    );
}

#[test]
#[ignore = "needs jq"]
fn the_jq_recipe_works() {
    let sandbox = Sandbox::new();
    sandbox.write("app.log", log());
    let command = format!("jq -f '{}'", repository("fixtures/tasks/first-match.jq").display());
    let result = run_with(
        &sandbox,
        &spec("app.log", &["deadline"]),
        0,
        &["--command", &command, "--shard-bytes", "2000"],
    );
    assert_eq!(statements(&result), ["app.log mentions deadline"]);
    assert_eq!(claims(&result)[0]["evidence"].as_array().unwrap().len(), 3);
    verify(&sandbox, &result, "ok");
}
