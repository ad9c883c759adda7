use serde_json::json;

use crate::{
    client::{Client, Effect},
    common::{Sandbox, text},
};

#[test]
fn every_client_denies_reviewer_commands_and_ungated_reads() {
    let sandbox = Sandbox::new();
    for client in Client::all(&sandbox) {
        assert!(
            client.shell("credence promote 01ab --reason x").blocked.unwrap().contains("person")
        );
        assert!(client.shell("credence --json log | head").blocked.unwrap().contains("recall"));
        assert_eq!(client.shell("credence recall pnpm"), Effect::default());
    }
}

#[test]
fn a_command_given_as_a_list_is_checked_and_a_patch_is_not_a_command() {
    let sandbox = Sandbox::new();
    let codex = Client { name: "codex", ..Client::claude(&sandbox) };
    assert!(
        codex
            .tool("shell", json!({"command": ["bash", "-lc", "credence clear x"]}))
            .blocked
            .is_some()
    );
    let patch = "*** Begin Patch\n*** Update File: README.md\n credence promote ID\n*** End Patch";
    assert_eq!(codex.tool("apply_patch", json!({"command": patch})), Effect::default());
}

#[test]
fn the_store_and_the_reviewers_folder_are_not_for_the_agents_tools() {
    let sandbox = Sandbox::with_ledger();
    let claude = Client::claude(&sandbox);
    let journal = text(&sandbox.ok(&["status"])["paths"]["journal"]);
    assert!(claude.read(json!({"file_path": journal})).blocked.is_some());
    for command in [
        "grep -r port .git/credence/",
        "cat .git/credence/*/journal.jsonl",
        "ls ~/.config/credence",
        "cd ~/.config && ls credence",
        "touch ../home/.config/credence/accepted/new.json",
        "echo x > $HOME/.config/credence/workers.toml",
    ] {
        assert!(claude.shell(command).blocked.is_some(), "{command}");
    }
    assert_eq!(claude.shell("cat .credence/config.toml .git/HEAD"), Effect::default());
}

#[test]
fn a_whole_read_of_a_large_file_is_steered_to_a_task() {
    let sandbox = Sandbox::new();
    sandbox.write("at-limit.log", vec![b'x'; 524_288]);
    sandbox.write("app one.log", vec![b'x'; 524_289]);
    sandbox.write("shot.PNG", vec![b'x'; 524_289]);
    for client in Client::all(&sandbox) {
        let read = client.read(json!({"file_path": "app one.log"}));
        assert!(read.blocked.unwrap().contains("credence task new"));
        assert!(client.shell("cat 'app one.log'").blocked.is_some());
    }
    let claude = Client::claude(&sandbox);
    for input in [
        json!({"file_path": "at-limit.log"}),
        json!({"file_path": "shot.PNG"}),
        json!({"file_path": "app one.log", "limit": 50}),
    ] {
        assert_eq!(claude.read(input), Effect::default());
    }
    assert_eq!(claude.shell("cat 'app one.log' | tail"), Effect::default());
}

#[test]
fn long_output_is_measured_in_characters_and_steered_to_a_task() {
    let sandbox = Sandbox::new();
    for client in Client::all(&sandbox) {
        assert_eq!(client.output("Bash", &"é".repeat(20_000)), Effect::default());
        let long = client.output("Bash", &"é".repeat(20_001));
        assert!(long.blocked.is_none() && long.for_model.contains("credence task run"), "{long:?}");
        assert_eq!(client.output("Edit", &"é".repeat(20_001)), Effect::default());
    }
}

#[test]
fn the_projects_settings_move_the_limits_or_turn_them_off() {
    let sandbox = Sandbox::new();
    let claude = Client::claude(&sandbox);
    sandbox.write("small.log", "more than ten bytes");
    for enabled in [true, false] {
        let settings = format!(
            "---\nenabled: {enabled}\nread_warn_bytes: 10\ntool_output_warn_chars: 3\n---\n"
        );
        sandbox.write(".claude/context-firewall.local.md", settings);
        assert_eq!(claude.read(json!({"file_path": "small.log"})).blocked.is_some(), enabled);
        assert_eq!(!claude.output("Bash", "four").for_model.is_empty(), enabled);
    }
}
