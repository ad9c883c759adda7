//! Each kind of input is read, or else named as a gap.

use serde_json::json;

use crate::{
    common::{Sandbox, text},
    support::*,
};

#[test]
fn an_input_that_cannot_be_read_is_a_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("core.bin", b"timeout\0");
    sandbox.write("shot.png", b"\x89PNG");
    let zipped = gzip(&log().repeat(400));
    sandbox.write("torn.log.gz", &zipped[..zipped.len() / 2]);
    let mut spec = spec("gone.log", &["timeout"]);
    spec["inputs"].as_array_mut().unwrap().extend([
        json!({"type": "file", "path": "*.txt"}),
        json!({"type": "file", "path": "core.bin"}),
        json!({"type": "file", "path": "torn.log.gz"}),
        json!({"type": "image", "path": "shot.png"}),
        json!({"type": "git_diff", "base": "--output=written"}),
        json!({"type": "web_fetch", "url": "https://example.invalid/a", "prompt": "Read it"}),
        json!({"type": "web_search", "query": "timeouts"}),
        json!({"type": "mcp", "tool": "mcp__logs__query"}),
    ]);
    let result = run(&sandbox, &spec);
    for name in [
        "gone.log",
        "*.txt",
        "core.bin",
        "shot.png",
        "git diff",
        "example.invalid",
        "WebSearch",
        "mcp__logs__query",
    ] {
        has_gap(&result, &[name, "not read"]);
    }
    has_gap(&result, &["torn.log.gz: not read after line"]);
    let scanned = result["coverage"]["inputs_scanned"].as_array().unwrap();
    assert!(
        scanned.len() == 1 && scanned[0]["scope"].as_str().unwrap().starts_with("part:"),
        "{scanned:?}"
    );
    verify(&sandbox, &result, "ok");
}

#[test]
fn a_folder_declares_what_git_ignores_and_a_glob_reads_it() {
    let sandbox = Sandbox::new();
    for path in ["app/notes.txt", "app/[id].txt", "app/a.log", "app/old/b.log", "app/.env"] {
        sandbox.write(path, "timeout\n");
    }
    sandbox.write(".gitignore", "*.log\n");
    let read = |path: &str| {
        let result = run(&sandbox, &spec(path, &["timeout"]));
        (statements(&result).join(" ").replace(" has `timeout`", ""), result)
    };
    let (files, result) = read("app");
    assert_eq!(files, "app/[id].txt app/notes.txt");
    has_gap(&result, &["3 hidden or ignored paths"]);
    assert_eq!(read("app/*.log").0, "app/a.log");
    assert_eq!(read("**/*.log").0, "app/a.log app/old/b.log");
    assert_eq!(read("app/old").0, "app/old/b.log");
    assert_eq!(read("./app/[id].txt").0, "app/[id].txt");
}

#[test]
fn code_is_cited_by_symbol_and_a_diff_by_its_saved_output() {
    let sandbox = Sandbox::new();
    commit_a_feature(&sandbox);
    let spec = sandbox.ok(&[
        "task",
        "new",
        "-q",
        "Where are config and routes?",
        "-i",
        "src/routing",
        "--git-diff",
        "main",
    ]);
    let result = run(&sandbox, &spec);
    let found = statements(&result);
    assert!(
        found.contains(
            &"function `route` in src/routing/handlers.rs has `pub fn route(path: &str) {`".into()
        ),
        "{found:?}"
    );
    assert!(found.contains(&"git diff main...HEAD has `+def load_config():`".into()), "{found:?}");
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.write("src/routing/handlers.rs", "// Moved down.\n\npub fn route(path: &str) {\n}\n");
    verify(&sandbox, &result, "ok");
}

#[test]
fn saved_tool_output_is_read_and_checked_without_a_second_call() {
    let sandbox = Sandbox::new();
    let save = |output: &str| {
        let args = r#"{"prompt": "Read it", "url": "https://example.invalid/a"}"#;
        sandbox.ok(&[
            "task",
            "save",
            "--tool",
            "WebFetch",
            "--args",
            args,
            &aside(&sandbox, "page", output),
        ])
    };
    let saved = save("Intro\nThe timeout is 30 s.\n");
    assert_eq!(
        saved["args_hash"],
        hash(r#"{"prompt":"Read it","url":"https://example.invalid/a"}"#)
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    let mut spec = spec("", &["timeout"]);
    spec["inputs"][0] =
        json!({"type": "web_fetch", "url": "https://example.invalid/a", "prompt": "Read it"});
    let result = run(&sandbox, &spec);
    let locator = json!({"type": "tool_call", "tool": "WebFetch", "args_hash": saved["args_hash"], "rerun_hint": spec["inputs"][0]});
    assert_eq!(claims(&result)[0]["evidence"][0]["locator"], locator);
    verify(&sandbox, &result, "ok");
    save("The timeout is 60 s.\n");
    verify(&sandbox, &result, "failed");
    std::fs::remove_file(sandbox.root().join(saved["path"].as_str().unwrap())).unwrap();
    verify(&sandbox, &result, "partial");
}

#[test]
#[ignore = "needs pdftotext"]
fn a_pdf_is_read_as_text_and_is_a_gap_without_poppler() {
    let sandbox = Sandbox::new();
    let page =
        "BT /F 12 Tf 20 100 Td (Service terms) Tj 0 -20 Td (The timeout is 30 seconds.) Tj ET";
    sandbox.write(
        "terms.pdf",
        format!(
            "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
             3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R\
             /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n\
             4 0 obj <</Length {}>> stream\n{page}\nendstream endobj\ntrailer <</Root 1 0 R>>\n",
            page.len()
        ),
    );
    let spec = sandbox.ok(&["task", "new", "-q", "What is the timeout?", "-i", "terms.pdf"]);
    let result = run(&sandbox, &spec);
    assert_eq!(statements(&result), ["terms.pdf has `The timeout is 30 seconds.`"]);
    verify(&sandbox, &result, "ok");
    let without = |arguments: &[&str]| {
        let output = sandbox.command(arguments).env("PATH", sandbox.home()).output().unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    assert_eq!(
        without(&["task", "verify", &aside(&sandbox, "result.json", &result)])["status"],
        "partial"
    );
    has_gap(
        &without(&["task", "run", &aside(&sandbox, "spec.json", &spec)]),
        &["`pdftotext` is not installed"],
    );
}

#[test]
fn no_spec_opens_the_store_or_the_users_keys() {
    let sandbox = Sandbox::with_ledger();
    sandbox.remember("The word is wombat");
    let journal = text(&sandbox.ok(&["status"])["paths"]["journal"]);
    let keys = sandbox.home().join(".config/credence/keys").display().to_string();
    for path in [&journal, ".git/credence", ".git/credence/*/*.jsonl", &keys] {
        let result = run(&sandbox, &spec(path, &["wombat", "OPENSSH"]));
        has_gap(&result, &["no task reads the store or a key"]);
        assert!(claims(&result).is_empty(), "{result}");
        verify(&sandbox, &citing([lines(&journal, 1, 1, "event")]), "failed");
    }
}

#[test]
fn git_is_kept_away_from_the_quotes_that_a_run_keeps() {
    let sandbox = Sandbox::new();
    sandbox.write("a.log", "timeout\n");
    verify(&sandbox, &run(&sandbox, &spec("a.log", &["timeout"])), "ok");
    assert!(sandbox.root().join(".claude/context-firewall/results/t.json").exists());
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? a.log\n");
}
