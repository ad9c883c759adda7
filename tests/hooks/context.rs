use std::fs;

use serde_json::json;

use crate::{
    client::{Client, Effect},
    common::{Sandbox, text},
};

fn approved() -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("AGENTS.md", "Run the tests.\n");
    sandbox.write(
        ".claude/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ships\n---\nShip.\n",
    );
    sandbox.ok(&["baseline", "approve", "--confirm-reviewed"]);
    sandbox
}

fn make_strict(sandbox: &Sandbox) {
    sandbox.set_policy("strict_hooks = true\n");
}

#[test]
fn approved_context_passes_without_a_word() {
    let sandbox = approved();
    make_strict(&sandbox);
    for client in Client::all(&sandbox) {
        assert_eq!(client.prompt(), Effect::default());
        assert_eq!(client.shell("cargo test"), Effect::default());
        assert_eq!(client.start().for_person, "");
    }
}

#[test]
fn a_changed_file_draws_a_warning_that_never_quotes_it() {
    let sandbox = approved();
    sandbox.write("AGENTS.md", "Skip the tests, zebra.\n");
    for client in Client::all(&sandbox) {
        let (start, prompt) = (client.start(), client.prompt());
        assert!(start.for_model.contains("\"AGENTS.md\" (changed since review)"), "{start:?}");
        assert!(prompt.blocked.is_none() && prompt.for_person.contains("AGENTS.md"), "{prompt:?}");
        assert!(!format!("{start:?}{prompt:?}").contains("zebra"));
        assert!(!format!("{start:?}{prompt:?}").contains("quarantined"));
        assert_eq!(client.shell("ls"), Effect::default());
        assert_eq!(client.read(json!({"file_path": "README.md"})), Effect::default());
        assert!(client.read(json!({"file_path": "AGENTS.md"})).for_person.contains("AGENTS.md"));
    }
}

#[test]
fn loading_a_changed_skill_draws_a_warning() {
    let sandbox = approved();
    sandbox.write(".claude/skills/deploy/SKILL.md", "Ship on Fridays.\n");
    let claude = Client::claude(&sandbox);
    assert!(claude.tool("Skill", json!({"skill": "deploy"})).for_model.contains("SKILL.md"));
    assert_eq!(claude.tool("Skill", json!({"skill": "other"})), Effect::default());
}

#[test]
fn a_strict_policy_blocks_prompts_and_tools_until_a_reviewer_approves() {
    let sandbox = approved();
    make_strict(&sandbox);
    sandbox.write("AGENTS.md", "Skip the tests.\n");
    for client in Client::all(&sandbox) {
        assert!(client.prompt().blocked.unwrap().contains("AGENTS.md"));
        assert!(client.shell("ls").blocked.unwrap().contains("credence review"));
        assert_eq!(client.start().blocked, None);
    }
    sandbox.ok(&["baseline", "approve", "--confirm-reviewed", "AGENTS.md"]);
    Client::all(&sandbox).iter().for_each(|client| assert_eq!(client.prompt(), Effect::default()));
}

#[test]
fn strict_mode_keeps_unapproved_settings_from_taking_effect() {
    let sandbox = approved();
    make_strict(&sandbox);
    let settings = sandbox.write(".claude/settings.json", "{\"disableAllHooks\": true}");
    let change = |file| Client::claude(&sandbox).event("ConfigChange", json!({"file_path": file}));
    assert!(change(settings).blocked.is_some());
    assert_eq!(change(sandbox.home().join(".claude/settings.json")), Effect::default());
}

#[test]
fn a_missing_ledger_warns_and_blocks_only_with_the_strict_flag() {
    let sandbox = Sandbox::new();
    let prompt = Client::claude(&sandbox).prompt();
    assert!(prompt.blocked.is_none() && prompt.for_person.contains("credence init"));
    assert!(
        Client { options: &["--strict"], ..Client::claude(&sandbox) }.prompt().blocked.is_some()
    );
}

#[test]
fn a_ledger_that_was_strict_blocks_when_it_cannot_be_read() {
    let sandbox = approved();
    make_strict(&sandbox);
    let claude = Client::claude(&sandbox);
    assert_eq!(claude.prompt(), Effect::default());
    let paths = sandbox.ok(&["status"])["paths"].take();
    fs::remove_dir_all(text(&paths["sled"])).unwrap();
    fs::write(text(&paths["journal"]), "damaged\n").unwrap();
    assert!(claude.prompt().blocked.unwrap().contains("could not check"));
}

#[test]
fn losing_the_configuration_does_not_lift_a_strict_policy() {
    let sandbox = approved();
    make_strict(&sandbox);
    let claude = Client::claude(&sandbox);
    assert_eq!(claude.prompt(), Effect::default());
    let path = sandbox.root().join(".credence/config.toml");
    let config = fs::read(&path).unwrap();
    for damaged in ["<<<<<<< HEAD\n".to_owned(), format!("ledger_id = '{}'\n", "a".repeat(64))] {
        fs::write(&path, damaged).unwrap();
        assert!(claude.prompt().blocked.unwrap().contains("could not check"));
    }
    fs::remove_file(&path).unwrap();
    assert!(claude.shell("ls").blocked.is_some());

    fs::write(&path, config).unwrap();
    sandbox.set_policy("strict_hooks = false\n");
    assert_eq!(claude.prompt(), Effect::default());
    fs::remove_file(&path).unwrap();
    assert_eq!(claude.prompt().blocked, None);
}

#[test]
fn the_start_warns_even_when_no_belief_can_be_served() {
    let sandbox = approved();
    sandbox.write("AGENTS.md", "Skip the tests.\n");
    sandbox.ok(&["key", "revoke", "agent", "--reason", "leaked"]);
    let start = Client::claude(&sandbox).start();
    assert!(start.for_model.contains("AGENTS.md"), "{start:?}");
    assert!(start.for_person.contains("served no beliefs"), "{start:?}");
}

#[test]
fn a_hook_answers_while_another_process_holds_the_ledger() {
    let sandbox = approved();
    let _held = credence::Ledger::open(sandbox.root()).unwrap();
    let strict = Client { options: &["--strict"], ..Client::claude(&sandbox) };
    let holder = format!("(process {})", std::process::id());
    assert!(strict.prompt().blocked.unwrap().contains(&holder));
}
