//! Real OpenSSH: key files, passphrases, ssh-agent and `ssh-keygen -Y verify`.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use credence::Signer;

use crate::common::{Run, Sandbox, succeeds, text};

fn ssh_keygen_accepts(sandbox: &Sandbox, position: &str, alter: bool) -> bool {
    let identity = text(&sandbox.ok(&["signature", position, "sig"])["identity"]);
    let event = sandbox.root().join("sig/event");
    if alter {
        fs::write(&event, [fs::read(&event).unwrap(), vec![0]].concat()).unwrap();
    }
    let mut verify = sandbox.program("ssh-keygen");
    verify.args([
        "-Y",
        "verify",
        "-f",
        "sig/allowed_signers",
        "-I",
        &identity,
        "-n",
        "credence-event-v1",
        "-s",
        "sig/event.sig",
    ]);
    verify.stdin(File::open(event).unwrap()).output().unwrap().status.success()
}

#[test]
fn ssh_keygen_verifies_an_event_and_reads_our_keys() {
    let sandbox = Sandbox::new();
    let made = sandbox.ok(&["init", "--name", "Zoë *, the \"owner\""]);
    sandbox.remember("signed by the agent");
    assert!(ssh_keygen_accepts(&sandbox, "0", false) && ssh_keygen_accepts(&sandbox, "4", false));
    assert!(!ssh_keygen_accepts(&sandbox, "4", true));
    let listed =
        succeeds(sandbox.program("ssh-keygen").args(["-l", "-f", &text(&made["reviewer_key"])]));
    assert!(
        listed.contains(&text(&sandbox.ok(&["key", "list"])["keys"][0]["fingerprint"])),
        "{listed}"
    );
}

#[test]
fn a_passphrase_is_honoured_both_ways_and_never_read_from_a_pipe() {
    let sandbox = Sandbox::new();
    let theirs = sandbox.ssh_key("locked", &["-N", "open sesame", "-a", "2"]);
    assert_eq!(sandbox.error(2, &["init", "--key", &theirs]), "passphrase-needed");
    assert_eq!(
        Signer::open_with(&theirs, || Ok("guess".into())).unwrap_err().code(),
        "wrong-passphrase"
    );
    let unlocked = Signer::open_with(&theirs, || Ok("open sesame".into())).unwrap();
    assert_eq!(unlocked.public_key(), credence::read_public_key(format!("{theirs}.pub")).unwrap());

    let ours = sandbox.home().join("ours");
    Signer::create(&ours, Some("open sesame")).unwrap();
    let opens = |passphrase| {
        sandbox
            .program("ssh-keygen")
            .args(["-y", "-P", passphrase, "-f"])
            .arg(&ours)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(opens("open sesame") && !opens(""));
    assert_eq!(Signer::create(&ours, None).unwrap_err().code(), "file-exists");
}

#[test]
fn an_unprotected_key_draws_a_warning_only_if_it_can_raise_trust() {
    let sandbox = Sandbox::with_ledger();
    let belief = sandbox.remember("a note");
    assert_eq!(sandbox.run(&["report", &belief, "--reason", "odd"]).stderr, "");
    assert!(
        sandbox.run(&["promote", &belief, "--reason", "fine"]).stderr.contains("no passphrase")
    );
}

#[test]
fn a_key_file_as_windows_saves_it_still_signs() {
    let sandbox = Sandbox::new();
    let key = sandbox.ssh_key("owner", &[]);
    let saved = sandbox.write(
        "key",
        format!("\u{feff}\r\n{}\r\n", fs::read_to_string(&key).unwrap().replace('\n', "\r\n")),
    );
    assert_eq!(Signer::open(saved).unwrap().public_key(), Signer::open(key).unwrap().public_key());
}

struct Agent(Child);

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_real_ssh_agent_signs_events_and_checkpoints() {
    let sandbox = Sandbox::new();
    let (key, socket) = (sandbox.ssh_key("owner", &[]), sandbox.home().join("agent.socket"));
    let public = format!("{key}.pub");
    let mut agent = Agent(
        sandbox
            .program("ssh-agent")
            .arg("-D")
            .arg("-a")
            .arg(&socket)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    // It prints its first line once it listens.
    let mut announced = BufReader::new(agent.0.stdout.take().unwrap());
    announced.read_line(&mut String::new()).unwrap();
    let through_agent = |arguments: &[&str]| {
        Run::from(sandbox.command(arguments).env("SSH_AUTH_SOCK", &socket).output().unwrap())
    };
    assert_eq!(through_agent(&["init", "--key", &public]).code, 3);

    succeeds(sandbox.program("ssh-add").arg(&key).env("SSH_AUTH_SOCK", &socket));
    fs::remove_file(&key).unwrap();
    assert_eq!(through_agent(&["init", "--key", &public]).stderr, "");
    let belief = sandbox.remember("a note");
    assert_eq!(sandbox.error(3, &["promote", &belief, "--reason", "fine"]), "ssh-agent");
    assert_eq!(through_agent(&["promote", &belief, "--reason", "fine"]).code, 0);
    assert!(ssh_keygen_accepts(&sandbox, "6", false));
    sandbox.write("pin", through_agent(&["checkpoint"]).stdout);
    sandbox.ok(&["verify", "--checkpoint", "pin"]);
}
