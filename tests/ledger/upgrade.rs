//! Format 1 keeps working, and `credence upgrade` leads to format 2.

use serde_json::{Value, json};

use crate::common::{Sandbox, text};

fn in_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--format", "1"]);
    sandbox
}

fn versions(report: &Value) -> Value {
    json!([report["format"], report["rules"]])
}

fn format_check(sandbox: &Sandbox) -> Value {
    let checks = sandbox.ok(&["doctor"])["checks"].take();
    checks.as_array().unwrap().iter().find(|check| check["id"] == "format").unwrap().clone()
}

#[test]
fn a_new_ledger_is_in_format_2_and_needs_no_upgrade() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    assert_eq!(versions(&sandbox.ok(&["upgrade"])), json!([2, 2]));
    let status = sandbox.ok(&["status"]);
    assert_eq!((versions(&status), &status["events"]), (json!([2, 2]), &json!(2)));
    assert_eq!(format_check(&sandbox)["status"], "pass");
}

#[test]
fn a_setting_of_format_2_names_the_upgrade_and_works_after_it() {
    let sandbox = in_format_1();
    sandbox.write("policy.toml", "receipts = false\nbelief_quorum = 1\nrequire_touch = false");
    sandbox.ok(&["policy", "set", "policy.toml"]);
    sandbox.write(
        "policy.toml",
        "belief_quorum = 2\nmay_lower = ['system', 'probe']\nmax_copy_age = '1h'",
    );
    let refused = sandbox.exits(1, &["policy", "set", "policy.toml"]);
    assert!(text(&refused["error"]["hint"]).contains("credence upgrade"));
    assert_eq!(versions(&sandbox.ok(&["upgrade", "--dry-run"])), json!([1, 1]));
    assert_eq!(versions(&sandbox.ok(&["upgrade"])), json!([2, 2]));
    sandbox.ok(&["policy", "set", "policy.toml"]);
    let policy = sandbox.ok(&["policy", "show"]);
    assert_eq!(
        json!([policy["belief_quorum"], policy["may_lower"], policy["max_copy_age"]]),
        json!([2, ["probe", "system"], "1h"])
    );
    assert_eq!(versions(&sandbox.ok(&["verify"])), json!([2, 2]));
}

#[test]
fn at_quorum_2_one_owner_only_votes() {
    let sandbox = in_format_1();
    let second = sandbox.enrol("bea", "owner");
    sandbox.write("policy.toml", "quorum = 2");
    sandbox.ok(&["policy", "set", "policy.toml"]);
    assert_eq!(sandbox.error(1, &["upgrade", "--key", &sandbox.agent_key()]), "authority");
    assert_eq!(sandbox.ok(&["upgrade"])["effective"], false);
    assert_eq!(versions(&sandbox.ok(&["status"])), json!([1, 1]));
    assert_eq!(versions(&sandbox.ok(&["upgrade", "--key", &second])), json!([2, 2]));
}

#[test]
fn doctor_names_the_keys_that_can_overrule_a_reviewer_until_the_upgrade() {
    let sandbox = in_format_1();
    sandbox.enrol("nightly", "probe");
    let check = format_check(&sandbox);
    assert!(text(&check["message"]).contains("nightly can promote"), "{check}");
    assert!(text(&check["fix"]).contains("credence upgrade"));
}

#[test]
fn a_key_that_cannot_show_a_touch_cannot_require_one() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    sandbox.write("policy.toml", "require_touch = true");
    assert_eq!(sandbox.error(1, &["policy", "set", "policy.toml"]), "touch");
}

#[test]
fn verify_can_be_told_whose_checkpoints_count() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--name", "ada"]);
    let signed = sandbox.ok(&["checkpoint", "--key", &sandbox.agent_key()]);
    sandbox.write("pin", text(&signed["checkpoint"]));
    let audit = sandbox.ok(&["verify", "--checkpoint", "pin"]);
    assert_eq!(audit["checkpoint_signer"]["principal"], "agent");
    let audit = sandbox.exits(1, &["verify", "--checkpoint", "pin", "--checkpoint-signer", "ada"]);
    assert_eq!(audit["violations"][0]["rule"], "checkpoint");
}

#[test]
fn one_reviewer_does_not_meet_a_belief_quorum_of_2_and_a_probe_cannot_stand_in() {
    let sandbox = Sandbox::with_ledger();
    let (second, probe) = (sandbox.enrol("bea", "reviewer"), sandbox.enrol("ci", "probe"));
    sandbox.set_policy("belief_quorum = 2");
    let id = sandbox.remember("Deploys are on Tuesdays");
    let served = || sandbox.ok(&["recall"])["accepted"].as_array().unwrap().len();
    sandbox.promote(&id);
    sandbox.ok(&["evidence", "add", &id, "tool_result:calendar", "--key", &probe]);
    let promote = |key| ["promote", &id, "--reason", "checked", "--key", key];
    assert_eq!((sandbox.error(1, &promote(&probe)).as_str(), served()), ("evidence-gate", 0));
    sandbox.ok(&promote(&second));
    assert_eq!(served(), 1);
}
