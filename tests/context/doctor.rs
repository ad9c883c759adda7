//! `doctor`.

use super::*;

/// The ids of the checks with this status.
fn checks(report: &Value, status: &str) -> Vec<String> {
    let all = report["checks"].as_array().unwrap().iter();
    all.filter(|check| check["status"] == status).map(|check| text(&check["id"])).collect()
}

#[test]
fn context_only_warns_unless_it_is_strict() {
    let sandbox = Sandbox::new();
    sandbox.place("CLAUDE.md", "memory-reviewed.md");
    assert_eq!(checks(&sandbox.ok(&["doctor"]), "warn"), ["context", "ledger", "hooks"]);
    assert_eq!(checks(&sandbox.exits(1, &["doctor", "--strict-context"]), "fail"), ["context"]);

    sandbox.ok(&["init", "--name", "owner"]);
    sandbox.approve(&[]);
    sandbox.ok(&["doctor", "--strict-context", "--provider", "claude"]);
    let report = sandbox.exits(1, &["doctor", "--strict-context", "--context-budget-tokens", "3"]);
    assert_eq!(codes(&report["context"]["violations"]), ["over-budget"]);
}

#[test]
fn each_warning_goes_when_its_cause_does() {
    let sandbox = Sandbox::with_ledger();
    assert_eq!(checks(&sandbox.ok(&["doctor"]), "warn"), ["key", "owners", "hooks"]);

    let key = sandbox.enrol("second", "owner");
    succeeds(sandbox.program("ssh-keygen").args(["-q", "-p", "-N", "a passphrase", "-f", &key]));
    sandbox.ok(&["setup", "claude"]);
    sandbox.approve(&[]);
    assert_eq!(sandbox.ok(&["doctor", "--key", &key])["status"], "pass");
}

#[test]
fn a_log_that_cannot_be_mended_fails() {
    let sandbox = Sandbox::with_ledger();
    let paths = sandbox.ok(&["status"])["paths"].clone();
    std::fs::remove_dir_all(text(&paths["sled"])).unwrap();
    let journal = std::fs::read_to_string(text(&paths["journal"])).unwrap();
    std::fs::write(text(&paths["journal"]), journal.repeat(2)).unwrap();
    assert_eq!(checks(&sandbox.exits(1, &["doctor"]), "fail"), ["store"]);
}
