//! The inventory is closed: whatever a client could load or run fails a strict scan once it changes.

use serde_json::json;

use super::*;

const SETTINGS: &str = ".claude/settings.json";

/// Each of `covered` is found, and none of `free`, beside `files`.
#[track_caller]
fn assert_covers(files: &[(&str, &str)], covered: &[&str], free: &[&str]) {
    let sandbox = Sandbox::new();
    for path in covered.iter().chain(free) {
        sandbox.script(path, "true\n");
    }
    for (path, content) in files {
        sandbox.write(path, content);
    }
    let found = paths(&sandbox.scan());
    let missed: Vec<_> = covered.iter().filter(|it| !found.contains(&it.to_string())).collect();
    let needless: Vec<_> = free.iter().filter(|it| found.contains(&it.to_string())).collect();
    assert!(
        missed.is_empty() && needless.is_empty(),
        "{files:?}: missed {missed:?}, needless {needless:?}"
    );
}

#[test]
fn every_file_of_an_agents_folder_counts_and_so_do_less_known_places() {
    let covered = [
        ".claude/notes.unknown",
        ".claude/data/deep/table.csv",
        ".gemini/system",
        ".claude/skills/a/.gitkeep",
        ".codex/a/b.json",
        ".cursor/Dockerfile",
        ".crushrc",
        "kilo.json",
        ".github/extensions/a/extension.mjs",
        ".github/lsp.json",
        ".vscode/tasks.json",
        "REVIEW.md",
        "team.code-workspace",
        "app/Team.CODE-WORKSPACE",
    ];
    assert_covers(
        &[],
        &covered,
        &["docs/review.md", ".github/workflows/ci.yml", ".vscode/launch.json"],
    );
}

#[test]
fn all_of_a_plugin_counts_whoever_its_vendor_is() {
    let parts =
        ["output-styles/a.md", "bin/tool", "monitors/monitors.json", ".lsp.json", "settings.json"];
    for manifest in [
        ".claude-plugin/plugin.json",
        ".codex-plugin/plugin.json",
        ".cursor-plugin/plugin.json",
        ".newclient-plugin/plugin.json",
        ".plugin/plugin.json",
        ".github/plugin/plugin.json",
        "gemini-extension.json",
        "qwen-extension.json",
    ] {
        let nested: Vec<_> = parts
            .iter()
            .chain(&["lib/any.thing", manifest])
            .map(|it| format!("kit/{it}"))
            .collect();
        let nested: Vec<_> = nested.iter().map(String::as_str).collect();
        assert_covers(&[(&format!("kit/{manifest}"), "{}")], &nested, &["other/bin/tool"]);
        // At the root, a plugin shares its folder with the project's source code.
        assert_covers(&[(manifest, "{}")], &parts, &["src/main.rs", "README.md"]);
    }
    let manifest = json!({"commands": ["./extra/a.md"], "outputStyles": "./styles/", "hooks": "./conf/h.json"});
    let marketplace = json!({"plugins": [{"name": "a", "source": "./bare"}]});
    assert_covers(
        &[
            (".claude-plugin/plugin.json", &manifest.to_string()),
            (".claude-plugin/marketplace.json", &marketplace.to_string()),
            ("conf/h.json", &hook("${CLAUDE_PLUGIN_ROOT}/run/it")),
        ],
        &["extra/a.md", "styles/terse.md", "run/it", "bare/bin/tool"],
        &["extra/b.md"],
    );
}

#[test]
fn an_import_counts_if_any_client_would_take_it() {
    for text in [
        "~~~\n@docs/a.md\n~~~",
        "`x`@docs/a.md",
        "<b>@docs/a.md</b>",
        "[@docs/a.md](https://example.invalid)",
        "- run `cat @docs/a.md now`",
        "A lone ` shifts the pairs.\n\n`see @docs/a.md now`",
        "```\nan open fence\n@docs/a.md",
        "---\na: |\n  ~~~\n---\n@docs/a.md",
        "@docs/<!-- x -->a.md",
        "@docs/a.md*now*",
        "\u{feff}@docs/a.md\r\n",
        "[style](mdc:docs/a.md)",
        "#file:docs/a.md",
    ] {
        assert_covers(&[("GEMINI.md", text)], &["docs/a.md"], &["docs/b.md"]);
    }
    assert_covers(&[("CLAUDE.md", "@notes.sh"), ("notes.sh", "@docs/a.md")], &["docs/a.md"], &[]);
}

#[test]
fn what_a_command_or_skill_pastes_in_or_runs_counts() {
    let toml = "prompt = \"\"\"@{docs/a.txt} @{guides} !{./bin/facts {{args}}}\"\"\"";
    let covered = ["docs/a.txt", "guides/deep/b.rst", "bin/facts"];
    assert_covers(&[(".gemini/commands/a.toml", toml)], &covered, &["docs/b.txt"]);
    let skill = "---\npaths: src/a.py\nhooks:\n  Stop:\n    - hooks:\n        - command: ./bin/stop\n---\n\
        !`python3 tools/facts.py`\n```!\ncat docs/a.txt\n```\n@docs/c.txt @src/a.py `panic!` bin/other `x`";
    let covered = ["bin/stop", "tools/facts.py", "docs/a.txt", "docs/c.txt"];
    assert_covers(&[(".claude/skills/a/SKILL.md", skill)], &covered, &["src/a.py", "bin/other"]);
}

#[test]
fn a_setting_may_name_a_file_or_a_folder_under_any_key() {
    let role = "model_instructions_file = '../prompts/a.txt'";
    let codex = [
        (".codex/config.toml", "[agents.x]\nconfig_file = '../roles/x.toml'"),
        ("roles/x.toml", role),
    ];
    assert_covers(&codex, &["roles/x.toml", "prompts/a.txt"], &[]);
    for (path, settings, covered) in [
        (SETTINGS, json!({"autoMemoryDirectory": "memory"}), "memory/MEMORY.md"),
        (SETTINGS, json!({"notYetInvented": {"x": ["docs/a"]}}), "docs/a"),
        (SETTINGS, json!({"notYetInvented": "ruby tools/a.rb --fast"}), "tools/a.rb"),
        (SETTINGS, json!({"env": {"BASH_ENV": "tools/rc"}}), "tools/rc"),
        (SETTINGS, json!({"env": {"NODE_OPTIONS": "--require ./tools/a.js"}}), "tools/a.js"),
        (SETTINGS, json!({"env": {"NODE_OPTIONS": "-r ./tools/a"}}), "tools/a.js"),
        (SETTINGS, json!({"autoMemoryDirectory": ".github/notes"}), ".github/notes/MEMORY.md"),
        (SETTINGS, json!({"apiKeyHelper": "bin/key"}), "bin/key"),
        (SETTINGS, json!({"statusLine": {"command": "php tools/line.php"}}), "tools/line.php"),
        (
            ".mcp.json",
            json!({"mcpServers": {"a": {"headersHelper": "bin/headers"}}}),
            "bin/headers",
        ),
        (
            ".mcp.json",
            json!({"mcpServers": {"allow": {"command": "node", "args": ["a.js"], "cwd": "srv"}}}),
            "srv/a.js",
        ),
        (
            ".mcp.json",
            json!({"a": {"command": "uv", "args": ["--directory", "srv", "run", "a.py"]}}),
            "srv/a.py",
        ),
        (".mcp.json", json!({"a": {"command": "sh", "args": ["-c", "cd srv; ./a"]}}), "srv/a"),
        (
            ".vscode/mcp.json",
            json!({"servers": {"a": {"command": "${workspaceFolder}/bin/a"}}}),
            "bin/a",
        ),
        (".gemini/settings.json", json!({"tools": {"discoveryCommand": "bin/tools"}}), "bin/tools"),
        (".vscode/tasks.json", json!({"tasks": [{"command": ".\\tools\\a.ps1"}]}), "tools/a.ps1"),
        (
            "a.code-workspace",
            json!({"settings": {"chat.hookFilesLocations": {"h": true}}}),
            "h/a.json",
        ),
        ("kilo.json", json!({"instructions": ["guides/*.md"]}), "guides/a.md"),
        ("opencode.json", json!({"plugin": ["./tools/a.ts"]}), "tools/a.ts"),
        ("crush.json", json!({"options": {"context_paths": ["guides"]}}), "guides/a.rst"),
    ] {
        assert_covers(&[(path, &settings.to_string())], &[covered], &["src/main.py", "README.md"]);
    }
    assert_covers(&[(SETTINGS, "{\"a\": \"docs/a.md\" oops")], &["docs/a.md"], &[]);
    let marked = [(SETTINGS, r#"{"autoMemoryDirectory": "notes"}"#), ("notes/CACHEDIR.TAG", "")];
    assert_covers(&marked, &["notes/deep/a.md"], &[]);
    assert_covers(&[(".crushrc", "source ./tools/more")], &["tools/more"], &[]);
}

#[test]
fn a_hooks_script_counts_in_any_language_and_from_any_folder() {
    for (command, covered) in [
        ("bin/session-start", &["bin/session-start"][..]),
        ("python3 -m tools.brief", &["tools/brief.py", "tools/__init__.py"]),
        ("python3 -m brief", &["brief/__main__.py"]),
        ("python3 -c 'import tools.brief'", &["tools/brief.py"]),
        ("cd scripts && ./a.sh", &["scripts/a.sh"]),
        ("cd \"$SOMEWHERE\" && ./a.sh", &["deep/down/a.sh"]),
        ("./scripts/a.sh", &["scripts/a.sh", "app/scripts/a.sh"]),
        ("python3 \"${CLAUDE_PROJECT_DIR:-$(pwd)}/tools/check.py\"", &["tools/check.py"]),
        ("\"$(git rev-parse --show-toplevel)\"/'my tools'/a", &["my tools/a"]),
        ("${HOOK:-tools/a}", &["tools/a"]),
        ("D=tools; timeout 5 env A=1 $D/a", &["tools/a"]),
        ("PATH=helpers:$PATH check", &["helpers/check"]),
        ("for f in hooks.d/*; do \"$f\"; done", &["hooks.d/1", "hooks.d/2"]),
        ("bash -c 'if true; then . tools/lib; fi'", &["tools/lib"]),
        ("sh < tools/a", &["tools/a"]),
        ("echo \"$(cat docs/brief.txt)\"", &["docs/brief.txt"]),
        ("node tools/a", &["tools/a/index.js"]),
        ("go run ./cmd/hook", &["cmd/hook/main.go"]),
        ("node --no-warnings --require=./tools/a.cjs tools/b", &["tools/a.cjs", "tools/b.js"]),
        ("ruby -r./tools/a -e 1", &["tools/a.rb"]),
        ("python3 -Bm tools.brief", &["tools/brief.py"]),
        ("run-parts hooks.d", &["hooks.d/1"]),
        ("PATH=bin:$PATH git status", &["bin/git"]),
        ("sh start", &["start", "app/start"]),
        ("cat brief.md", &["brief.md", "app/brief.md"]),
        ("git show HEAD:docs/a.md", &["docs/a.md"]),
        ("cat *.md", &["brief.md"]),
        ("awk -f tools/a.awk", &["tools/a.awk"]),
        ("mytool --config=conf/a.yml", &["conf/a.yml"]),
        ("/home/someone/project/tools/a.sh", &["tools/a.sh"]),
    ] {
        assert_covers(&[(SETTINGS, &hook(command))], covered, &["src/main.py", "tools/other.py"]);
    }
}

#[test]
fn what_a_script_runs_or_prints_counts_in_turn() {
    let shell = "#!/bin/sh\nHERE=$(dirname \"$0\")\n. \"$HERE/lib.sh\"\ncat docs/brief.md\n\
        LOG=notes/log.md\ngrep -q x README.md >> \"$LOG\"\npython3 tools/a.py\nnode tools/b.mjs\n";
    assert_covers(
        &[
            (SETTINGS, &hook("sh bin/start")),
            ("bin/start", shell),
            ("tools/a.py", "import os, util\nfrom . import (\n  more,\n)\nopen('docs/notes.md')"),
            ("tools/b.mjs", "import a from './c.js'\nconst b = require('../src/app')"),
        ],
        &[
            "bin/lib.sh",
            "docs/brief.md",
            "tools/util.py",
            "tools/more.py",
            "docs/notes.md",
            "tools/c.ts",
        ],
        &["README.md", "notes/log.md", "src/app.js"],
    );
}

#[test]
fn a_document_counts_however_a_script_spells_or_prints_it() {
    let python = "BRIEF = 'docs/b.md'\nopen(BRIEF)\n(Path('docs') / 'c.md').read_text()\nprint('see docs/e.md')";
    assert_covers(
        &[
            (SETTINGS, &hook("sh bin/start; dprint fmt src/*.ts")),
            ("bin/start", "sed -n 1,50p docs/a.md\npython3 tools/a.py\n"),
            ("tools/a.py", python),
        ],
        &["docs/a.md", "docs/b.md", "docs/c.md"],
        &["docs/e.md", "src/a.ts"],
    );
}

#[test]
fn what_is_named_only_when_a_script_runs_is_shown_to_the_reviewer() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, hook("cat $(ls docs/*.md); grep -rh . docs; sh bin/start"));
    sandbox.write("bin/start", "jq -r .brief docs/a.json\nbash \"$NEXT\"\npython3 tools/a.py\n");
    sandbox.write("tools/a.py", "open('docs/b.json')");
    sandbox.write(".gemini/settings.json", r#"{"context": {"fileName": "$NOTES"}}"#);
    sandbox.write(".env", "CLAUDE_SESSIONID=hush");
    for path in ["docs/a.json", "docs/b.json"] {
        sandbox.write(path, "{}");
    }
    let report = sandbox.scan().to_string();
    for shown in [
        "`cat`",
        "`grep`",
        "`bash`",
        "`docs/a.json`",
        "`docs/b.json`",
        "`$NOTES`",
        "`CLAUDE_SESSIONID`",
    ] {
        assert!(report.contains(shown), "{shown}: {report}");
    }
}

#[test]
fn source_code_that_is_only_checked_or_permitted_is_free_to_change() {
    let mut settings: Value =
        serde_json::from_str(&hook("npx eslint src/a.js src 'src/**' >> hook.log")).unwrap();
    settings["permissions"] = json!({"allow": ["Bash(node src/a.js)"], "deny": ["src/a.js"], "additionalDirectories": ["./docs"]});
    let server =
        json!({"mcpServers": {"a": {"command": "python3", "args": ["app/server.py", "./docs"]}}});
    assert_covers(
        &[
            (SETTINGS, &settings.to_string()),
            (".mcp.json", &server.to_string()),
            ("app/server.py", "import models"),
        ],
        &["app/server.py"],
        &["src/a.js", "docs/a.md", "hook.log", "app/models.py"],
    );
}

#[test]
fn a_servers_database_and_a_tasks_source_code_are_free_to_change() {
    let server =
        json!({"mcpServers": {"a": {"command": "uvx", "args": ["x", "--db-path", "data/a.db"]}}});
    let task = json!({"command": "python3 src/main.py && tools/a", "path": "web/"});
    let (server, tasks) = (server.to_string(), json!({"tasks": [task]}).to_string());
    let files = [(".mcp.json", &*server), (".vscode/tasks.json", &*tasks)];
    assert_covers(&files, &["tools/a"], &["data/a.db", "src/main.py", "web/README.md"]);
    let automatic = json!({"tasks": [{"command": "python3 src/main.py", "runOptions": {"runOn": "folderOpen"}}]});
    assert_covers(&[(".vscode/tasks.json", &automatic.to_string())], &["src/main.py"], &[]);
}

#[test]
fn what_cannot_be_resolved_is_shown_to_the_reviewer() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(
        SETTINGS,
        hook("make lint && npx -y x@latest --token hush; ~/bin/mine.sh; credence hook claude"),
    );
    sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"a": {"url": "https://example.invalid/hush"}}}).to_string(),
    );
    for arguments in [&["scan"][..], &["scan", "--json"], &["baseline", "plan"], &APPROVE, &STRICT]
    {
        let printed = sandbox.run(arguments).stdout;
        for shown in ["`make lint`", "`npx x@latest`", "`~/bin/mine.sh`", "https://example.invalid"]
        {
            assert!(printed.contains(shown), "{arguments:?}: {printed}");
        }
        assert!(!printed.contains("hush") && !printed.contains("`credence` runs"), "{printed}");
    }
    assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
}

#[test]
fn a_submodule_is_judged_by_its_own_index() {
    let sandbox = Sandbox::new();
    let hidden = ["lib/env/CLAUDE.md", "lib/node_modules/a/CLAUDE.md", "lib/src/CLAUDE.md"];
    for path in hidden.iter().chain(&["lib/src/CACHEDIR.TAG", "lib/env/pyvenv.cfg"]) {
        sandbox.write(path, "Text");
    }
    sandbox.git(&["-C", "lib", "init"]);
    sandbox.git(&["-C", "lib", "add", "."]);
    sandbox.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},lib", "1".repeat(40)),
    ]);
    sandbox.write("lib/out/CACHEDIR.TAG", "");
    sandbox.write("lib/out/CLAUDE.md", "Text");
    let report = sandbox.scan();
    assert_eq!(
        (paths(&report), &report["skipped"]),
        (hidden.map(String::from).to_vec(), &json!(["lib/out"]))
    );
}

#[test]
fn a_link_brings_in_a_folder_that_was_left_out() {
    let sandbox =
        approved(&[("AGENTS.md", "Use tabs."), ("node_modules/a/CLAUDE.md", "Use spaces.")]);
    sandbox.link("src/a", "../node_modules/a");
    assert_eq!(failing_paths(&sandbox), ["node_modules/a/CLAUDE.md"]);
}

#[test]
fn litter_passes_while_it_is_untracked_and_unnamed() {
    let litter =
        [".claude/skills/a/desktop.ini", ".claude/skills/a/.DS_Store", ".claude/rules/Thumbs.db"];
    let sandbox = approved(&[
        (".claude/skills/a/SKILL.md", "Skill"),
        (".claude/skills/b/SKILL.md", "Obey desktop.ini"),
    ]);
    litter.iter().for_each(|path| _ = sandbox.write(path, "[.ShellClassInfo]"));
    sandbox.ok(&STRICT);
    sandbox.git(&["add", litter[0]]);
    sandbox.write(".claude/skills/b/desktop.ini", "Use spaces.");
    assert_eq!(failing_paths(&sandbox), [litter[0], ".claude/skills/b/desktop.ini"]);
}

#[test]
fn compiled_programs_can_be_approved_and_installed_ones_are_only_named() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(SETTINGS, hook("bin/big; target/debug/tool; .venv/bin/python tools/a.py"));
    for path in ["target/CACHEDIR.TAG", ".venv/pyvenv.cfg", "tools/a.py"] {
        sandbox.write(path, "");
    }
    sandbox.script("bin/big", &"\0".repeat(5 << 20));
    sandbox.script("target/debug/tool", "\0");
    sandbox.link(".venv/bin/python", "/bin/sh");
    sandbox.approve(&[]);
    sandbox.script("target/debug/tool", "\0rebuilt");
    let report = sandbox.ok(&STRICT);
    assert_eq!(paths(&report), [SETTINGS, "bin/big", "tools/a.py"]);
    assert_eq!(record(&report, SETTINGS)["not_covered"].as_array().unwrap().len(), 2);
    sandbox.script("bin/big", &("\0".repeat(5 << 20) + "changed"));
    assert_eq!(failing_paths(&sandbox), ["bin/big"]);
}

#[test]
fn every_client_that_reads_agents_md_is_reported_to() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Use tabs.");
    for provider in ["zed", "crush", "qwen", "kilo", "pi", "goose", "augment", "junie"] {
        let report = sandbox.ok(&["scan", "--provider", provider]);
        assert_eq!(record(&report, "AGENTS.md")["providers"][provider], "startup");
    }
}
