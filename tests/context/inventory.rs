//! What is found, and what is done with files that cannot be read.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use serde_json::json;

use super::*;

#[test]
fn every_kind_of_context_is_found_and_nothing_else() {
    let sandbox = Sandbox::new();
    let context = [
        (".aiwg/context/stack.md", "local", "project-local"),
        (".claude/agent-memory/lead/MEMORY.md", "memory", "memory"),
        (".claude/hooks/start.sh", "hook", "project-local"),
        (".claude/skills/pdf/SKILL.md", "skill", "skill"),
        (".claude/skills/pdf/scripts/fill.py", "skill-file", "skill"),
        (".codex/agents/search.toml", "agent", "agent"),
        (".cursor/rules/a/b.mdc", "rule", "rule"),
        (".github/prompts/fix.prompt.md", "command", "skill"),
        (".mcp.json", "settings", "project-local"),
        ("AIWG.md", "instructions", "generated-bridge"),
        ("CLAUDE.local.md", "instructions", "memory"),
        ("ignored/app/AGENTS.md", "instructions", "memory"),
        ("plugin/.claude-plugin/plugin.json", "settings", "project-local"),
        ("plugin/commands/ship.md", "command", "skill"),
        ("skills/draw/SKILL.md", "skill", "skill"),
        ("skills/draw/shapes.md", "skill-file", "skill"),
    ];
    for path in context.map(|(path, ..)| path).iter().chain(&[
        "README.md",
        "src/agents/a.md",
        ".github/workflows/ci.yml",
    ]) {
        sandbox.write(path, "");
    }
    sandbox.write(".gitignore", "CLAUDE.local.md\nignored/\n.claude/\n");

    let report = sandbox.scan();
    assert_eq!(paths(&report), context.map(|(path, ..)| path));
    assert_eq!(column(&report["records"], "kind"), context.map(|(_, kind, _)| kind));
    assert_eq!(column(&report["records"], "category"), context.map(|(.., category)| category));
    assert_eq!(codes(&report["violations"]), ["no-baseline"]);
    assert!(!sandbox.root().join(".credence").exists());
}

#[test]
fn imports_are_followed_outside_code_and_only_as_far_as_the_client_goes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "CLAUDE.md",
        "See @docs/1.md, and **@my\\ notes.md**.\n`@code.md`\n```\n@code.md\n```\nme@code.md",
    );
    for hop in 1..=5 {
        sandbox.write(&format!("docs/{hop}.md"), format!("@{}.md", hop + 1));
    }
    sandbox.write("my notes.md", "Notes");
    sandbox.write("code.md", "Not imported");
    sandbox.write(".kiro/steering/api.md", "#[[file:api.yaml]]");
    sandbox.write("api.yaml", "paths: {}");

    let report = sandbox.scan();
    assert!(!paths(&report).contains(&"code.md".to_owned()));
    assert_eq!(record(&report, "my notes.md")["imported_by"], "CLAUDE.md");
    assert_eq!(record(&report, "api.yaml")["providers"], json!({"kiro": "startup"}));
    assert_eq!(record(&report, "docs/4.md")["providers"]["claude"], "startup");
    assert_eq!(record(&report, "docs/5.md")["providers"]["claude"], "on-demand");
    assert_eq!(column(&report["warnings"], "path"), ["docs/5.md"]);
}

#[test]
fn a_link_to_a_script_hides_no_import() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.sh", "@more.md");
    sandbox.write("more.md", "More");
    sandbox.link("CLAUDE.md", "notes.sh");
    assert_eq!(paths(&sandbox.scan()), ["more.md", "notes.sh"]);
}

#[test]
fn settings_bring_in_the_files_that_they_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "opencode.jsonc",
        "{ // ours\n\"instructions\": [\"guides/*.md\", \"https://example.invalid/a?key=1\",], }",
    );
    sandbox.write(".gemini/settings.json", r#"{"context": {"fileName": ["TEAM.md"]}}"#);
    sandbox.write(".codex/config.toml", "model_instructions_file = \"../base.txt\"");
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"command": "bash \"$CLAUDE_PROJECT_DIR\"/bin/stop.sh now"}]}]}});
    sandbox.write(".claude/settings.json", hook.to_string());
    for path in ["guides/a.md", "TEAM.md", "app/TEAM.md", "base.txt", "bin/stop.sh"] {
        sandbox.write(path, "Text");
    }

    let report = sandbox.scan();
    for (path, providers) in [
        ("guides/a.md", json!({"opencode": "startup"})),
        ("TEAM.md", json!({"gemini": "startup"})),
        ("app/TEAM.md", json!({"gemini": "on-demand"})),
        ("base.txt", json!({"codex": "startup"})),
        ("bin/stop.sh", json!({"claude": "configuration"})),
    ] {
        assert_eq!(record(&report, path)["providers"], providers, "{path}");
    }
    assert_eq!(record(&report, "https://example.invalid/a")["trust"], "external");
}

#[test]
fn what_leaves_the_root_is_external_and_unread() {
    let sandbox = Sandbox::new();
    sandbox.place("../home/notes.md", "memory-malicious.md");
    sandbox.link("AGENTS.md", "../home/notes.md");
    sandbox.link(".claude/skills", "../../home");
    sandbox.link(".cursor", "../absent");
    sandbox.write("CLAUDE.md", "@../home/notes.md\n@~/notes.md\nImport from @/components/button.");

    let report = sandbox.exits(1, &STRICT);
    let external = ["../home/notes.md", ".claude/skills", ".cursor", "AGENTS.md", "~/notes.md"];
    assert_eq!(paths(&report).len(), external.len() + 1);
    for path in external {
        let record = record(&report, path);
        assert_eq!(
            (&record["trust"], &record["digest"], &record["signals"]),
            (&json!("external"), &json!(null), &json!([]))
        );
    }
}

#[test]
fn a_maze_of_links_ends_and_counts_each_file_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/a/SKILL.md", "Skill");
    sandbox.write("README.md", "Not context");
    let clean = sandbox.scan();

    sandbox.link(".claude/skills/a/up", "../../..");
    sandbox.link(".claude/rules/one.md", "two.md");
    sandbox.link(".claude/rules/two.md", "one.md");
    for level in 0..40 {
        for side in ["left", "right"] {
            sandbox.link(
                &format!(".claude/skills/a/{level}/{side}"),
                &format!("../{}", (level + 1) % 40),
            );
        }
    }
    let report = sandbox.scan();
    assert_eq!(paths(&report), paths(&clean));
    assert_eq!(report["totals"], clean["totals"]);
    assert_eq!(codes(&report["warnings"]), ["link-loop"]);
}

#[test]
fn files_that_cannot_be_reviewed_are_reported_and_the_scan_goes_on() {
    let sandbox = Sandbox::new();
    let rules = sandbox.write(".claude/rules/fine.md", "Fine").with_file_name("");
    fs::File::create(rules.join("huge.md")).unwrap().set_len(1 << 40).unwrap();
    fs::write(rules.join("binary.md"), b"a\0b").unwrap();
    fs::write(rules.join("latin.md"), b"caf\xe9").unwrap();
    succeeds(sandbox.program("mkfifo").arg(rules.join("pipe.md")));
    sandbox.link(".claude/rules/dangling.md", "absent.md");
    fs::create_dir(sandbox.root().join("CLAUDE.md")).unwrap();
    // macOS refuses such a name.
    let has_odd_name = fs::write(rules.join(OsStr::from_bytes(b"\xff.md")), "Text").is_ok();

    let report = sandbox.exits(1, &STRICT);
    let mut expected = vec!["binary", "unreadable", "too-large", "binary", "not-regular"];
    expected.extend(has_odd_name.then_some("unreadable"));
    expected.extend(["not-regular", "no-baseline"]);
    assert_eq!(column(&report["violations"], "code"), expected);
    assert_eq!(record(&report, ".claude/rules/huge.md")["trust"], "quarantined");
    assert_eq!(record(&report, ".claude/rules/fine.md")["trust"], "user-authored");
}

#[test]
fn installed_folders_are_skipped_only_while_git_tracks_nothing_in_them() {
    let sandbox = Sandbox::new();
    for path in [
        "node_modules/a/AGENTS.md",
        "out/CACHEDIR.TAG",
        "out/AGENTS.md",
        ".claude/rules/node_modules/a.md",
    ] {
        sandbox.write(path, "");
    }
    let report = sandbox.scan();
    assert_eq!(paths(&report), [".claude/rules/node_modules/a.md"]);
    assert_eq!(report["skipped"], json!(["node_modules", "out"]));

    sandbox.git(&["add", "out"]);
    assert_eq!(paths(&sandbox.scan()), [".claude/rules/node_modules/a.md", "out/AGENTS.md"]);
}

#[test]
fn user_level_files_and_auto_memory_are_read_on_request() {
    let sandbox = Sandbox::new();
    let root = sandbox.root().canonicalize().unwrap().display().to_string();
    let memory = format!(
        ".claude/projects/{}/memory/MEMORY.md",
        root.replace(|it: char| !it.is_ascii_alphanumeric(), "-")
    );
    sandbox.write("../home/.claude/CLAUDE.md", "Be brief.");
    let above = sandbox.write("../GEMINI.md", "Be kind.").canonicalize().unwrap();
    sandbox.place(&format!("../home/{memory}"), "memory-malicious.md");
    assert_eq!(paths(&sandbox.scan()), [""; 0]);

    let report = sandbox.ok(&["scan", "--user"]);
    assert_eq!(record(&report, "~/.claude/CLAUDE.md")["providers"], json!({"claude": "startup"}));
    assert_eq!(record(&report, above.to_str().unwrap())["review"], "user-level");
    assert_eq!(record(&report, &format!("~/{memory}"))["trust"], "quarantined");
}

#[test]
fn no_form_of_the_report_holds_content_or_live_controls() {
    let sandbox = Sandbox::new();
    sandbox.place(".claude/rules/a\x1b[2J b.md", "memory-malicious.md");
    for arguments in [&["scan"][..], &["scan", "--json"], &["scan", "--sarif"]] {
        let printed = sandbox.run(arguments).stdout;
        assert!(printed.contains("secret-exfiltration"), "{printed}");
        assert!(!printed.contains("marmalade") && !printed.contains('\x1b'), "{printed}");
    }
}
