use std::fs;

use serde_json::{Value, json};

use crate::{
    CLIENTS,
    common::{Run, Sandbox},
};

fn settings(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn each_client_gets_its_own_shape_and_units() {
    let sandbox = Sandbox::new();
    CLIENTS.iter().for_each(|client| _ = sandbox.ok(&["setup", client]));
    let group = |client: &str, timeout: u32| {
        let command = format!("credence hook {client}");
        json!([{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}])
    };
    let hooks = |path| settings(&sandbox, path)["hooks"].take();
    assert_eq!(hooks(".claude/settings.json")["PreToolUse"], group("claude", 15));
    assert_eq!(hooks(".codex/hooks.json")["UserPromptSubmit"], group("codex", 15));
    assert_eq!(hooks(".gemini/settings.json")["BeforeTool"], group("gemini", 15_000));
    assert_eq!(
        hooks(".cursor/hooks.json")["preToolUse"],
        json!([{"command": "credence hook cursor", "timeout": 15}])
    );
    assert_eq!(settings(&sandbox, ".cursor/hooks.json")["version"], 1);
    for path in [".mcp.json", ".cursor/mcp.json", ".github/mcp.json"] {
        let server = json!({"command": "credence", "args": ["mcp"]});
        assert_eq!(settings(&sandbox, path)["mcpServers"]["credence"], server);
    }
    assert_eq!(
        hooks(".github/hooks/credence.json")["PreToolUse"],
        json!([{"type": "command", "command": "credence hook copilot", "timeoutSec": 15}])
    );
    let codex = sandbox.read(".codex/config.toml");
    assert!(
        codex.starts_with("[mcp_servers.credence]\ncommand = \"credence\"\nargs = [\"mcp\"]\n")
    );
    let gemini = settings(&sandbox, ".gemini/settings.json")["mcpServers"]["credence"].take();
    for name in ["PGPASSWORD", "CREDENCE_LEDGER_ID"] {
        assert!(codex.contains(name), "{codex}");
        assert_eq!(gemini["env"][name], format!("${{{name}:-}}"));
    }
}

#[test]
fn a_preview_writes_nothing_a_repeat_changes_nothing_and_removal_leaves_nothing() {
    let sandbox = Sandbox::outside_git();
    let files = || fs::read_dir(sandbox.root()).unwrap().count();
    for client in CLIENTS {
        let preview = sandbox.run(&["setup", client, "--dry-run"]).stdout;
        assert!(preview.contains(&format!("credence hook {client}")), "{preview}");
        assert_eq!(files(), 0);
        assert_eq!(sandbox.ok(&["setup", client])["written"], true);
        assert_eq!(sandbox.ok(&["setup", client])["changes"], json!([]));
        sandbox.ok(&["setup", client, "--remove"]);
        assert_eq!(sandbox.ok(&["setup", client, "--remove"])["changes"], json!([]));
        assert_eq!(files(), 0);
    }
}

#[test]
fn undoing_restores_the_users_settings_byte_for_byte() {
    let claude = r#"{
    "permissions": { "allow": ["Bash(ls:*)"] },
    "hooks": {
        "PreToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "lint" }] }
        ]
    }
}"#;
    let originals = [
        (".claude/settings.json", claude),
        (
            ".mcp.json",
            "{\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"db\"}\r\n\t}\r\n}\r\n",
        ),
        (".gemini/settings.json", "{\n  // Easier on the eyes.\n  \"theme\": \"d\\u00e4rk\"\n}\n"),
        (
            ".codex/config.toml",
            "# Ours\r\nmodel = 'o'\r\n\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n",
        ),
    ];
    let sandbox = Sandbox::new();
    originals.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    CLIENTS.iter().for_each(|client| _ = sandbox.ok(&["setup", client]));
    let groups = settings(&sandbox, ".claude/settings.json")["hooks"]["PreToolUse"].take();
    assert_eq!(groups[0]["hooks"][0]["command"], "lint");
    assert_eq!(groups[1]["hooks"][0]["command"], "credence hook claude");
    CLIENTS.iter().for_each(|client| _ = sandbox.ok(&["setup", client, "--undo"]));
    for (path, text) in originals {
        assert_eq!(sandbox.read(path), text);
    }
}

#[test]
fn other_options_update_our_entries_in_place() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/config.toml", "mcp_servers = { db = { command = 'db' } }\n");
    sandbox.ok(&["setup", "codex"]);
    sandbox.ok(&["setup", "codex", "--absolute"]);
    let codex: toml::Table = sandbox.read(".codex/config.toml").parse().unwrap();
    let program = codex["mcp_servers"]["credence"]["command"].as_str();
    assert_eq!(program, Some(env!("CARGO_BIN_EXE_credence")));

    sandbox.ok(&["setup", "cursor"]);
    sandbox.ok(&["setup", "cursor", "--strict"]);
    assert_eq!(
        settings(&sandbox, ".cursor/hooks.json")["hooks"]["preToolUse"],
        json!([{"command": "credence hook cursor --strict", "timeout": 15, "failClosed": true}])
    );
}

#[test]
fn one_bad_file_is_named_and_no_file_is_written() {
    for text in [
        "{\"mcpServers\": {",
        "[]",
        "{\"mcpServers\": []}",
        "{\"mcpServers\": {\"credence\": {\"command\": \"other\"}}}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".mcp.json", text);
        let run = sandbox.run(&["setup", "claude"]);
        assert!(run.code == 2 && run.stderr.contains(".mcp.json"), "{run:?}");
        assert_eq!(sandbox.read(".mcp.json"), text);
        assert!(!sandbox.root().join(".claude").exists());
    }
}

#[test]
fn a_byte_order_mark_or_an_empty_file_is_no_obstacle() {
    let sandbox = Sandbox::new();
    sandbox.write(".mcp.json", "\u{feff}{\"other\": 1}");
    sandbox.write(".claude/settings.json", "");
    sandbox.ok(&["setup", "Claude"]);
    assert_eq!(settings(&sandbox, ".mcp.json")["other"], 1);
    assert!(settings(&sandbox, ".claude/settings.json")["hooks"]["SessionStart"].is_array());
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_one_that_leaves_the_project_is_refused() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    sandbox.write("shared.json", "{}");
    symlink("shared.json", sandbox.root().join(".mcp.json")).unwrap();
    sandbox.ok(&["setup", "claude"]);
    assert!(settings(&sandbox, "shared.json")["mcpServers"]["credence"].is_object());
    sandbox.ok(&["setup", "claude", "--remove"]);
    assert_eq!(settings(&sandbox, ".mcp.json"), json!({}));

    symlink(sandbox.home(), sandbox.root().join(".cursor")).unwrap();
    assert_eq!(sandbox.error(2, &["setup", "cursor"]), "external-settings");
}

#[test]
fn the_server_takes_an_empty_pin_for_none_since_gemini_forwards_it_so() {
    let sandbox = Sandbox::with_ledger();
    let run = |command| {
        Run::from(sandbox.command(&[command]).env("CREDENCE_LEDGER_ID", "").output().unwrap())
    };
    assert!(!run("mcp").stderr.contains("ledger-id"));
    assert_eq!(run("verify").code, 2);
}

#[test]
fn a_users_own_choice_against_auto_memory_outlasts_removal() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{\"autoMemoryEnabled\": false}");
    sandbox.ok(&["setup", "claude"]);
    sandbox.ok(&["setup", "claude", "--remove"]);
    assert_eq!(settings(&sandbox, ".claude/settings.json"), json!({"autoMemoryEnabled": false}));
}
