//! P-256 keys and security keys. OpenSSH's `sk-dummy.so` stands in for a device.

use std::fs;

use credence::{Citation, Ledger, NewClaim, Quality, Signer};
use serde_json::Value;

use crate::{
    common::{Run, Sandbox, succeeds, text},
    openssh::{SshAgent, ssh_keygen_accepts},
};

/// Where Debian's `openssh-tests` puts it.
const DEVICE: &str = "/usr/lib/openssh/regress/misc/sk-dummy/sk-dummy.so";

#[track_caller]
fn with_device(sandbox: &Sandbox, device: &str, code: i32, arguments: &[&str]) -> Value {
    let mut command = sandbox.command(&[&["--json"], arguments].concat());
    let run = Run::from(command.env("SSH_SK_PROVIDER", device).output().unwrap());
    assert_eq!(run.code, code, "{arguments:?}\n{}\n{}", run.stdout, run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

fn device_key(sandbox: &Sandbox, name: &str, key_type: &str, options: &[&str]) -> String {
    sandbox.ssh_key(name, &[&["-t", key_type, "-w", DEVICE], options].concat())
}

fn promote(beliefs: &[String]) -> Vec<&str> {
    ["promote", "--reason", "checked"]
        .into_iter()
        .chain(beliefs.iter().map(String::as_str))
        .collect()
}

fn notes(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let mut ledger = Ledger::open(sandbox.root()).unwrap();
    let agent = Signer::open(ledger.agent_key_path().unwrap()).unwrap();
    let remember = |number| {
        let note = NewClaim::new(format!("note number {number}"))
            .citing(Citation::new(Quality::ModelInference, "chat"));
        ledger.remember(&agent, &note).unwrap().state.belief_id.to_string()
    };
    (0..count).map(remember).collect()
}

/// The lines of the journal from `position` on that carry a signature of their own.
fn signatures_from(sandbox: &Sandbox, position: u64) -> usize {
    let journal = fs::read(sandbox.path_of("journal")).unwrap();
    let events = ledger_format::Reader::new(&journal[..]).skip(position as usize);
    events.filter(|event| !event.as_ref().unwrap().signature().is_covered()).count()
}

fn check(sandbox: &Sandbox, id: &str) -> Value {
    let health: Value = serde_json::from_str(&sandbox.run(&["--json", "doctor"]).stdout).unwrap();
    health["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap().clone()
}

#[test]
fn a_p256_key_signs_from_a_file_and_through_an_agent_but_shows_no_touch() {
    let sandbox = Sandbox::new();
    let key = sandbox.ssh_key("owner", &["-t", "ecdsa"]);
    sandbox.ok(&["init", "--key", &key]);
    assert_eq!(sandbox.ok(&["key", "list"])["keys"][0]["type"], "ecdsa-sha2-nistp256");
    sandbox.promoted("from a file");

    // Half of an agent's signatures have the high `s`, which is not accepted as it is.
    let (agent, public) = (SshAgent::start(&sandbox, &[]), format!("{key}.pub"));
    agent.add(&[&key]);
    for belief in notes(&sandbox, 6) {
        agent.exits(0, &["promote", &belief, "--reason", "checked", "--key", &public]);
    }
    assert!(ssh_keygen_accepts(&sandbox, 0, false) && !ssh_keygen_accepts(&sandbox, 0, true));
    assert!(ssh_keygen_accepts(&sandbox, sandbox.events() - 1, false));
    sandbox.write("pin", agent.run(&["checkpoint", "--key", &public]).stdout);
    assert_eq!(sandbox.ok(&["verify", "--checkpoint", "pin"])["touched"], 0);
}

#[test]
fn format_1_refuses_the_new_types_and_names_the_upgrade() {
    let sandbox = Sandbox::new();
    let key = sandbox.ssh_key("p256", &["-t", "ecdsa"]);
    sandbox.error(2, &["init", "--format", "1", "--key", &key]);
    sandbox.ok(&["init", "--format", "1", "--name", "owner"]);
    let enrol = ["key", "add", &key, "--name", "bea", "--role", "reviewer"];
    assert!(text(&sandbox.exits(1, &enrol)["error"]["hint"]).contains("credence upgrade"));
    sandbox.ok(&["upgrade"]);
    sandbox.ok(&enrol);
}

#[test]
fn a_proof_of_possession_is_checked_and_kept() {
    let sandbox = Sandbox::with_ledger();
    let (key, other) = (sandbox.ssh_key("bea", &["-t", "ecdsa"]), sandbox.ssh_key("other", &[]));
    let line = sandbox.run(&["key", "prove", "--name", "Bea B", "--key", &key]).stdout;
    let add = |line: &str, name: &str| {
        let input = fs::File::open(sandbox.write("line", line)).unwrap();
        let mut add = sandbox.command(&["key", "add", "-", "--name", name, "--role", "reviewer"]);
        Run::from(add.stdin(input).output().unwrap())
    };
    assert!(add(&line, "ada").stderr.contains("asked to be enrolled as \"Bea B\""));
    let other = fs::read_to_string(format!("{other}.pub")).unwrap();
    let borrowed = format!("{} {}", other.trim(), &line[line.find("proof=").unwrap()..]);
    assert!(add(&borrowed, "Bea B").stderr.contains("another key"));
    assert_eq!(add(&format!("\u{feff}{}\r\n", line.trim()), "Bea B").code, 0);

    let journal = fs::read(sandbox.path_of("journal")).unwrap();
    let enrolment = ledger_format::Reader::new(&journal[..]).last().unwrap().unwrap();
    assert!(enrolment.extras().proof.is_some());
}

#[test]
fn doctor_cannot_tell_whether_an_agent_asks_first() {
    let sandbox = Sandbox::new();
    let (agent, key) = (SshAgent::start(&sandbox, &[]), sandbox.ssh_key("owner", &[]));
    agent.add(&[&key]);
    agent.exits(0, &["init", "--key", &format!("{key}.pub")]);
    let check = check(&sandbox, "key");
    assert_eq!(check["status"], "warn");
    assert!(text(&check["message"]).contains("cannot tell"), "{check}");
    assert!(text(&check["fix"]).contains("ssh-add -c"), "{check}");
}

#[test]
fn a_write_that_is_torn_inside_a_sitting_is_left_out_whole() {
    let sandbox = Sandbox::new();
    let (agent, key) = (SshAgent::start(&sandbox, &[]), sandbox.ssh_key("owner", &[]));
    agent.add(&[&key]);
    agent.exits(0, &["init", "--key", &format!("{key}.pub")]);
    let (beliefs, journal) = (notes(&sandbox, 3), sandbox.path_of("journal"));
    let (events, store) = (sandbox.events(), journal.parent().unwrap().display().to_string());
    let copy = |from: &str, to: &str| {
        _ = fs::remove_dir_all(to);
        succeeds(sandbox.program("cp").args(["-a", from, to]));
    };
    copy(&store, &sandbox.outside("before"));
    agent.exits(0, &promote(&beliefs));
    let whole = fs::read(&journal).unwrap();
    let cover_starts =
        whole[..whole.len() - 1].iter().rposition(|byte| *byte == b'\n').unwrap() + 1;
    for length in [cover_starts - 9, cover_starts, cover_starts + 9] {
        copy(&sandbox.outside("before"), &store);
        fs::write(&journal, &whole[..length]).unwrap();
        let cut = sandbox.write("cut", &whole[..length]).display().to_string();
        assert_eq!(sandbox.exits(1, &["verify", &cut])["events"], events);
        assert_eq!(sandbox.ok(&["verify"])["events"], events);
    }
}

#[test]
#[ignore = "needs openssh-tests"]
fn a_security_key_founds_a_ledger_and_promotes_50_beliefs_with_one_signature() {
    for key_type in ["ed25519-sk", "ecdsa-sk"] {
        let sandbox = Sandbox::new();
        let key = device_key(&sandbox, "owner", key_type, &[]);
        with_device(&sandbox, DEVICE, 0, &["init", "--key", &key]);
        let (beliefs, start) = (notes(&sandbox, 50), sandbox.events());

        let absent = with_device(&sandbox, &sandbox.outside("no-device.so"), 3, &promote(&beliefs));
        assert!(text(&absent["error"]["hint"]).contains("plug in"), "{absent}");
        assert_eq!(sandbox.events(), start);

        with_device(&sandbox, DEVICE, 0, &promote(&beliefs));
        assert_eq!(signatures_from(&sandbox, start), 1);
        let recalled = sandbox.ok(&["recall", "--limit", "100"]);
        assert_eq!(recalled["accepted"].as_array().unwrap().len(), 50);
        assert!(
            ssh_keygen_accepts(&sandbox, 0, false) && ssh_keygen_accepts(&sandbox, start, false)
        );
        let leaf =
            ledger_format::Hash::of(&[&fs::read(sandbox.root().join("sig/covered")).unwrap()]);
        assert!(
            fs::read(sandbox.root().join("sig/event")).unwrap().windows(32).any(|it| it == leaf.0)
        );

        let note = text(&with_device(&sandbox, DEVICE, 0, &["checkpoint"])["checkpoint"]);
        sandbox.write("pin", note);
        let proof = sandbox.run(&["prove", "inclusion", &start.to_string(), "--checkpoint", "pin"]);
        sandbox.write("proof", &proof.stdout);
        sandbox.ok(&["prove", "check", "proof", "--signer", &format!("{key}.pub")]);
        let mut bare: Value = serde_json::from_str(&proof.stdout).unwrap();
        bare.as_object_mut().unwrap().remove("cover").unwrap();
        sandbox.write("proof", bare.to_string());
        assert_eq!(sandbox.error(1, &["prove", "check", "proof", "--checkpoint", "pin"]), "proof");

        assert_eq!(sandbox.ok(&["verify", "--checkpoint", "pin"])["untouched"], 0);
        for command in
            [&["show", &beliefs[7]][..], &["log", "--limit", "3"], &["verify"], &["doctor"]]
        {
            assert!(sandbox.run(command).stdout.contains("touch"), "{command:?}");
        }
    }
}

#[test]
#[ignore = "needs openssh-tests"]
fn through_ssh_agent_a_security_key_is_asked_once_while_an_agent_writes() {
    let sandbox = Sandbox::new();
    let (agent, key) = (
        SshAgent::start(&sandbox, &["-P", DEVICE]),
        device_key(&sandbox, "owner", "ed25519-sk", &[]),
    );
    agent.add(&["-c", "-S", DEVICE, &key]);
    agent.exits(0, &["init", "--key", &format!("{key}.pub")]);
    let (beliefs, start) = (notes(&sandbox, 50), sandbox.events());

    agent.when_asked("false");
    assert!(text(&agent.exits(3, &promote(&beliefs))["error"]["hint"]).contains("touch"));
    assert_eq!(sandbox.events(), start);

    agent.when_asked("credence remember meanwhile --evidence model_inference:chat");
    agent.exits(0, &promote(&beliefs));
    assert_eq!(agent.times_asked(), 1);
    assert_eq!(sandbox.ok(&["recall", "--limit", "100"])["accepted"].as_array().unwrap().len(), 50);
    let audit = sandbox.ok(&["verify"]);
    assert_eq!((&audit["void"], &audit["untouched"]), (&0.into(), &0.into()));
}

#[test]
#[ignore = "needs openssh-tests"]
fn with_require_touch_an_untouched_signature_lowers_trust_but_raises_none() {
    let sandbox = Sandbox::new();
    let (owner, policy) =
        (sandbox.outside("owner"), sandbox.write("policy", "require_touch = true"));
    with_device(&sandbox, DEVICE, 0, &["key", "new", &owner, "--security-key"]);
    with_device(&sandbox, DEVICE, 0, &["init", "--key", &owner]);
    let lazy = device_key(&sandbox, "lazy", "ecdsa-sk", &["-O", "no-touch-required"]);
    with_device(&sandbox, DEVICE, 0, &["key", "add", &lazy, "--name", "bea", "--role", "reviewer"]);
    assert!(text(&check(&sandbox, "touch")["fix"]).contains("require_touch = true"));
    with_device(&sandbox, DEVICE, 0, &["policy", "set", policy.to_str().unwrap()]);
    assert_eq!(check(&sandbox, "touch")["status"], "pass");
    let (beliefs, start) = (notes(&sandbox, 2), sandbox.events());

    let refused =
        with_device(&sandbox, DEVICE, 1, &[promote(&beliefs), vec!["--key", &lazy]].concat());
    assert_eq!((text(&refused["error"]["code"]), sandbox.events()), ("touch".into(), start));
    with_device(&sandbox, DEVICE, 0, &promote(&beliefs));
    let lower = ["quarantine", &beliefs[0], "--reason", "odd", "--key", &lazy];
    with_device(&sandbox, DEVICE, 0, &lower);
    assert_eq!(sandbox.ok(&["log", "--kind", "quarantine"])["events"][0]["touched"], false);
}

#[test]
#[ignore = "needs openssh-tests"]
fn key_new_points_to_a_security_key_that_the_user_has() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["key", "new"]).stderr.contains("--security-key"));
    fs::create_dir(sandbox.home().join(".ssh")).unwrap();
    let key = device_key(&sandbox, ".ssh/work", "ed25519-sk", &[]);
    assert!(sandbox.run(&["key", "new"]).stderr.contains(&key));
    assert_eq!(sandbox.run(&["key", "new", "--no-passphrase"]).stderr, "");
}

#[test]
#[cfg(unix)]
#[ignore = "needs openssh-tests"]
fn a_fault_in_a_security_keys_file_is_not_blamed_on_the_device() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let locked = device_key(&sandbox, "locked", "ed25519-sk", &["-N", "a passphrase"]);
    let shared = device_key(&sandbox, "shared", "ed25519-sk", &[]);
    fs::set_permissions(&shared, fs::Permissions::from_mode(0o644)).unwrap();
    // With no terminal of its own, ssh-keygen cannot ask whoever runs the tests.
    for (key, advice) in [(locked, "in a terminal"), (shared, "chmod 600")] {
        let mut init = sandbox.program("setsid");
        init.args(["--wait", env!("CARGO_BIN_EXE_credence"), "init", "--key", &key]);
        let run = Run::from(init.env("SSH_SK_PROVIDER", DEVICE).output().unwrap());
        assert!(run.code == 2 && run.stderr.contains(advice), "{run:?}");
        assert!(!sandbox.root().join(".credence").exists());
    }
}
