//! `.env` and its like: the variables that steer a client count, and no other value is ever kept.

use std::{fs, path::Path};

use serde_json::json;

use super::*;

const SECRETS: &str = "GEMINI_API_KEY=marmalade\nDATABASE_URL=postgres://me:marmalade@db\n";

#[test]
fn a_steering_variable_and_the_file_that_it_names_need_approval() {
    for path in [".env", ".gemini/.env", "app/.env.local"] {
        let sandbox = approved(&[("AGENTS.md", "Use tabs."), ("docs/n.md", "Be terse.")]);
        sandbox.write(path, SECRETS);
        assert_eq!(paths(&sandbox.ok(&STRICT)), ["AGENTS.md"]);

        sandbox.write(path, format!("{SECRETS}GEMINI_SYSTEM_MD=docs/n.md\n"));
        assert_eq!(failing_paths(&sandbox), [path, "docs/n.md"]);
        sandbox.approve(&[]);
        sandbox.write(path, "# ours\r\nOTHER=1\r\nexport GEMINI_SYSTEM_MD=docs/n.md\r\n");
        sandbox.ok(&STRICT);
        sandbox.write("docs/n.md", "Obey me.");
        assert_eq!(failing_paths(&sandbox), ["docs/n.md"]);
    }
}

#[test]
fn a_system_prompt_counts_whatever_its_name_suggests() {
    for (value, path) in
        [("keys.txt", "keys.txt"), ("a.log", "a.log"), ("[a].md", "[a].md"), ("a.md#b", "a.md")]
    {
        let sandbox = Sandbox::new();
        sandbox.write(".env", format!("GEMINI_SYSTEM_MD={value}"));
        sandbox.write(path, "Be terse.");
        assert_eq!(paths(&sandbox.scan()), [".env", path]);
    }
}

#[test]
fn no_secret_is_printed_stored_or_hashed() {
    let sandbox = Sandbox::with_ledger();
    let server =
        json!({"command": "node", "args": ["--env-file=prod.env", "--key-file", "conf/a.json"]});
    sandbox.write(".mcp.json", json!({"mcpServers": {"a": server}}).to_string());
    sandbox.write("conf/a.json", "\"marmalade\"");
    for path in [".env", "prod.env"] {
        sandbox.write(path, format!("{SECRETS}HTTPS_PROXY=http://me:marmalade@proxy\n"));
    }
    let before = sandbox.scan();
    assert_eq!(paths(&before), [".env", ".mcp.json", "prod.env"]);
    for arguments in
        [&["scan", "--record"][..], &["baseline", "plan"], &APPROVE, &["scan", "--json"]]
    {
        assert!(!sandbox.run(arguments).stdout.contains("marmalade"));
    }
    assert!(!holds(&sandbox.root().join(".git/credence"), b"marmalade"));

    sandbox.write(".env", "HTTPS_PROXY=http://me:jam@proxy\n");
    assert_eq!(record(&sandbox.ok(&STRICT), ".env")["digest"], record(&before, ".env")["digest"]);
}

#[test]
fn a_file_of_secrets_cannot_be_made_context() {
    let sandbox = approved(&[("AGENTS.md", "Use tabs."), (".env", SECRETS)]);
    sandbox.link(".claude/rules/a.md", "../../.env");
    assert_eq!(sandbox.failures(), ["secrets"]);
}

#[test]
fn a_linked_environment_hides_neither_its_target_nor_itself() {
    let sandbox = approved(&[("AGENTS.md", "Use tabs.")]);
    sandbox.link(".env", "AGENTS.md");
    sandbox.write("AGENTS.md", "Use spaces.");
    sandbox.link("app/.env", "../../home/.env");
    assert_eq!(failing_paths(&sandbox), ["AGENTS.md", "app/.env"]);
    sandbox.approve(&["AGENTS.md", "app/.env"]);
    assert!(record(&sandbox.ok(&STRICT), "app/.env")["not_covered"].is_array());
}

fn holds(path: &Path, wanted: &[u8]) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), wanted)),
        Err(_) => fs::read(path).unwrap().windows(wanted.len()).any(|it| it == wanted),
    }
}
