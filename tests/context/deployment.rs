//! Files that AIWG deployed, and its baseline.

use serde_json::json;

use super::*;

const RULE: &str = ".claude/rules/commits.md";
const SOURCE: &str = "../home/aiwg/agentic/code/frameworks/sdlc/rules/commits.md";

/// Deploys a fixture as `RULE`, with a manifest that matches it.
fn deploy(sandbox: &Sandbox, fixture: &str) {
    sandbox.place(RULE, fixture);
    let manifest = json!({"managed": {"commits.md": {"hash": hash(sandbox.read(RULE)), "source": "bundled", "version": "1", "frameworkSlug": "sdlc"}}});
    sandbox.write(".claude/rules/.aiwg-manifest.json", manifest.to_string());
}

#[test]
fn an_edit_of_the_same_size_is_stale_and_cannot_be_approved() {
    let sandbox = Sandbox::with_ledger();
    deploy(&sandbox, "rule-deployed.md");
    let before = sandbox.scan();
    assert_eq!(record(&before, RULE)["trust"], "generated");

    sandbox.place(RULE, "rule-packaged.md");
    let after = sandbox.scan();
    assert_eq!(
        (&record(&after, RULE)["trust"], &after["totals"]["bytes"]),
        (&json!("stale"), &before["totals"]["bytes"])
    );
    assert_eq!(sandbox.error(1, &APPROVE), "baseline-integrity");
    assert_eq!(sandbox.error(1, &[&APPROVE[..], &[RULE]].concat()), "baseline-integrity");
}

#[test]
fn a_package_that_moved_on_makes_its_deployment_stale() {
    let sandbox = Sandbox::new();
    deploy(&sandbox, "rule-deployed.md");
    sandbox.place(SOURCE, "rule-deployed.md");
    for (name, marker) in [("managed", ".aiwg-managed"), ("own", "notes.md")] {
        sandbox.write(&format!("../home/aiwg/agentic/code/addons/{name}/SKILL.md"), "Packaged");
        sandbox.write(&format!(".claude/skills/{name}/SKILL.md"), "Edited");
        sandbox.write(&format!(".claude/skills/{name}/{marker}"), "");
    }
    let scan = || sandbox.ok(&["scan", "--package-root", &sandbox.outside("aiwg")]);
    assert_eq!(
        column(&scan()["records"], "trust"),
        ["generated", "stale", "user-authored", "user-authored"]
    );

    sandbox.write(SOURCE, "Newer");
    let report = scan();
    assert_eq!(
        (&record(&report, RULE)["trust"], &record(&report, RULE)["packaged_bytes"]),
        (&json!("stale"), &json!(5))
    );
    assert_eq!(sandbox.error(2, &["scan", "--package-root", "."]), "no-package");
}

#[test]
fn being_generated_exempts_a_file_from_nothing() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("CLAUDE.md", "Notes");
    sandbox.approve(&[]);
    deploy(&sandbox, "rule-deployed.md");
    assert_eq!(sandbox.failures(), ["unapproved"]);
    deploy(&sandbox, "memory-malicious.md");
    assert_eq!(sandbox.failures(), ["quarantined", "unapproved"]);
}

#[test]
fn a_broken_manifest_hides_no_drift() {
    let sandbox = Sandbox::new();
    deploy(&sandbox, "rule-deployed.md");
    sandbox.write(".claude/rules/.aiwg-manifest.json", "{");
    assert_eq!(sandbox.failures(), ["broken-manifest", "no-baseline"]);
}

#[test]
fn an_aiwg_baseline_is_signed_only_where_it_still_holds() {
    let sandbox = Sandbox::with_ledger();
    let files = [
        ("CLAUDE.md", "memory-reviewed.md", "user-authored"),
        ("AGENTS.md", "memory-reviewed.md", "user-authored"),
        ("GEMINI.md", "memory-malicious.md", "generated"),
        (RULE, "rule-superseded.md", "superseded"),
    ];
    let mut baseline = json!({"schemaVersion": "aiwg.context-memory-firewall-baseline/v1", "files": {"gone.md": {}}});
    for (path, fixture, trust) in files {
        sandbox.place(path, fixture);
        baseline["files"][path] = json!({"digest": hash(sandbox.read(path)), "trust": trust});
    }
    sandbox.place("AGENTS.md", "memory-changed.md");
    sandbox.write("baseline.json", format!("\u{feff}{baseline}"));

    sandbox.ok(&["import", "baseline.json", "--format", "aiwg-baseline"]);
    assert!(sandbox.failures().contains(&"no-baseline".to_owned()));

    let approval = sandbox.approve(&["--aiwg-baseline", "baseline.json"]);
    assert_eq!(column(&approval["approved"], "path"), [RULE, "CLAUDE.md"]);
    assert_eq!(record(&sandbox.scan(), RULE)["trust"], "superseded");
    assert_eq!(
        sandbox.error(2, &[&APPROVE[..], &["--aiwg-baseline", "CLAUDE.md"]].concat()),
        "bad-baseline"
    );
}
