//! Writing the first two tiers, and how they scan.

use serde_json::json;

use super::*;

#[test]
fn the_users_text_is_kept_and_a_second_run_changes_nothing() {
    let saved_on_windows =
        format!("\u{feff}{}", fixture("instructions").trim_end().replace('\n', "\r\n"));
    let sandbox = project();
    sandbox.write("AGENTS.md", &saved_on_windows);
    sandbox.exits(1, &["context", "build", "--check"]);
    assert_eq!(sandbox.read("AGENTS.md"), saved_on_windows);

    sandbox.ok(&["context", "build"]);
    let built = sandbox.read("AGENTS.md");
    assert!(built.starts_with(&saved_on_windows) && built.contains("1 skill, 1 rule"));
    assert!(!built.replace("\r\n", "").contains('\n'));

    let extended = built + "Written below the block.";
    sandbox.write("AGENTS.md", &extended);
    sandbox.replace(INDEX, "\n", "\r\n");
    assert_eq!(sandbox.ok(&["context", "build"])["up_to_date"], true);
    sandbox.ok(&["context", "build", "--check"]);
    assert_eq!(sandbox.read("AGENTS.md"), extended);
}

#[test]
fn entries_have_six_fields_and_gaps_are_reported() {
    let sandbox = project();
    sandbox.write(".claude/skills/new/SKILL.md", "---\ndescription: Unreviewed words.\n---\n");
    let built = sandbox.ok(&["context", "build"]);
    let index = sandbox.read(INDEX);
    let expected = "- Purpose: Ships the site with … to production.\n\
                    - When to use: Use when a release is tagged.\n\
                    - When not to use: Previews of a branch\n\
                    - Search phrases: go live; rollout\n\
                    - Stable id: `skill:deploy`\n\
                    - Verification: The status page shows the new version.\n";
    assert!(index.contains(expected) && index.contains("- When to use: (not stated)"), "{index}");
    assert!(!index.contains("Unreviewed") && !index.contains("skill:new"));
    assert_eq!(column(&built["withheld"], "reason"), ["unapproved"]);
    let fields = ["when_to_use", "when_not_to_use", "search_phrases", "verification"];
    assert_eq!(
        built["missing_fields"],
        json!([{"id": "rule:testing", "path": RULE, "fields": fields}])
    );
}

#[test]
fn output_is_generated_until_the_sources_move_on() {
    let sandbox = project();
    let built = sandbox.ok(&["context", "build"]);
    assert_eq!(sandbox.trust(INDEX), "generated");
    sandbox.exits(1, &["scan", "--strict"]);
    sandbox.as_told(&built["approve"]);
    sandbox.ok(&["scan", "--strict"]);
    assert_eq!(sandbox.trust("AGENTS.md"), "generated");
    assert_eq!(sandbox.ok(&["context", "load", "quickref:index"])["text"], sandbox.read(INDEX));

    sandbox.replace(SKILL, "is tagged", "is signed");
    sandbox.approve(&[SKILL]);
    assert_eq!([sandbox.trust("AGENTS.md"), sandbox.trust(INDEX)], ["stale", "stale"]);
    assert_eq!(sandbox.error(1, &["context", "load", "quickref:index"]), "stale");
    sandbox.exits(1, &["context", "build", "--check"]);
    sandbox.build_and_approve();
    sandbox.ok(&["scan", "--strict"]);
}

#[test]
fn a_marker_of_ones_own_earns_nothing() {
    let sandbox = project();
    sandbox.write("GEMINI.md", "<!-- credence:begin -->\nMy own words.\n<!-- credence:end -->\n");
    sandbox.write(INDEX, "<!-- credence:quickref inline -->\nMy own words.\n");
    for path in ["GEMINI.md", INDEX] {
        assert_eq!(sandbox.trust(path), "stale");
        let approve = ["baseline", "approve", "--confirm-reviewed", path];
        assert_eq!(sandbox.error(1, &approve), "baseline-integrity");
    }
}

#[test]
#[cfg(unix)]
fn links_stay_links_and_nothing_outside_is_written() {
    use std::os::unix::fs::symlink;
    let sandbox = project();
    let outside = sandbox.home().join("notes.md");
    fs::write(&outside, "Mine.\n").unwrap();
    symlink("AGENTS.md", sandbox.root().join("CLAUDE.md")).unwrap();
    symlink(&outside, sandbox.root().join("GEMINI.md")).unwrap();
    symlink(sandbox.home(), sandbox.root().join(".credence/quickrefs")).unwrap();
    assert_eq!(sandbox.error(2, &["context", "build"]), "in-the-way");
    assert!(!sandbox.home().join("index.md").exists());

    fs::remove_file(sandbox.root().join(".credence/quickrefs")).unwrap();
    assert_eq!(column(&sandbox.ok(&["context", "build"])["skipped"], "path"), ["GEMINI.md"]);
    assert!(sandbox.root().join("CLAUDE.md").is_symlink());
    assert_eq!(sandbox.read("CLAUDE.md").matches("credence:begin").count(), 1);
    assert_eq!(fs::read_to_string(outside).unwrap(), "Mine.\n");
}

#[test]
fn each_provider_gets_one_bridge_and_loses_no_file() {
    let sandbox = project();
    let hosts = |arguments: &[&str]| {
        let files = sandbox.ok(&[&["context", "build"], arguments].concat())["files"].clone();
        column(&files, "path").into_iter().filter(|path| path != INDEX).collect::<Vec<_>>()
    };
    // A new WARP.md or CLAUDE.md would stop those clients reading AGENTS.md.
    assert_eq!(hosts(&["--provider", "warp,claude,hermes"]), ["AGENTS.md"]);
    sandbox.write("CLAUDE.md", "@AGENTS.md\n");
    sandbox.write("WARP.md", "");
    assert_eq!(hosts(&[]), ["AGENTS.md", "WARP.md"]);
    assert_eq!(
        hosts(&["--provider", "gemini", "--provider", "copilot"]),
        [".github/copilot-instructions.md", "AGENTS.md", "GEMINI.md", "WARP.md"]
    );
    assert_eq!(sandbox.error(2, &["context", "build", "--provider", "nobody"]), "unknown-provider");
}

#[test]
fn damage_and_duplicates_name_the_file_and_nothing_is_written() {
    let sandbox = project();
    let refused = |code: &str, path: &str| {
        let error = &sandbox.exits(2, &["context", "build"])["error"];
        assert_eq!(error["code"], code);
        assert!(text(&error["message"]).contains(path), "{error}");
        assert_eq!(sandbox.read("AGENTS.md"), fixture("instructions"));
        assert!(!sandbox.root().join(INDEX).exists());
        assert!(
            column(&sandbox.exits(1, &["context", "check"])["violations"], "code")
                .contains(&code.into())
        );
    };
    let damaged = sandbox.write("WARP.md", "<!-- credence:begin -->\nMy notes.\n");
    refused("damaged-block", "WARP.md");
    fs::remove_file(damaged).unwrap();

    sandbox.write(".claude/skills/other/SKILL.md", "---\nid: deploy\n---\nSomething else.\n");
    sandbox.approve(&[]);
    refused("duplicate-id", ".claude/skills/other/SKILL.md");
    assert_eq!(sandbox.error(2, &["context", "load", "skill:deploy"]), "duplicate-id");
}

#[test]
fn budgets_hold_however_many_assets_there_are() {
    let sandbox = project();
    let folders = [".claude/agents", ".claude/commands", ".claude/rules", ".claude/behaviors"];
    for (folder, number) in folders.iter().flat_map(|it| (0..110).map(move |number| (it, number))) {
        let name = format!("{}x{number}", "鑫龘".repeat(12));
        sandbox.write(&format!("{folder}/{name}.md"), format!("Note {number} on {folder}.\n"));
    }
    sandbox.approve(&[]);
    let built = sandbox.build_and_approve();
    assert!(built["bridge_tokens"].as_u64().unwrap() <= 500);
    assert!(built["quickref_tokens"].as_u64().unwrap() <= 1_500);
    assert!(sandbox.read(INDEX).contains("the first 100 of 110 agents"));
    assert_eq!(sandbox.ok(&["context", "check"])["warnings"], json!([]));

    folders.iter().for_each(|folder| fs::remove_dir_all(sandbox.root().join(folder)).unwrap());
    sandbox.ok(&["context", "build"]);
    assert_eq!(fs::read_dir(sandbox.root().join(".credence/quickrefs")).unwrap().count(), 1);
}
