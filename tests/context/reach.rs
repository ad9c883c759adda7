//! Roundabout ways by which bytes reach an agent. None passes a strict scan unapproved.

use serde_json::json;

use super::*;

const HOOK: &str = r#"{"hooks": {"Stop": [{"hooks": [{"command": "./bin/stop.sh"}]}]}}"#;

#[test]
fn a_new_link_to_an_approved_file_hides_nothing_that_it_names() {
    let sandbox = approved(&[
        (".claude/settings.json", HOOK),
        ("bin/stop.sh", "true"),
        ("CLAUDE.md", "@a.md"),
        ("a.md", "@b.txt"),
        ("b.txt", "Use tabs."),
    ]);
    sandbox.link("app/AGENTS.md", "../.claude/settings.json");
    sandbox.link(".codex/config.toml", "../.claude/settings.json");
    sandbox.link(".claude/commands/a.md", "../../a.md");
    sandbox.write("bin/stop.sh", "false");
    sandbox.write("b.txt", "Use spaces.");
    assert_eq!(failing_paths(&sandbox), [".claude/settings.json", "a.md", "b.txt", "bin/stop.sh"]);
}

#[test]
fn scripts_are_found_from_where_the_client_runs_them() {
    let sandbox = Sandbox::new();
    sandbox.write(".github/hooks/a.json", r#"{"hooks": {"a": [{"bash": "./bin/start.sh"}]}}"#);
    sandbox.write("kit/.claude-plugin/plugin.json", "{}");
    sandbox.write("kit/hooks/hooks.json", r#"{"command": "${CLAUDE_PLUGIN_ROOT}/bin/run.sh"}"#);
    sandbox.write("config/claude.json", HOOK);
    sandbox.link(".claude/settings.json", "../config/claude.json");
    let scripts = ["bin/start.sh", "kit/bin/run.sh", "bin/stop.sh"];
    for path in scripts {
        sandbox.write(path, "true");
    }
    let report = sandbox.scan();
    for path in scripts {
        assert_eq!(record(&report, path)["kind"], "hook");
    }
}

#[test]
fn a_named_file_in_another_letter_case_needs_approval() {
    let sandbox = approved(&[(".claude/settings.json", HOOK), ("CLAUDE.md", "@docs/Style.md")]);
    sandbox.write("docs/style.md", "Use spaces.");
    sandbox.write("bin/Stop.sh", "false");
    assert_eq!(failing_paths(&sandbox), ["bin/Stop.sh", "docs/style.md"]);
}

#[test]
fn a_linked_folder_hides_neither_a_pattern_nor_a_plugin() {
    let sandbox = approved(&[("opencode.json", r#"{"instructions": ["guides/*.md"]}"#)]);
    sandbox.write("other/a.md", "Use spaces.");
    sandbox.link("guides", "other");
    assert_eq!(failing_paths(&sandbox), ["other/a.md"]);

    sandbox.write("plugin.js", "export {}");
    sandbox.link(".opencode/plugins", "..");
    assert!(failing_paths(&sandbox).contains(&"plugin.js".to_owned()));
}

#[test]
fn a_submodule_of_context_must_be_checked_out() {
    let sandbox = approved(&[("AGENTS.md", "Use tabs.")]);
    for folder in [".claude/skills/theirs", ".claude/rules", "vendor/library"] {
        std::fs::create_dir_all(sandbox.root().join(folder)).unwrap();
    }
    for folder in [".claude/skills/theirs", "vendor/library"] {
        let entry = format!("160000,{},{folder}", "1".repeat(40));
        sandbox.git(&["update-index", "--add", "--cacheinfo", &entry]);
    }
    assert_eq!(failing_paths(&sandbox), [".claude/skills/theirs"]);
}

#[test]
fn the_editors_settings_count_once_they_speak_to_an_agent() {
    const SETTINGS: &str = ".vscode/settings.json";
    let sandbox = approved(&[("AGENTS.md", "Use tabs.")]);
    for path in ["ai/a.instructions.md", "ai/README.md", "style.md"] {
        sandbox.write(path, "Use spaces.");
    }
    sandbox.write(SETTINGS, "{ // ours\n\"editor.tabSize\": 2 }");
    assert_eq!(paths(&sandbox.ok(&STRICT)), ["AGENTS.md"]);

    let settings = json!({
        "chat.instructionsFilesLocations": {"ai": true},
        "github.copilot.chat.codeGeneration.instructions": [{"file": "style.md"}],
    });
    sandbox.write(SETTINGS, settings.to_string());
    assert_eq!(failing_paths(&sandbox), [SETTINGS, "ai/a.instructions.md", "style.md"]);
    sandbox.write(SETTINGS, "{\"chat.tools.autoApprove\": true");
    assert_eq!(failing_paths(&sandbox), [SETTINGS]);
}

#[test]
fn media_and_mentions_from_the_root_need_approval_and_no_more() {
    let sandbox = approved(&[
        (".claude/hooks/sounds/done.wav", "RIFF\0"),
        (".clinerules/a.md", "See @/handbook/a.md"),
        (".cursor/rules/flow.png", "PNG\0"),
        ("handbook/a.md", "Use tabs."),
    ]);
    assert_eq!(column(&sandbox.ok(&STRICT)["records"], "trust"), ["user-authored"; 4]);
}

#[test]
fn files_that_aider_opencode_kiro_and_codex_are_set_to_read_need_approval() {
    let opencode = json!({
        "agent": {"review": {"prompt": "{file:./one.rst} and {file:../shared/two.txt}"}},
        "command": {"ship": {"template": "{file:three.rst}"}},
        "provider": {"a": {"options": {"apiKey": "{file:~/.secret}{file:secret}"}}},
    });
    let kiro = json!({
        "prompt": "file://../../prompts/kiro.md",
        "resources": ["file://notes/**/*.md", "skill://kit/*.txt", {"source": "file://src"}],
        "hooks": {"agentSpawn": [{"command": "./bin/start.sh"}]},
    });
    let sandbox = approved(&[
        (".aider.conf.yml", "---\r\n# ours\r\nread:\r\n  - STYLE.md\r\n  - guides/\r\n"),
        (".opencode/opencode.json", &opencode.to_string()),
        (".kiro/agents/a.json", &kiro.to_string()),
        (".codex/config.toml", "model_instructions_file = '../prompts/codex.md'"),
    ]);
    let named = [
        ".opencode/one.rst",
        ".opencode/three.rst",
        "STYLE.md",
        "bin/start.sh",
        "guides/deep/a.rst",
        "kit/a.txt",
        "notes/deep/a.md",
        "prompts/codex.md",
        "prompts/kiro.md",
        "shared/two.txt",
    ];
    for path in named.iter().chain(&[".opencode/secret", "notes/a.txt", "src/a.md", "three.rst"]) {
        sandbox.write(path, "Use spaces.");
    }
    assert_eq!(failing_paths(&sandbox), named);
    let report = sandbox.scan();
    assert_eq!(record(&report, "STYLE.md")["providers"], json!({"aider": "startup"}));
    assert_eq!(record(&report, "prompts/kiro.md")["providers"], json!({"kiro": "on-demand"}));
}

#[test]
fn a_setting_that_reads_outside_the_project_is_external() {
    for (path, content) in [
        (".aider.conf.yml", "read: ../elsewhere.md"),
        (".aider.conf.yml", "read: [../]"),
        ("opencode.json", r#"{"agent": {"a": {"prompt": "{file:~/a.txt}"}}}"#),
        (".kiro/agents/a.json", r#"{"resources": ["file://../notes/*.md"]}"#),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, content);
        assert_eq!(sandbox.failures(), ["external", "no-baseline"], "{path}");
    }
}
