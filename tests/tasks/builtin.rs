//! `task new`, the built-in worker, and the limits on a result.

use serde_json::json;

use crate::{
    common::{Sandbox, text},
    support::*,
};

#[test]
fn a_new_task_counts_repeats_exactly_inside_its_time_window() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/app.log", log());
    let spec = sandbox.ok(&[
        "-C",
        "logs",
        "task",
        "new",
        "--question",
        "Which timeouts occur?",
        "--input",
        "app.log",
        "--must-cover",
        "DEADLINE",
        "--must-cover",
        "time_window:2026-01-20 ~ 2026-01-22",
        "--must-cover",
        "keyword:timeout",
    ]);
    let result = run(&sandbox, &spec);
    assert_eq!(
        statements(&result),
        [
            "logs/app.log has 24 lines like `# ERROR upstream Timeout after #`, 2026-01-20 00:00 to 2026-01-22 21:00",
            "logs/app.log has 6 lines like `# WARN query #: context deadline exceeded`, 2026-01-20 08:00 to 2026-01-22 16:00",
        ]
    );
    assert_eq!(
        claims(&result)[0]["evidence"][0],
        lines("logs/app.log", 25, 25, log().lines().nth(24).unwrap())
    );
    let counts = json!({"lines": 120, "matched": 30, "keywords": {"DEADLINE": 6, "timeout": 24}});
    assert_eq!(
        (&result["status"], &result["coverage"]["inputs_scanned"][0]["counts"]),
        (&json!("ok"), &counts)
    );
    verify(&sandbox, &result, "ok");
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let log = format!("Échec: DÉLAI dépassé\n{}", log());
    let crlf = log.replace('\n', "\r\n");
    let twice_zipped = [gzip(&log[..21]), gzip(&log[21..])].concat();
    let results =
        [log.clone().into(), format!("\u{feff}{crlf}").into(), utf16(&crlf), twice_zipped].map(
            |bytes: Vec<u8>| {
                sandbox.write("app.log", bytes);
                let result = run(&sandbox, &spec("app.log", &["délai", "timeout"]));
                verify(&sandbox, &result, "ok");
                result
            },
        );
    assert!(statements(&results[0]).contains(&"app.log has `Échec: DÉLAI dépassé`".into()));
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn with_no_keyword_the_commonest_messages_come_first() {
    let sandbox = Sandbox::new();
    sandbox.write("app.log", log());
    let found = statements(&run(&sandbox, &spec("app.log", &[])));
    assert_eq!(
        found.iter().map(|claim| claim.split(' ').nth(2).unwrap()).collect::<Vec<_>>(),
        ["70", "40", "10"]
    );
}

#[test]
fn a_count_stays_exact_when_there_are_too_many_different_lines_to_keep() {
    let sandbox = Sandbox::new();
    // The repeated line is rare at first, so it is dropped with the other rare ones.
    let line = |number: usize| match number {
        45_000 | 70_000.. => "fail again\n".into(),
        _ => format!("fail {}\n", word(number)),
    };
    sandbox.write("app.log", (0..70_500).map(line).collect::<String>());
    let result = run(&sandbox, &spec("app.log", &["fail"]));
    assert_eq!(statements(&result)[0], "app.log has 501 lines like `fail again`");
    assert_eq!(claims(&result)[0]["evidence"][0]["locator"]["start"], 45_001);
    has_gap(&result, &["rare ones were dropped"]);
    verify(&sandbox, &result, "ok");
}

#[test]
fn every_limit_holds_and_the_result_says_what_it_cut() {
    let sandbox = Sandbox::new();
    for file in 0..30 {
        sandbox.write(
            &format!("logs/{file}.log"),
            format!("timeout {0}\ntimeout {0}\ntimeout once\n", word(file)),
        );
    }
    let mut spec = spec("logs", &["timeout"]);
    spec["map_reduce"] = json!({"strategy": "by_file"});
    spec["questions"] = json!(["Which timeouts? ".repeat(50)]);
    spec["constraints"]["evidence_per_claim_min"] = 2.into();
    spec["constraints"]["max_claims"] = 35.into();
    let shown = [200, 1200, 8000].map(|budget| {
        spec["constraints"]["max_output_tokens"] = budget.into();
        let result = run(&sandbox, &spec);
        let shown = claims(&result).len();
        has_gap(&result, &["5 claims under evidence_per_claim_min", "25 claims over max_claims"]);
        if shown < 30 {
            has_gap(&result, &[&format!("{} claims over max_output_tokens", 30 - shown)]);
        }
        assert!(
            claims(&result).iter().all(|claim| claim["evidence"].as_array().unwrap().len() == 2)
        );
        shown
    });
    assert!(shown[0] < shown[1] && shown[1] < 30 && shown[2] == 30, "{shown:?}");
    let unabridged =
        std::fs::read_to_string(sandbox.root().join(".claude/context-firewall/coverage/t.json"))
            .unwrap();
    assert_eq!(unabridged.matches("all 3 lines").count(), 30);
}

#[test]
fn no_more_of_a_long_line_comes_out_than_the_quote_limit() {
    let sandbox = Sandbox::new();
    let filler =
        |from: usize, to: usize| (from..to).map(|number| word(number) + "é ").collect::<String>();
    let input = format!(
        "{}needle {}needle {}\n{}needle {}",
        filler(0, 900),
        filler(900, 1800),
        filler(1800, 2000),
        filler(2000, 2030),
        filler(2030, 2060)
    );
    sandbox.write("dump.json", &input);
    let mut spec = spec("dump.json", &["needle"]);
    spec["constraints"]["quote_max_chars"] = 40.into();
    let result = run(&sandbox, &spec);
    assert_eq!(
        claims(&result)
            .iter()
            .filter(|claim| text(&claim["evidence"][0]["quote"]).contains("needle"))
            .count(),
        3
    );
    let (printed, input) = (result.to_string(), Vec::from_iter(input.chars()));
    assert!(input.windows(41).all(|run| !printed.contains(&String::from_iter(run))));
    verify(&sandbox, &result, "ok");
}

#[test]
fn what_must_be_covered_and_was_not_is_a_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/app.log", log());
    let mut spec = spec("logs", &[]);
    let unmet = [
        ("keyword", "segfault"),
        ("time_window", "2026-01-22 ~ 2026-01-27"),
        ("time_window", "last week"),
        ("path_glob", "**/*.gz"),
        ("module", "billing"),
    ];
    let met = [("keyword", "timeout"), ("path_glob", "logs/*.log"), ("module", "logs::app")];
    spec["must_cover"] = unmet
        .iter()
        .chain(&met)
        .map(|(kind, value)| json!({"type": kind, "value": value}))
        .collect();
    let result = run(&sandbox, &spec);
    unmet.iter().for_each(|(_, value)| has_gap(&result, &["must_cover", value]));
    assert_eq!(result["coverage"]["known_gaps"].as_array().unwrap().len(), unmet.len());
}

#[test]
fn settings_set_the_defaults_and_the_folder_and_can_turn_tasks_off() {
    let sandbox = Sandbox::new();
    sandbox.write("app.log", log());
    let set = |fields: &str| {
        sandbox.write(
            ".claude/context-firewall.local.md",
            format!("\u{feff}---\r\n{fields}\r\n---\r\n"),
        )
    };
    set("constraints: {max_claims: 2}\r\npersist: {dir: kept}");
    let spec =
        sandbox.ok(&["task", "new", "-q", "What happened?", "-i", "app.log", "--id", "../a"]);
    assert_eq!(claims(&run(&sandbox, &spec)).len(), 2);
    let kept = sandbox.root().join("kept/results");
    assert!(kept.join(".gitignore").is_file());
    assert_eq!(kept.read_dir().unwrap().count(), 3);
    set("enabled: false");
    has_gap(&run(&sandbox, &spec), &["`enabled` is false"]);
    set("persist: {dir: ../elsewhere}");
    assert_eq!(
        sandbox.error(2, &["task", "run", &aside(&sandbox, "spec.json", &spec)]),
        "invalid-settings"
    );
    assert!(!sandbox.root().join("../elsewhere").exists());
}

#[test]
fn a_bad_document_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    for (field, value, named) in [
        ("version", json!("TaskSpec.v2"), "TaskSpec.v1"),
        ("questions", json!([]), "one question"),
        ("task_id", json!("\u{e0041}".repeat(128)), "task_id"),
        ("constraints", json!({"max_output_tokens": 5}), "max_output_tokens"),
        ("inputs", json!([{"type": "file", "pth": "a"}]), "pth"),
    ] {
        let mut spec = spec("a", &[]);
        spec[field] = value;
        let error =
            &sandbox.exits(2, &["task", "run", &aside(&sandbox, "spec.json", spec)])["error"];
        assert!(text(&error["message"]).contains(named), "{error}");
    }
    assert_eq!(
        sandbox.error(2, &["task", "verify", &aside(&sandbox, "result.json", "{")]),
        "invalid-result"
    );
    assert_eq!(
        sandbox.error(2, &["task", "new", "-q", "Why?", "-i", "a", "--max-claims", "0"]),
        "invalid-spec"
    );
}
