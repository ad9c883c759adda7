//! Bad input gets its cause, a next step and the right exit code, and changes nothing.

use crate::common::{Sandbox, text};

#[test]
fn each_kind_of_bad_input_is_named_and_changes_nothing() {
    let sandbox = Sandbox::with_ledger();
    let (belief, other) = (sandbox.remember("first"), sandbox.remember("second"));
    let (rsa, huge) = (sandbox.ssh_key("rsa", &["-t", "rsa", "-b", "2048"]), "x".repeat(70_000));
    sandbox.write("empty", "");
    sandbox.write("notes.md", "one line\n");
    sandbox.write("typo.toml", "quorom = 2");
    sandbox.write("age.toml", "[context_policies.default]\nmax_age = '30'");
    sandbox.write("ungranted.toml", "[context_policies.wide]\nmax_sensitivity = 'secret'");
    sandbox.write("twice.toml", "[context_policies.default]\n[context_policies.Default]");
    sandbox.write("instant.toml", "stale_after = '500ms'");
    let before = sandbox.ok(&["status"]);
    let remember = |rest: &[&'static str]| [&["remember", "third", "--evidence"], rest].concat();
    for (code, arguments) in [
        ("unknown-id", vec!["show", "ffffffffffff"]),
        ("unknown-id", vec!["promote", &belief, "nonsense", "--reason", "r"]),
        ("unknown-id", vec!["quarantine", "no/such.md", "--reason", "r"]),
        ("ambiguous-id", vec!["show", &other[..4]]),
        ("unknown-key", vec!["key", "revoke", "nobody", "--reason", "r"]),
        ("bad-position", vec!["key", "revoke", "agent", "--since", "99", "--reason", "r"]),
        ("bad-position", vec!["signature", "99", "out"]),
        ("bad-key", vec!["promote", &belief, "--reason", "r", "--key", &rsa]),
        ("bad-key", vec!["key", "add", &format!("{rsa}.pub"), "--name", "x", "--role", "probe"]),
        ("bad-key", vec!["key", "add", "empty", "--name", "x", "--role", "probe"]),
        ("unreadable-file", vec!["verify", "missing"]),
        ("unreadable-file", vec!["verify", "."]),
        ("unreadable-file", vec!["policy", "set", "missing"]),
        ("empty-file", vec!["verify", "empty"]),
        ("empty-file", vec!["restore", "empty"]),
        ("bad-checkpoint", vec!["verify", "--checkpoint", "empty"]),
        ("bad-policy", vec!["policy", "set", "empty"]),
        ("bad-policy", vec!["policy", "set", "typo.toml"]),
        ("bad-policy", vec!["policy", "set", "ungranted.toml"]),
        ("bad-policy", vec!["policy", "set", "twice.toml"]),
        ("bad-policy", vec!["policy", "set", "instant.toml"]),
        ("bad-path", vec!["export", ".credence"]),
        ("bad-path", vec!["export", "-"]),
        ("bad-duration", vec!["policy", "set", "age.toml"]),
        ("bad-duration", remember(&["tool_result:x", "--expires", "01/02/2027"])),
        ("too-large", vec!["remember", &huge, "--evidence", "tool_result:x"]),
        ("too-large", vec!["report", &belief, "--reason", &huge]),
        ("bad-claim", vec!["remember", " ", "--evidence", "tool_result:x"]),
        ("bad-claim", remember(&["tool_result:x", "--confidence", "NaN"])),
        ("bad-evidence", remember(&["hearsay:x"])),
        ("bad-evidence", remember(&["tool_result:notes.md#L1-L2"])),
        ("bad-evidence", remember(&["tool_result:../home/rsa#L1"])),
        ("no-reason", vec!["promote", &belief, "--reason", ""]),
        ("same-belief", vec!["supersede", &belief, "--by", &belief, "--reason", "r"]),
        ("unknown-policy", vec!["recall", "--policy", "nope"]),
        ("ledger-exists", vec!["init"]),
        ("usage", vec!["transition", &belief, "truth", "clean", "--reason", "r"]),
        ("usage", remember(&["tool_result:x", "--scope", "project"])),
        ("usage", vec!["status", "--ledger-id", ""]),
    ] {
        assert_eq!(sandbox.error(2, &arguments), code, "{:.200}", format!("{arguments:?}"));
    }
    assert_eq!(sandbox.ok(&["status"]), before);
}

#[test]
fn with_no_ledger_here_the_message_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    for command in ["status", "recall", "log", "verify", "checkpoint"] {
        let run = sandbox.run(&[command]);
        assert!(
            run.code == 2 && run.stdout.is_empty() && run.stderr.contains("credence init"),
            "{run:?}"
        );
    }
    sandbox
        .write(".credence/config.toml", format!("\u{feff}ledger_id = '{}'\r\n", "AB".repeat(32)));
    assert_eq!(sandbox.error(2, &["status"]), "no-store");
    sandbox.write(".credence/config.toml", "ledger_id = '../../elsewhere'");
    assert_eq!(sandbox.error(2, &["status"]), "bad-config");
}

#[test]
fn ledger_text_reaches_no_terminal_with_live_controls() {
    let sandbox = Sandbox::with_ledger();
    let hostile = "a\x1b]0;title\x07\u{9b}2J\rb\nforged line";
    let belief = text(
        &sandbox.ok(&["remember", hostile, "--evidence", &format!("tool_result:{hostile}")])["belief_id"],
    );
    sandbox.ok(&["promote", &belief, "--reason", hostile]);
    sandbox.run(&["clear", &belief, "--reason", hostile]);
    for arguments in [
        &["recall"][..],
        &["log"],
        &["show", &belief],
        &["show", hostile],
        &[hostile],
        &["--json", "log"],
    ] {
        let run = sandbox.run(arguments);
        assert!(
            !(run.stdout.clone() + &run.stderr).chars().any(|c| c.is_control() && c != '\n'),
            "{arguments:?}"
        );
        assert!(!run.stdout.contains("\nforged line"), "{arguments:?}");
        assert!((run.stdout + &run.stderr).contains("forged line"), "{arguments:?}");
    }
    assert_eq!(sandbox.ok(&["recall"])["accepted"][0]["statement"], hostile);
}

#[test]
fn a_branch_from_before_the_ledger_is_not_told_to_start_another() {
    let sandbox = Sandbox::with_ledger();
    let id = text(&sandbox.ok(&["status"])["ledger_id"]);
    std::fs::remove_file(sandbox.root().join(".credence/config.toml")).unwrap();
    let hint = text(&sandbox.exits(2, &["status"])["error"]["hint"]);
    assert!(hint.contains(&id) && !hint.contains("credence init"), "{hint}");
}
