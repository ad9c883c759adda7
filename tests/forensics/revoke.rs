//! `key revoke --since` puts all that a key vouched for back before a reviewer.

use crate::{
    common::{Sandbox, column},
    scene::ids,
};

#[test]
fn what_a_stolen_key_raised_approved_cleared_or_enrolled_is_withdrawn() {
    let sandbox = Sandbox::with_ledger();
    let (key, accomplice) =
        (sandbox.enrol("stolen", "reviewer"), sandbox.ssh_key("accomplice", &[]));
    let signed = |command: &[&str]| sandbox.ok(&[&["--key", &key], command].concat());
    let [honest, raised] = ["Honest", "Raised"].map(|statement| sandbox.remember(statement));
    let cleared = sandbox.promoted("Cleared");
    sandbox.ok(&["quarantine", &cleared, "--reason", "doubt"]);
    sandbox.write("AGENTS.md", "Honest.\n");
    signed(&["promote", &honest, "--reason", "fine"]);
    signed(&["baseline", "approve", "--confirm-reviewed"]);
    let since = sandbox.events().to_string();

    sandbox.write("CLAUDE.md", "Planted.\n");
    signed(&["promote", &raised, "--reason", "trust me"]);
    signed(&["baseline", "approve", "--confirm-reviewed", "CLAUDE.md"]);
    signed(&["clear", &cleared, "--reason", "trust me"]);
    signed(&[
        "key",
        "add",
        &format!("{accomplice}.pub"),
        "--name",
        "accomplice",
        "--role",
        "agent",
    ]);
    assert_eq!(ids(&sandbox.ok(&["recall"])["accepted"]).len(), 3);
    sandbox.ok(&["scan", "--strict"]);
    let before = sandbox.tip();

    sandbox.ok(&["key", "revoke", "stolen", "--since", &since, "--reason", "laptop stolen"]);
    assert_eq!(ids(&sandbox.ok(&["recall"])["accepted"]), [honest]);
    assert_eq!(
        column(&sandbox.ok(&["replay"])["beliefs"], "reason"),
        ["null", "unverified", "quarantined"]
    );
    assert_eq!(
        column(&sandbox.exits(1, &["scan", "--strict"])["violations"], "path"),
        ["CLAUDE.md"]
    );
    let note = ["--key", &accomplice, "remember", "More", "--evidence", "model_inference:chat"];
    assert_eq!(sandbox.error(1, &note), "authority");
    let inbox = sandbox.ok(&["review"]).to_string();
    assert!([&raised, "CLAUDE.md"].iter().all(|item| inbox.contains(item)), "{inbox}");

    for target in [&raised, &cleared, "CLAUDE.md"] {
        assert_eq!(
            column(&sandbox.ok(&["why", target])["history"], "kind").last().unwrap(),
            "revoke"
        );
    }
    let diff = sandbox.ok(&["diff", &before]);
    assert_eq!(
        ["beliefs", "files", "keys"].map(|kind| diff[kind].as_array().unwrap().len()),
        [2, 1, 2]
    );
    assert_eq!(
        column(&sandbox.ok(&["labels", "--history", "CLAUDE.md"])["changes"], "approved"),
        ["true", "false"]
    );

    sandbox.promote(&raised);
    assert_eq!(sandbox.ok(&["why", &raised])["vouched_by"], "owner");
    sandbox.ok(&["verify"]);
}
