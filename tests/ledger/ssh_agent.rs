//! Signing through a real ssh-agent, while others use the store.

use std::fs;

use crate::{
    common::{Sandbox, succeeds, text},
    openssh::{SshAgent, ssh_keygen_accepts},
};

const REMEMBER: &str = "credence remember \"note $$\" --evidence model_inference:chat";

/// Founds a ledger with a key that the agent uses only after a confirmation.
fn found<'a>(sandbox: &'a Sandbox, init: &[&str]) -> SshAgent<'a> {
    let (agent, key) = (SshAgent::start(sandbox, &[]), sandbox.ssh_key("owner", &[]));
    agent.add(&["-c", &key]);
    agent.exits(0, &[&["init", "--key", &format!("{key}.pub")], init].concat());
    agent
}

fn truth(sandbox: &Sandbox, belief: &str) -> String {
    text(&sandbox.ok(&["show", belief])["truth"])
}

#[test]
fn it_signs_events_and_checkpoints_beside_identities_of_other_kinds() {
    let sandbox = Sandbox::new();
    let (agent, key) = (SshAgent::start(&sandbox, &[]), sandbox.ssh_key("owner", &[]));
    let public = format!("{key}.pub");
    assert_eq!(agent.run(&["init", "--key", &public]).code, 3);

    // With no `-V`, the certificate is valid for ever.
    let other = sandbox.ssh_key("other", &["-t", "rsa", "-b", "1024"]);
    succeeds(sandbox.program("ssh-keygen").args(["-s", &key, "-I", "id", &format!("{other}.pub")]));
    agent.add(&[&other, &key]);
    fs::remove_file(&key).unwrap();
    assert_eq!(agent.run(&["init", "--key", &public]).stderr, "");
    let belief = sandbox.remember("a note");
    assert_eq!(sandbox.error(3, &["promote", &belief, "--reason", "fine"]), "ssh-agent");
    agent.exits(0, &["promote", &belief, "--reason", "fine"]);
    assert!(ssh_keygen_accepts(&sandbox, 6, false));
    sandbox.write("pin", agent.run(&["checkpoint"]).stdout);
    sandbox.ok(&["verify", "--checkpoint", "pin"]);
}

#[test]
fn others_write_while_it_asks_and_the_decision_still_goes_in() {
    // In format 1 each of a promotion's two events needs a signature.
    for (format, confirmations) in [("1", 2), ("2", 1)] {
        let sandbox = Sandbox::new();
        let agent = found(&sandbox, &["--format", format]);
        let belief = sandbox.remember("a note");
        // If the store were held, the write would fail, and so would the confirmation.
        agent.when_asked(REMEMBER);
        agent.exits(0, &["promote", &belief, "--reason", "fine"]);
        assert_eq!(agent.times_asked(), confirmations);
        assert_eq!(truth(&sandbox, &belief), "supported");
        assert_eq!(sandbox.ok(&["log", "--kind", "merge"])["events"].as_array().unwrap().len(), 1);

        sandbox.write("pin", agent.run(&["checkpoint"]).stdout);
        assert_eq!(sandbox.ok(&["verify", "--checkpoint", "pin"])["void"], 0);
    }
}

#[test]
fn a_decision_that_a_demotion_overtook_is_refused_and_not_written() {
    let sandbox = Sandbox::new();
    let agent = found(&sandbox, &[]);
    let (kept, doubted) = (sandbox.remember("one note"), sandbox.remember("another note"));
    let other = sandbox.ssh_key("bea", &[]);
    agent.exits(0, &["key", "add", &other, "--name", "bea", "--role", "reviewer"]);
    agent.when_asked(&format!("credence quarantine {doubted} --reason odd --key {other}"));
    let refused = agent.exits(1, &["promote", &kept, &doubted, "--reason", "fine"]);
    assert_eq!(refused["error"]["code"], "precondition");
    assert_eq!([truth(&sandbox, &kept), truth(&sandbox, &doubted)], ["unverified"; 2]);
    assert_eq!(sandbox.ok(&["verify"])["void"], 0);
}

#[test]
fn with_no_agent_key_to_carry_it_a_decision_is_signed_again() {
    let sandbox = Sandbox::new();
    let agent = found(&sandbox, &[]);
    let (belief, moved) = (sandbox.remember("a note"), sandbox.outside("moved"));
    fs::rename(sandbox.agent_key(), &moved).unwrap();
    agent.when_asked(&format!("{REMEMBER} --key {moved}"));
    let gave_up = agent.exits(3, &["promote", &belief, "--reason", "fine"]);
    assert_eq!(gave_up["error"]["code"], "log-moved");

    agent.when_asked(&format!("[ -e done ] || {REMEMBER} --key {moved} && touch done"));
    agent.exits(0, &["promote", &belief, "--reason", "fine"]);
    assert_eq!(truth(&sandbox, &belief), "supported");
}

#[test]
fn a_declined_confirmation_says_why_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let agent = found(&sandbox, &[]);
    let (belief, events) = (sandbox.remember("a note"), sandbox.events());
    agent.when_asked("false");
    let error = &agent.exits(3, &["promote", &belief, "--reason", "fine"])["error"];
    assert!(text(&error["message"]).contains("not confirmed"), "{error}");
    assert_eq!((agent.times_asked(), sandbox.events()), (1, events));
}
