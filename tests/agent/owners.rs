//! What two owners see of each other's proposals, and what a policy file leaves out.

use serde_json::json;

use crate::common::Sandbox;

/// A ledger with a quorum of two, and the key of its second owner.
fn two_owners() -> (Sandbox, String) {
    let sandbox = Sandbox::with_ledger();
    let second = sandbox.enrol("second", "owner");
    sandbox.set_policy("quorum = 2");
    (sandbox, second)
}

#[test]
fn a_key_that_awaits_votes_is_revoked_by_name_or_fingerprint() {
    let (sandbox, second) = two_owners();
    for by_name in [true, false] {
        let name = format!("ci-{by_name}");
        let public = sandbox.enrol(&name, "probe") + ".pub";
        sandbox.ok(&["key", "add", &public, "--name", &name, "--role", "sentinel"]);
        let fingerprint = credence::read_public_key(&public).unwrap().to_string();
        let typed = if by_name { &name } else { &fingerprint };
        let revoked = sandbox.ok(&["key", "revoke", typed, "--reason", "it leaked"]);
        assert_eq!(
            (&revoked["revoked"], &revoked["cancelled"]),
            (&json!([]), &json!([fingerprint]))
        );
        assert_eq!(sandbox.ok(&["status"])["waiting_for_votes"], json!([]));
        let vote = ["key", "add", &public, "--name", &name, "--role", "probe", "--key", &second];
        assert_eq!(sandbox.error(1, &vote), "precondition");
    }
}
