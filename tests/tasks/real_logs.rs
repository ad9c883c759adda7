//! Logs as programs really write them.

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, column},
    support::*,
};

fn read(log: impl AsRef<[u8]>, question: &str, keywords: &[&str], window: Option<&str>) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("a.log", log);
    let mut spec = spec("a.log", keywords);
    spec["questions"] = json!([question]);
    let window = window.map(|window| json!({"type": "time_window", "value": window}));
    spec["must_cover"].as_array_mut().unwrap().extend(window);
    let result = run(&sandbox, &spec);
    if !claims(&result).is_empty() {
        verify(&sandbox, &result, "ok");
    }
    result
}

fn quotes(result: &Value) -> Vec<String> {
    claims(result).iter().flat_map(|claim| column(&claim["evidence"], "quote")).collect()
}

#[test]
fn a_rare_value_is_counted_and_cited() {
    let log =
        ["    0 Error(s)\n"; 3].concat() + "    2 Error(s)\n" + &["    0 Error(s)\n"; 3].concat();
    let result = read(log, "Were there errors?", &[], None);
    assert_eq!(
        statements(&result),
        ["a.log has 7 lines like `# Error(s)`; 1 with `2`, 6 with `0`"]
    );
    assert_eq!(quotes(&result), ["0 Error(s)", "2 Error(s)"]);
}

#[test]
fn a_rare_status_shows_among_changing_times_and_sizes() {
    let line = |n: usize| {
        let (status, size) = (if n == 77 { 500 } else { 200 }, 1000 + n);
        format!("Jan 2{} 10:00:{:02} web: \"GET / HTTP/1.1\" {status} {size}\n", n / 99, n % 60)
    };
    let log: String = (0..100).map(line).collect();
    let result = read(&log, "What happened?", &[], None);
    assert!(statements(&result)[0].ends_with("; 1 with `500`, 99 with `200`"), "{result}");
    assert!(quotes(&result)[1].ends_with("500 1077"));
    let asked = read(&log, "Which requests gave 500?", &[], None);
    assert!(quotes(&asked)[0].ends_with("500 1077"), "{asked}");
}

#[test]
fn a_value_that_is_asked_for_is_cited_however_many_others_there_are() {
    let log: String = (0..99).map(|code| format!("job ended with exit {code}\n")).collect();
    let result = read(log, "Did a job end with exit 87?", &[], None);
    assert_eq!(quotes(&result).last().unwrap(), "job ended with exit 87");
}

#[test]
fn json_lines_are_dated_by_their_own_time_field() {
    let line =
        |millis: u64| json!({"msg": "timeout; retry at 2026-01-20T00:00:00Z", "time": millis});
    let log =
        [1_768_800_000_000, 1_768_921_445_123, 1_769_100_000_000].map(|it| line(it).to_string());
    let result = read(log.join("\n"), "What happened?", &["timeout"], Some("2026-01-20"));
    assert_eq!(result["coverage"]["inputs_scanned"][0]["counts"]["matched"], 1);
    assert!(quotes(&result)[0].contains("1768921445123"));
}

#[test]
fn a_date_that_is_half_understood_is_a_gap() {
    for (log, window) in [
        ("01/02/2026 10:00:00 started\n01/20/2026 10:00:00 started\n", "2026-01-01 ~ 2026-01-31"),
        ("2026-01-20 10:00:00 IST started\n", "2026-01-20T04:00Z ~ 2026-01-20T05:00Z"),
    ] {
        has_gap(&read(log, "What happened?", &[], Some(window)), &["1 matching line", "undated"]);
    }
}

#[test]
fn nuls_left_by_rotation_or_a_crash_do_not_hide_a_log() {
    let log = format!("{}a timeout\n{}\nlast timeout\n", "\0".repeat(300_000), "\0".repeat(512));
    assert_eq!(
        quotes(&read(log, "What happened?", &["timeout"], None)),
        ["a timeout", "last timeout"]
    );
    has_gap(
        &read(b"\0\0\0\x18ftyp\0\0 timeout", "What happened?", &["timeout"], None),
        &["not text"],
    );
}
