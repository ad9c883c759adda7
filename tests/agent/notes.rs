//! Notes as agents really write them, from wherever they work.

use serde_json::json;

use crate::common::{Sandbox, column, text};

#[test]
fn a_file_is_cited_as_compilers_and_editors_spell_it() {
    let sandbox = Sandbox::with_ledger();
    let file = sandbox.write("src/a.py", "one\ntwo\nthree\n").display().to_string();
    for (number, (typed, source)) in [
        ("src/a.py:2".to_owned(), "src/a.py#L2-L2"),
        ("./src/a.py:2-3".to_owned(), "src/a.py#L2-L3"),
        ("src/a.py:3:1".to_owned(), "src/a.py#L3-L3"),
        (file.clone(), "src/a.py"),
        (format!("{file}:1"), "src/a.py#L1-L1"),
        (format!("file://{file}#L2"), "src/a.py#L2-L2"),
        ("localhost:8080".to_owned(), "localhost:8080"),
    ]
    .iter()
    .enumerate()
    {
        let evidence = format!("direct_observation:{typed}");
        sandbox.belief(&format!("Note {number}"), &["--evidence", &evidence]);
        assert_eq!(sandbox.ok(&["recall"])["accepted"][0]["sources"], json!([source]), "{typed}");
    }
    let past_the_end = ["remember", "More", "--evidence", "direct_observation:src/a.py:9"];
    assert_eq!(sandbox.error(2, &past_the_end), "bad-evidence");
}

#[test]
fn letter_case_makes_another_belief_only_where_a_computer_minds_it() {
    let sandbox = Sandbox::with_ledger();
    let lower = sandbox.remember("Delete branches with `git branch -d`");
    assert_eq!(sandbox.remember("delete BRANCHES with `git branch -d`."), lower);
    assert_ne!(sandbox.remember("Delete branches with `git branch -D`"), lower);
    sandbox.ok(&["quarantine", &lower, "--reason", "planted"]);
    assert_eq!(sandbox.remember("DELETE BRANCHES WITH `GIT BRANCH -D`"), lower);

    let lines = ["Sort with -r", "Sort with -R", "sort with -r"];
    let file =
        sandbox.write("in.jsonl", lines.map(|it| json!({"statement": it}).to_string()).join("\n"));
    assert_eq!(sandbox.ok(&["import", file.to_str().unwrap(), "--format", "jsonl"])["existing"], 1);
}

#[test]
fn a_credential_is_flagged_and_neither_served_nor_synced_until_a_person_accepts_it() {
    let sandbox = Sandbox::with_ledger();
    let (remote, token) =
        (sandbox.outside("remote.git"), ["ghp_", &"q7Zt2LmX9".repeat(4)].concat());
    sandbox.git(&["init", "--quiet", "--bare", &remote]);
    sandbox.ok(&["remote", "set", &remote, "--up-to", "internal"]);
    let is_published = || {
        sandbox.ok(&["sync"]);
        sandbox.git(&["-C", &remote, "log", "--all", "--patch"]).contains(&token)
    };
    let written =
        sandbox.ok(&["remember", &format!("Push with {token}"), "--evidence", "tool_result:x"]);
    assert_eq!(written["signals"], json!(["credential-github-token"]));
    assert!(sandbox.run(&["review", "--list"]).stdout.contains("quarantined"));
    let file = sandbox
        .write("in.jsonl", json!({"statement": format!("Or pull with {token}")}).to_string());
    assert_eq!(
        sandbox.ok(&["import", file.to_str().unwrap(), "--format", "jsonl"])["quarantined"],
        1
    );
    assert_eq!(sandbox.ok(&["recall"])["accepted"], json!([]));
    assert!(!is_published());

    let id = text(&written["belief_id"]);
    sandbox.ok(&["clear", &id, "--reason", "it is revoked"]);
    sandbox.promote(&id);
    assert_eq!(column(&sandbox.ok(&["recall"])["accepted"], "belief_id"), [id]);
    assert!(is_published());
}

#[test]
fn a_branch_older_than_the_configuration_uses_the_stored_ledger() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "--allow-empty", "-qm", "Start"]);
    sandbox.git(&["branch", "old"]);
    sandbox.ok(&["init", "--name", "owner"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Add the ledger"]);
    let id = sandbox.promoted("Use pnpm");
    sandbox.git(&["switch", "-q", "old"]);
    assert_eq!(column(&sandbox.ok(&["recall"])["accepted"], "belief_id"), [id]);
    sandbox.remember("A note from the old branch");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_submodule_uses_the_enclosing_ledger_and_another_repository_does_not() {
    let (sandbox, library) = (Sandbox::with_ledger(), Sandbox::new());
    library.git(&["commit", "--allow-empty", "-qm", "Start"]);
    let url = library.root().display().to_string();
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", &url, "lib/one"]);
    sandbox.git(&["clone", "-q", &url, "lib/other"]);
    let id = sandbox.promoted("Use pnpm");
    assert_eq!(column(&sandbox.ok(&["-C", "lib/one", "recall"])["accepted"], "belief_id"), [id]);
    assert_eq!(sandbox.error(2, &["-C", "lib/other", "recall"]), "no-ledger");
    sandbox.ok(&["-C", "lib/one", "init", "--name", "owner"]);
    assert_eq!(sandbox.ok(&["-C", "lib/one", "recall"])["accepted"], json!([]));
}

fn hook(sandbox: &Sandbox, event: &str, session: &str, prompt: &str) -> String {
    let call = json!({"hook_event_name": event, "session_id": session, "cwd": sandbox.root(), "prompt": prompt});
    let input = sandbox.outside("call.json");
    std::fs::write(&input, call.to_string()).unwrap();
    let mut command = sandbox.command(&["hook", "claude"]);
    crate::common::succeeds(command.stdin(std::fs::File::open(input).unwrap()))
}

#[test]
fn a_prompt_brings_the_approved_beliefs_that_bear_on_it_once() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Database migrations need a downgrade");
    sandbox.promoted("Releases go out on Fridays");
    sandbox.remember("Database migrations are pending review");
    let ask = |session| hook(&sandbox, "UserPromptSubmit", session, "Add a database migration");
    let events = sandbox.events();
    let told = ask("first");
    assert!(
        told.contains("downgrade") && !told.contains("Fridays") && !told.contains("pending"),
        "{told}"
    );
    assert_eq!(sandbox.events(), events + 1, "a receipt");
    assert!(!ask("first").contains("downgrade"));
    assert!(!hook(&sandbox, "UserPromptSubmit", "second", "thanks").contains("Credence"));
    assert_eq!(sandbox.events(), events + 1);
    assert!(ask("second").contains("downgrade"));

    assert!(hook(&sandbox, "SessionStart", "third", "").contains("downgrade"));
    assert!(!ask("third").contains("downgrade"));
}

#[test]
fn a_session_starts_with_the_rules_and_its_prompts_bring_the_rest() {
    let sandbox = Sandbox::with_ledger();
    let oldest = ["Never push to main", "Invoices are kept in the archive"].map(str::to_owned);
    let notes = oldest.into_iter().chain((0..25).map(|number| format!("Fact {number}")));
    let lines: Vec<_> = notes.map(|it| json!({"statement": it}).to_string()).collect();
    let file = sandbox.write("in.jsonl", lines.join("\n"));
    sandbox.ok(&["import", file.to_str().unwrap(), "--format", "jsonl"]);
    let ids = column(&sandbox.ok(&["recall"])["rejected"], "belief_id");
    let promote = ["promote", "--reason", "checked"].into_iter();
    sandbox.ok(&promote.chain(ids.iter().map(String::as_str)).collect::<Vec<_>>());
    let start = hook(&sandbox, "SessionStart", "one", "");
    assert!(
        start.contains("Never push") && !start.contains("Invoices") && start.contains("7 more"),
        "{start}"
    );
    assert!(hook(&sandbox, "UserPromptSubmit", "one", "Find the invoices").contains("archive"));
}
