use serde_json::{Value, json};

use crate::{
    common::{Sandbox, text},
    user_files::{doctor, write_in_home},
};

fn edit(sandbox: &Sandbox, path: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&sandbox.read(path)).unwrap();
    change(&mut settings);
    sandbox.write(path, settings.to_string());
}

#[test]
fn doctor_fails_hooks_that_are_switched_off() {
    let all = r#"{"disableAllHooks": true}"#;
    let one = "[hooks.state.'ROOT/.codex/hooks.json:pre_tool_use:0:0']\nenabled = false\n";
    for (client, path, content) in [
        ("claude", ".claude/settings.local.json", all),
        ("claude", "~/.claude/settings.json", "\u{feff}{\"disableAllHooks\": true}\r\n"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n"),
        ("codex", "~/.codex/config.toml", one),
        ("gemini", "~/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        (
            "gemini",
            "~/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["credence hook gemini"]}}"#,
        ),
        ("copilot", ".github/copilot/settings.local.json", all),
    ] {
        let sandbox = Sandbox::with_ledger();
        sandbox.ok(&["setup", client]);
        assert_eq!(doctor(&sandbox, "hooks")["status"], "pass");
        let content =
            content.replace("ROOT", &sandbox.root().canonicalize().unwrap().to_string_lossy());
        match path.strip_prefix("~/") {
            Some(path) => write_in_home(&sandbox, path, &content),
            None => _ = sandbox.write(path, content),
        }
        let check = doctor(&sandbox, "hooks");
        assert_eq!(check["status"], "fail", "{path}: {check}");
        assert!(text(&check["message"]).contains(path.trim_start_matches("~/")), "{check}");
    }
}

#[test]
fn a_nearer_setting_switches_them_on_again() {
    let sandbox = Sandbox::with_ledger();
    sandbox.ok(&["setup", "claude"]);
    write_in_home(&sandbox, ".claude/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_eq!(doctor(&sandbox, "hooks")["status"], "pass");
}

#[test]
fn a_hook_that_sees_only_some_calls_is_lacking_until_setup_runs_again() {
    let sandbox = Sandbox::with_ledger();
    sandbox.ok(&["setup", "claude"]);
    edit(&sandbox, ".claude/settings.json", |it| {
        it["hooks"]["PreToolUse"][0]["matcher"] = json!("Glob")
    });
    assert_eq!(doctor(&sandbox, "hooks")["status"], "warn");
    sandbox.ok(&["setup", "claude"]);
    assert_eq!(doctor(&sandbox, "hooks")["status"], "pass");
}
