//! What two owners see of each other's proposals, and what a policy file leaves out.

use serde_json::json;

use crate::common::{Sandbox, text};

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

#[test]
fn a_second_owner_reads_a_proposed_policy_and_votes_for_that_one() {
    let (sandbox, second) = two_owners();
    let belief = sandbox.remember("The build passes");
    sandbox.set_policy("quorum = 2\nreceipts = false");
    sandbox.set_policy(&format!(
        "quorum = 2\nstale_after = 'PT36H'\n[[probes]]\nbelief = '{belief}'\ncommand = ['make']"
    ));
    assert!(sandbox.run(&["status"]).stdout.contains("`credence policy proposals`"));
    let listed = sandbox.run(&["policy", "proposals"]).stdout;
    assert!(
        listed.contains("+receipts = false\n") && listed.contains("+command = [\"make\"]\n"),
        "{listed}"
    );

    let proposals = sandbox.ok(&["policy", "proposals"])["proposals"].take();
    let wanted = proposals.as_array().unwrap().iter().find(|it| it["policy"]["receipts"] == true);
    let id = text(&wanted.unwrap()["id"]);
    let toml = sandbox.run(&["policy", "show", "--proposal", &id[..8]]).stdout;
    sandbox.write("policy.toml", &toml);
    assert_eq!(sandbox.ok(&["policy", "set", "policy.toml", "--key", &second])["effective"], true);
    assert_eq!(sandbox.run(&["policy", "show"]).stdout, toml);
    assert_eq!(sandbox.ok(&["policy", "proposals"])["proposals"], json!([]));
    assert_eq!(sandbox.error(2, &["policy", "show", "--proposal", &id]), "unknown-id");
}

#[test]
fn a_partial_context_policy_keeps_the_built_in_values_of_its_own_name() {
    let sandbox = Sandbox::with_ledger();
    let policies = || sandbox.ok(&["policy", "show"])["context_policies"].take();
    let mut expected = policies();
    sandbox.set_policy(
        "[context_policies.Review]\nmax_sensitivity = 'confidential'\n[context_policies.ci]\nroles = ['probe']",
    );
    expected["review"]["max_sensitivity"] = json!("confidential");
    expected["ci"] = expected["default"].clone();
    expected["ci"]["roles"] = json!(["probe"]);
    assert_eq!(policies(), expected);
}

#[test]
fn review_is_given_to_another_role_only_on_stated_terms() {
    let sandbox = Sandbox::with_ledger();
    sandbox.note("The vault code is 4711", &["--sensitivity", "secret"]);
    sandbox.note("Builds take a minute", &[]);
    let mut toml = "[context_policies.Review]\nroles = ['reviewer', 'agent']\n".to_owned();
    for (name, value) in [
        ("truth", "['unverified']"),
        ("retrieval", "['restricted']"),
        ("security", "['clean']"),
        ("max_sensitivity", "'internal'"),
        ("max_age", "'never'"),
    ] {
        sandbox.write("policy.toml", &toml);
        let error = &sandbox.exits(2, &["policy", "set", "policy.toml"])["error"];
        assert!(error["message"].to_string().contains(&format!("state its `{name}`")), "{error}");
        toml += &format!("{name} = {value}\n");
    }
    assert_eq!(sandbox.error(1, &["recall", "--policy", "review"]), "authority");
    sandbox.set_policy(&toml);
    let answer = sandbox.ok(&["recall", "--policy", "review"]);
    assert_eq!(crate::column(&answer["accepted"], "statement"), ["Builds take a minute"]);
    // Taking a role away grants nothing.
    sandbox.set_policy("[context_policies.review]\nroles = ['owner']");
}
