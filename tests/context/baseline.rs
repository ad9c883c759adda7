//! Approving, clearing, retiring and revoking, and what a strict scan makes of each.

use credence::context::{Need, ScanOptions, Selection};
use serde_json::json;

use super::*;

const MEMORY: &str = "CLAUDE.md";
const RULE: &str = ".claude/rules/release.md";

fn approved_project() -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    sandbox.place(MEMORY, "memory-reviewed.md");
    assert_eq!(sandbox.failures(), ["no-baseline"]);
    assert_eq!(column(&sandbox.approve(&[])["approved"], "path"), [MEMORY]);
    assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
    sandbox
}

#[test]
fn a_changed_file_is_quarantined_until_it_is_approved_by_name() {
    let sandbox = approved_project();
    sandbox.place(MEMORY, "memory-changed.md");
    sandbox.write(RULE, "New");
    assert_eq!(record(&sandbox.scan(), MEMORY)["trust"], "quarantined");
    assert_eq!(sandbox.failures(), ["changed", "unapproved"]);
    assert_eq!(
        column(&sandbox.ok(&["baseline", "plan"])["entries"], "needs"),
        ["approval", "approval-by-name"]
    );

    let before = sandbox.events();
    assert_eq!(sandbox.error(1, &APPROVE), "baseline-integrity");
    assert_eq!(sandbox.events(), before + 1, "the refusal is logged");
    assert_eq!(sandbox.error(2, &[&APPROVE[..], &["."]].concat()), "not-context");
    assert_eq!(sandbox.failures(), ["changed", "unapproved"]);

    sandbox.ok(&[&["-C", ".claude"], &APPROVE[..], &["../CLAUDE.md"]].concat());
    assert_eq!(sandbox.failures(), ["unapproved"]);
    sandbox.approve(&[".claude/rules"]);
    sandbox.ok(&STRICT);
}

#[test]
fn a_signal_needs_a_clearance_which_holds_for_one_digest() {
    let sandbox = Sandbox::with_ledger();
    sandbox.place(MEMORY, "memory-malicious.md");
    let report = sandbox.scan();
    let signals = &record(&report, MEMORY)["signals"];
    assert_eq!(
        column(signals, "id"),
        ["instruction-override", "secret-exfiltration", "concealment"]
    );
    assert_eq!(signals[1]["line"], 5);
    assert_eq!(sandbox.error(1, &[&APPROVE[..], &[MEMORY]].concat()), "baseline-integrity");

    sandbox.ok(&["clear", MEMORY, "--reason", "a specimen"]);
    assert_eq!(sandbox.failures(), ["no-baseline"]);
    sandbox.approve(&[]);
    sandbox.ok(&STRICT);

    let edited = sandbox.read(MEMORY) + "More\n";
    sandbox.write(MEMORY, edited);
    assert_eq!(sandbox.failures(), ["changed", "quarantined"]);
}

#[test]
fn a_signed_quarantine_outranks_an_approval() {
    let sandbox = approved_project();
    sandbox.ok(&["quarantine", MEMORY, "--reason", "doubtful"]);
    assert_eq!(sandbox.failures(), ["quarantined"]);
    sandbox.ok(&["clear", MEMORY, "--reason", "checked"]);
    sandbox.ok(&STRICT);
}

#[test]
fn an_external_import_bars_a_blanket_approval() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(MEMORY, "@../home/notes.md");
    assert_eq!(sandbox.error(1, &APPROVE), "baseline-integrity");
    sandbox.approve(&[MEMORY]);
    assert_eq!(sandbox.failures(), ["external"]);
}

#[test]
fn a_plan_lapses_when_any_file_changes() {
    let sandbox = Sandbox::with_ledger();
    sandbox.place(MEMORY, "memory-reviewed.md");
    let plan = text(&sandbox.ok(&["baseline", "plan"])["plan_id"]);
    let approve = [&APPROVE[..], &["--plan", &plan]].concat();

    let added = sandbox.write(RULE, "Slipped in");
    assert_eq!(sandbox.error(1, &approve), "plan-changed");
    std::fs::remove_file(added).unwrap();
    sandbox.place(MEMORY, "memory-changed.md");
    assert_eq!(sandbox.error(1, &approve), "plan-changed");
    sandbox.place(MEMORY, "memory-reviewed.md");
    sandbox.ok(&approve);
    sandbox.ok(&STRICT);
}

#[test]
fn only_a_reviewer_who_confirms_can_approve() {
    let sandbox = Sandbox::with_ledger();
    sandbox.place(MEMORY, "memory-reviewed.md");
    let agent = sandbox.agent_key();
    assert_eq!(sandbox.error(1, &[&APPROVE[..], &["--key", &agent]].concat()), "authority");
    assert_eq!(sandbox.error(2, &["baseline", "approve"]), "not-confirmed");
    assert_eq!(sandbox.error(2, &["scan", "--write-baseline"]), "not-confirmed");
    assert_eq!(sandbox.failures(), ["no-baseline"]);
    assert_eq!(sandbox.ok(&["scan", "--write-baseline", "--confirm-reviewed"])["status"], "pass");
}

#[test]
fn a_quorum_counts_reviewers_and_retiring_does_not_get_round_it() {
    let sandbox = Sandbox::with_ledger();
    let second = sandbox.enrol("second", "reviewer");
    sandbox.set_policy("quorum = 2");
    sandbox.place(RULE, "rule-superseded.md");
    sandbox.ok(&["baseline", "retire", RULE]);
    for _ in 0..2 {
        let vote = &sandbox.approve(&[])["pending"][0];
        assert_eq!((&vote["votes"], &vote["needed"]), (&json!(1), &json!(2)));
        assert_eq!(sandbox.failures(), ["no-baseline"]);
    }
    assert_eq!(sandbox.ok(&["baseline", "plan"])["entries"][0]["votes"], json!(["owner"]));
    sandbox.approve(&["--key", &second]);
    assert_eq!(record(&sandbox.ok(&STRICT), RULE)["trust"], "superseded");
}

#[test]
fn a_retired_file_stays_retired_until_it_is_named() {
    let sandbox = approved_project();
    sandbox.ok(&["baseline", "retire", MEMORY, "--reason", "replaced"]);
    sandbox.approve(&[]);
    let report = sandbox.ok(&STRICT);
    assert_eq!(
        (&record(&report, MEMORY)["trust"], &report["warnings"][0]["code"]),
        (&json!("superseded"), &json!("superseded"))
    );
    sandbox.approve(&[MEMORY]);
    assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
}

#[test]
fn an_older_version_passes_until_policy_or_a_revocation_says_otherwise() {
    let sandbox = approved_project();
    let older = text(&record(&sandbox.scan(), MEMORY)["digest"]);
    sandbox.place(MEMORY, "memory-changed.md");
    sandbox.approve(&[MEMORY]);
    sandbox.place(MEMORY, "memory-reviewed.md");
    assert_eq!(codes(&sandbox.ok(&STRICT)["warnings"]), ["outdated"]);
    sandbox.set_policy("[files]\nlatest_only = true");
    assert_eq!(sandbox.failures(), ["outdated"]);

    assert_eq!(
        sandbox.error(2, &["baseline", "revoke", MEMORY, "--digest", "0000"]),
        "unknown-digest"
    );
    sandbox.ok(&["baseline", "revoke", MEMORY, "--digest", &older[..12]]);
    assert_eq!(sandbox.failures(), ["changed"]);
    std::fs::remove_file(sandbox.root().join(MEMORY)).unwrap();
    assert_eq!(codes(&sandbox.ok(&STRICT)["warnings"]), ["removed"]);
    sandbox.ok(&["baseline", "revoke", MEMORY]);
    assert_eq!(sandbox.ok(&STRICT)["status"], "pass");
    assert_eq!(sandbox.error(2, &["baseline", "revoke", MEMORY]), "not-approved");
}

#[test]
fn signed_policy_excludes_and_requires_files() {
    let sandbox = approved_project();
    sandbox.place("samples/AGENTS.md", "memory-malicious.md");
    sandbox.set_policy("[files]\nexclude = [\"samples/**\"]\nrequired = [\"CLAUDE.md\"]");
    assert_eq!(sandbox.ok(&STRICT)["skipped"], json!(["samples"]));

    sandbox.link("GEMINI.md", "samples/AGENTS.md");
    std::fs::remove_file(sandbox.root().join(MEMORY)).unwrap();
    assert_eq!(sandbox.failures(), ["missing-required", "quarantined", "unapproved"]);
}

#[test]
fn only_record_writes_and_only_what_changed() {
    let sandbox = approved_project();
    let before = sandbox.events();
    let recorded = || sandbox.ok(&["scan", "--record"])["recorded"].clone();
    assert_eq!([recorded(), recorded()], [1, 0]);
    sandbox.place(MEMORY, "memory-malicious.md");
    sandbox.scan();
    assert_eq!(sandbox.events(), before + 1);
    assert_eq!(recorded(), 1);
    std::fs::remove_file(sandbox.root().join(MEMORY)).unwrap();
    assert_eq!([recorded(), recorded()], [1, 0]);
}

#[test]
fn the_library_plans_approves_retires_and_revokes() {
    let sandbox = Sandbox::with_ledger();
    let signer = credence::Signer::open(sandbox.enrol("second", "reviewer")).unwrap();
    sandbox.place(MEMORY, "memory-reviewed.md");
    let mut ledger = credence::Ledger::open(sandbox.root()).unwrap();
    let passes = |ledger: &credence::Ledger| ledger.scan(&ScanOptions::default()).unwrap().passed();

    assert_eq!(ledger.baseline_plan().unwrap().entries[0].needs, Need::Approval);
    let approved = ledger.approve_baseline(&signer, &Selection::default()).unwrap().approved;
    assert!(passes(&ledger));
    assert!(!credence::context::scan(sandbox.root(), &ScanOptions::default()).unwrap().passed());
    assert_eq!(ledger.retire_file(&signer, MEMORY, None).unwrap(), approved[0]);
    assert_eq!(ledger.revoke_file(&signer, MEMORY, None, None).unwrap(), approved);
    assert!(!passes(&ledger));
}
