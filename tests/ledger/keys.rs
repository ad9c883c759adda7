//! Key files: passphrases, other kinds of key, and `ssh-keygen -Y verify`.

use std::fs;

use credence::{Error, Signer};

use crate::{
    common::{Sandbox, succeeds, text},
    openssh::ssh_keygen_accepts,
};

#[test]
fn ssh_keygen_verifies_an_event_and_reads_our_keys() {
    let sandbox = Sandbox::new();
    let made = sandbox.ok(&["init", "--name", "Zoë *, the \"owner\""]);
    sandbox.remember("signed by the agent");
    assert!(ssh_keygen_accepts(&sandbox, 0, false) && ssh_keygen_accepts(&sandbox, 4, false));
    assert!(!ssh_keygen_accepts(&sandbox, 4, true));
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

#[test]
fn a_callback_can_decline_to_give_the_passphrase() {
    let sandbox = Sandbox::new();
    let path = sandbox.ssh_key("locked", &["-N", "open sesame", "-a", "2"]);
    let error = Signer::open_with(path, || Err(Error::no_passphrase("cancelled"))).unwrap_err();
    assert_eq!(error.message(), "no passphrase was read: cancelled");
}

#[test]
fn a_key_of_another_kind_gets_its_cause_and_a_next_step() {
    let sandbox = Sandbox::with_ledger();
    let (rsa, events) = (sandbox.ssh_key("rsa", &["-t", "rsa", "-b", "1024"]), sandbox.events());
    let (p384, key) =
        (sandbox.ssh_key("p384", &["-t", "ecdsa", "-b", "384"]), sandbox.ssh_key("key", &[]));
    succeeds(sandbox.program("ssh-keygen").args(["-s", &key, "-I", "id", &format!("{key}.pub")]));
    let cases = [
        (format!("{rsa}.pub"), "ssh-rsa", "credence key new"),
        (rsa, "ssh-rsa", "credence key new"),
        (p384, "nistp384", "credence key new"),
        (format!("{key}-cert.pub"), "certificate", "without `-cert`"),
    ];
    for (file, cause, next_step) in cases {
        let enrol = ["key", "add", &file, "--name", "bea", "--role", "reviewer"];
        for arguments in [&enrol[..], &["checkpoint", "--key", &file]] {
            let error = &sandbox.exits(2, arguments)["error"];
            assert!(text(&error["message"]).contains(cause), "{error}");
            assert!(text(&error["hint"]).contains(next_step), "{error}");
        }
    }
    assert_eq!(sandbox.events(), events);
}
