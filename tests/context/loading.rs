//! An approval binds how a file loads, as well as its bytes.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;

const GUARD: &str = "bin/guard";

/// An approved project with a hook, two examples and a link, in a ledger of each format.
fn projects() -> Vec<Sandbox> {
    let project = |format| {
        let sandbox = Sandbox::new();
        sandbox.ok(&["init", "--name", "ana", "--format", format]);
        sandbox.write(".claude/settings.json", hook("bin/guard && python3 bin/check.py"));
        sandbox.script(GUARD, "#!/bin/sh\nexit 2\n");
        sandbox.script("bin/check.py", "#!/usr/bin/env python3\npass\n");
        sandbox.write("examples/a/CLAUDE.md", "Use tabs.");
        sandbox.write("examples/b/CLAUDE.md", "Use spaces.");
        sandbox.write("examples/skills/c/SKILL.md", "Skill");
        sandbox.link("CLAUDE.md", "examples/a/CLAUDE.md");
        sandbox.link(".claude/skills/c", "../../examples/skills/c");
        sandbox.approve(&[]);
        assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
        sandbox
    };
    ["1", "2"].map(project).into()
}

fn remove(sandbox: &Sandbox, path: &str) {
    fs::remove_file(sandbox.root().join(path)).unwrap();
}

#[test]
fn a_new_or_swapped_link_needs_approval_and_a_removed_one_does_not() {
    for sandbox in projects() {
        remove(&sandbox, "CLAUDE.md");
        sandbox.ok(&STRICT);
        sandbox.link("CLAUDE.md", "examples/b/CLAUDE.md");
        sandbox.link(".claude/rules/a.md", "../../examples/a/CLAUDE.md");
        sandbox.link(".claude/skills/d", "../../examples/skills/c");
        assert_eq!(sandbox.failures(), ["loading-changed"]);
        let changed =
            ["examples/a/CLAUDE.md", "examples/b/CLAUDE.md", "examples/skills/c/SKILL.md"];
        assert_eq!(failing_paths(&sandbox), changed);
        assert_eq!(column(&sandbox.approve(&[])["approved"], "path"), changed);
        assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
    }
}

#[test]
fn a_new_import_of_an_approved_file_needs_approval() {
    let sandbox = approved(&[("CLAUDE.md", "Use tabs."), ("examples/AGENTS.md", "Use spaces.")]);
    sandbox.write("CLAUDE.md", "@examples/AGENTS.md");
    sandbox.approve(&["CLAUDE.md"]);
    let violation = &sandbox.exits(1, &STRICT)["violations"][0];
    assert_eq!([&violation["code"], &violation["path"]], ["loading-changed", "examples/AGENTS.md"]);
    assert!(sandbox.run(&["baseline", "plan"]).stdout.contains("`CLAUDE.md` brings it in"));
    sandbox.approve(&[]);
    sandbox.ok(&STRICT);
}

#[test]
fn a_lost_executable_bit_is_approved_only_by_name() {
    const SCRIPT: &str = ".claude/skills/a/run";
    let sandbox = Sandbox::with_ledger();
    sandbox.script(SCRIPT, "#!/bin/sh\n");
    sandbox.approve(&[]);
    fs::set_permissions(sandbox.root().join(SCRIPT), fs::Permissions::from_mode(0o644)).unwrap();
    assert_eq!(sandbox.error(1, &APPROVE), "baseline-integrity");
    sandbox.approve(&[SCRIPT]);
    sandbox.ok(&STRICT);
}

#[test]
fn what_a_format_1_baseline_lacks_is_called_newly_covered_before_and_after_an_upgrade() {
    let sandbox = &projects()[0];
    sandbox.write(".claude/notes.csv", "a,b");
    sandbox.link("app/CLAUDE.md", "../examples/b/CLAUDE.md");
    for is_upgraded in [false, true] {
        let messages = column(&sandbox.exits(1, &STRICT)["violations"], "message");
        assert!(
            messages.len() == 2 && messages.iter().all(|it| it.contains("newly covered")),
            "{messages:?}"
        );
        sandbox.ok(if is_upgraded { &APPROVE } else { &["upgrade"] });
    }
    sandbox.ok(&STRICT);
}

#[test]
fn a_link_made_after_the_plan_is_not_signed_with_it() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("examples/CLAUDE.md", "Use tabs.");
    let plan = text(&sandbox.ok(&["baseline", "plan"])["plan_id"]);
    sandbox.link("CLAUDE.md", "examples/CLAUDE.md");
    assert_eq!(sandbox.error(1, &[&APPROVE[..], &["--plan", &plan]].concat()), "plan-changed");
}

#[test]
fn a_script_that_can_no_longer_run_fails() {
    for sandbox in projects() {
        fs::set_permissions(sandbox.root().join(GUARD), fs::Permissions::from_mode(0o644)).unwrap();
        assert_eq!(
            (sandbox.failures(), failing_paths(&sandbox)),
            (vec!["loading-changed".into()], vec![GUARD.into()])
        );

        // Python takes either line end, and the shell does not.
        sandbox.script("bin/check.py", "#!/usr/bin/env python3\r\npass\r\n");
        sandbox.script(GUARD, "#!/bin/sh\r\nexit 2\r\n");
        assert_eq!(failing_paths(&sandbox), [GUARD]);
        sandbox.approve(&[GUARD]);
        sandbox.ok(&STRICT);
    }
}

#[test]
fn line_ends_that_git_would_give_a_script_fail_before_the_next_checkout() {
    for sandbox in projects() {
        sandbox.write(".gitattributes", "*.bat eol=crlf\n*.py eol=crlf\n");
        sandbox.ok(&STRICT);
        sandbox.write(".gitattributes", "bin/* eol=crlf\n");
        assert_eq!(failing_paths(&sandbox), [GUARD]);
    }
}

#[test]
fn a_script_that_is_swapped_or_gone_fails() {
    for sandbox in projects() {
        remove(&sandbox, GUARD);
        assert_eq!(sandbox.failures(), ["missing-script"]);
        for (target, code) in [
            ("/bin/true", "external"),
            ("check.py", "loading-changed"),
            ("absent", "missing-script"),
            (".", "missing-script"),
        ] {
            sandbox.link(GUARD, target);
            assert_eq!(sandbox.failures(), [code], "{target}");
            remove(&sandbox, GUARD);
        }
        sandbox.ok(&["baseline", "revoke", GUARD]);
        sandbox.ok(&STRICT);
    }
}

#[test]
fn what_a_fresh_checkout_rightly_lacks_is_not_missed() {
    let server = r#"{"mcpServers": {"a": {"command": "node", "args": ["server/a.js"]}}}"#;
    let settings = hook("node dist/a.js; [ -f bin/mine.sh ] && . bin/mine.sh");
    let lacking = ["server/a.js", "dist/a.js", "bin/mine.sh"].map(|path| (path, "true"));
    let sandbox = approved(
        &[&lacking[..], &[(".mcp.json", server), (".claude/settings.json", &settings)]].concat(),
    );
    lacking.iter().for_each(|(path, _)| remove(&sandbox, path));
    assert_eq!(column(&sandbox.ok(&STRICT)["warnings"], "code"), ["removed"; 3]);
}

#[test]
fn a_mark_does_not_free_an_approved_script() {
    let sandbox = approved(&[(".claude/settings.json", &hook("sh bin/guard")), (GUARD, "exit 2")]);
    sandbox.write("bin/CACHEDIR.TAG", "");
    sandbox.write(GUARD, "exit 0\n\0");
    assert_eq!(failing_paths(&sandbox), [GUARD]);
}

#[test]
fn people_are_told_of_a_change_and_programs_get_the_label() {
    let sandbox = approved(&[("CLAUDE.md", "Use tabs.")]);
    sandbox.write("CLAUDE.md", "Use tabs.\nAnd be brief.");
    for arguments in [&["scan"][..], &["baseline", "plan"], &["why", "CLAUDE.md"]] {
        let printed = sandbox.run(arguments).stdout;
        assert!(
            printed.contains("changed since review") && !printed.contains("quarantined"),
            "{printed}"
        );
    }
    assert_eq!(record(&sandbox.scan(), "CLAUDE.md")["trust"], "quarantined");
    sandbox.place("CLAUDE.md", "memory-malicious.md");
    assert!(!sandbox.run(&["scan"]).stdout.contains("changed since review"));
}
