//! Files as people and other programs really save them.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    FIXTURES,
    common::{Sandbox, utf16},
    fixture, preview_of, problems, read,
};

#[test]
fn byte_order_marks_crlf_utf16_and_blank_lines_change_nothing() {
    for (name, format, _) in FIXTURES {
        if Path::new(&fixture(name)).is_dir() {
            continue;
        }
        let clean = fs::read_to_string(fixture(name)).unwrap();
        let windows = format!("\r\n{}\r\n\r\n", clean.replace('\n', "\r\n"));
        let expected = preview_of(&clean, format)["dry_run"].take();
        assert_eq!(preview_of(format!("\u{feff}{windows}"), format)["dry_run"], expected, "{name}");
        assert_eq!(preview_of(utf16(&windows), format)["dry_run"], expected, "{name}");
    }
}

#[test]
fn a_lone_carriage_return_ends_a_line_of_markdown() {
    let found = preview_of("---\rid: 1\r---\rOne\rTwo\r", "mem0");
    assert_eq!(read(&found, "statement"), json!(["One\nTwo"]));
}

#[test]
fn another_tools_times_are_utc_wherever_they_are_imported() {
    let sandbox = Sandbox::outside_git();
    let times = ["2099-01-02", "2099-01-02T00:00:00.000000", "2099-01-02T09:00+09:00"];
    sandbox
        .write("in", json!(times.map(|time| json!({"fact": "a", "invalid_at": time}))).to_string());
    let mut import = sandbox.command(&["--json", "import", "in", "--format", "zep", "--dry-run"]);
    let found = serde_json::from_slice(&import.env("TZ", "EST5").output().unwrap().stdout).unwrap();
    assert_eq!(read(&found, "expires"), json!(vec!["2099-01-02T00:00:00.000Z"; 3]));
}

#[test]
fn names_match_in_any_case_and_null_or_blank_is_absent() {
    let record = r#"{"Statement": " a ", "SENSITIVITY": "Secret", "confidence": "0.5", "scope": null, "expires": ""}"#;
    let expected = json!([{"statement": "a", "predicate": null, "scope": "global", "sensitivity": "secret", "confidence": 0.5, "expires": null}]);
    assert_eq!(preview_of(record, "jsonl")["dry_run"]["records"], expected);
}

#[test]
fn a_listing_may_be_wrapped_bare_paged_or_one_record_a_line() {
    for export in [
        r#"{"source": "zep", "facts": [{"fact": "a"}, {"fact": "b"}]}"#,
        r#"[{"fact": "a"}] [{"fact": "b"}]"#,
        r#"[{"edges": [{"fact": "a"}]}, {"edges": [{"fact": "b"}]}]"#,
        "{\"fact\": \"a\"}\n{\"fact\": \"b\"}\n",
    ] {
        assert_eq!(read(&preview_of(export, "zep"), "statement"), json!(["a", "b"]), "{export}");
    }
}

#[test]
fn a_bad_record_in_a_listing_is_named_by_its_line() {
    let export = "[\n{\"fact\": \"a\"},\n7,\n{\"fact\": \"b\", \"invalid_at\": \"03/04/2020\"}\n]";
    let expected = [
        "3: expected a JSON object",
        "4: `invalid_at`: \"03/04/2020\" could have the day or the month first; write it like 2027-01-31",
    ];
    assert_eq!(problems(&preview_of(export, "zep")), expected);
}

#[test]
fn the_wrong_format_or_a_cut_file_is_an_error_and_writes_nothing() {
    let sandbox = Sandbox::with_ledger();
    let events = sandbox.events();
    sandbox.write("cut.json", r#"{"results": [{"memory": "a"}, {"mem"#);
    for (file, format) in [
        ("cut.json".to_owned(), "mem0"),
        (fixture("mem0.json"), "zep"),
        (fixture("zep.json"), "letta"),
        (fixture("beliefs.jsonl"), "lodestar"),
        (fixture("mcp-memory.jsonl"), "jsonl"),
        (fixture("mem0.json"), "claude-memory"),
    ] {
        assert_eq!(
            sandbox.error(2, &["import", &file, "--format", format]),
            "bad-import",
            "{file}"
        );
    }
    assert_eq!(sandbox.error(2, &["import", "absent", "--format", "jsonl"]), "unreadable-file");
    assert_eq!(sandbox.events(), events);
}
