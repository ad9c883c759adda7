//! Moving always-loaded text to Tier 3.

use super::*;

const MOVED: &str = ".credence/rules/testing.md";

#[test]
fn a_rule_moves_after_a_preview_and_awaits_approval() {
    let sandbox = project();
    let preview = sandbox.ok(&["context", "demote", RULE]);
    assert_eq!(preview["applied"], false);
    assert!(!sandbox.root().join(MOVED).exists() && sandbox.read(RULE) == fixture("testing"));

    let demotion = sandbox.ok(&["context", "demote", RULE, "--yes"]);
    assert_eq!(sandbox.read(MOVED), fixture("testing"));
    let route = "Run `credence context load rule:testing` before work on: Fixtures; Clocks.\n";
    assert_eq!(sandbox.read(RULE), format!("# Testing\n\n{route}"));
    assert_eq!(sandbox.error(1, &["context", "load", "rule:testing"]), "unapproved");
    sandbox.exits(1, &["scan", "--strict"]);

    sandbox.as_told(&demotion["approve"]);
    assert_eq!(
        sandbox.ok(&["scan", "--strict"])["totals"]["startup_tokens"],
        preview["startup_tokens_after"]
    );
    assert!(preview["startup_tokens_after"].as_u64() < preview["startup_tokens_before"].as_u64());
    assert_eq!(sandbox.ok(&["context", "load", "rule:testing"])["text"], fixture("testing"));
    assert_eq!(sandbox.found("fake clock"), ["rule:testing"]);
    assert_eq!(sandbox.error(2, &["context", "demote", RULE, "--yes"]), "nothing-to-move");
}

#[test]
fn sections_move_and_the_rest_and_the_bridge_stay() {
    let sandbox = project();
    sandbox.replace("AGENTS.md", "\n", "\r\n");
    sandbox.build_and_approve();
    let before = sandbox.read("AGENTS.md");
    let bridge = &before[before.find("<!-- credence:begin").unwrap()..];
    let arguments = ["--section", "Style", "--section", "Database", "--when", "first", "--yes"];
    sandbox.ok(&[&["context", "demote", "AGENTS.md"], &arguments[..]].concat());

    let route = |name| format!("Run `credence context load rule:{name}` first.");
    let (database, style) = (route("database"), route("style"));
    let kept = format!(
        "# Shop\n\nNever push to main.\n\n## Database\n\n{database}\n\n## Style\n\n{style}\n\n"
    );
    assert_eq!(sandbox.read("AGENTS.md"), kept.replace('\n', "\r\n") + bridge);
    let moved =
        sandbox.read(".credence/rules/database.md") + &sandbox.read(".credence/rules/style.md");
    assert_eq!(before, format!("# Shop\r\n\r\nNever push to main.\r\n\r\n{moved}{bridge}"));
}

#[test]
fn a_whole_instruction_file_moves_without_its_bridge() {
    let sandbox = project();
    sandbox.build_and_approve();
    let demotion = sandbox.ok(&["context", "demote", "AGENTS.md", "--name", "Shop notes", "--yes"]);
    assert_eq!(sandbox.read(".credence/rules/shop-notes.md"), fixture("instructions") + "\n");
    sandbox.as_told(&demotion["approve"]);
    sandbox.build_and_approve();
    sandbox.ok(&["scan", "--strict"]);
    sandbox.ok(&["context", "check", "--strict"]);
}

#[test]
fn one_demotion_after_another_can_be_approved_as_told() {
    let sandbox = project();
    sandbox.build_and_approve();
    for section in ["Database", "Style"] {
        let arguments = ["context", "demote", "AGENTS.md", "--section", section, "--yes"];
        sandbox.as_told(&sandbox.ok(&arguments)["approve"]);
    }
    sandbox.build_and_approve();
    sandbox.ok(&["scan", "--strict"]);
}

#[test]
fn copies_share_one_destination_and_strangers_do_not() {
    let sandbox = project();
    let (copy, stranger) = (".roo/rules/testing.md", ".kiro/steering/testing.md");
    sandbox.write(copy, fixture("testing"));
    sandbox.write(stranger, "Load tests run on Fridays.\n");
    assert_eq!(sandbox.ok(&["context", "demote", RULE, "--yes"])["copies"][0], copy);
    sandbox.ok(&["context", "demote", copy, "--yes"]);
    assert_eq!(sandbox.error(2, &["context", "demote", stranger, "--yes"]), "duplicate-id");
    assert_eq!(sandbox.read(MOVED), fixture("testing"));
    assert_eq!(sandbox.read(stranger), "Load tests run on Fridays.\n");
}

#[test]
fn an_edit_of_ours_lifts_no_quarantine() {
    let sandbox = project();
    sandbox.ok(&["quarantine", RULE, "AGENTS.md", "--reason", "in doubt"]);
    assert_eq!(sandbox.error(1, &["context", "demote", RULE, "--yes"]), "quarantined");
    assert_eq!(sandbox.error(1, &["context", "build"]), "quarantined");
    assert_eq!(sandbox.error(2, &["context", "demote", SKILL, "--yes"]), "not-always-loaded");
    assert!(!sandbox.root().join(MOVED).exists());
}
