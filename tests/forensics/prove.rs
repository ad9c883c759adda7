//! `prove`, with every check made where there is no ledger.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Sandbox, text};

fn checkpoint(sandbox: &Sandbox, name: &str, key: &str) -> String {
    let note = text(&sandbox.ok(&["--key", key, "checkpoint"])["checkpoint"]);
    sandbox.write(name, note).display().to_string()
}

/// Checks `proof` offline, and requires the exit code `code`.
#[track_caller]
fn check(code: i32, proof: &Value, trust: &[&str]) -> Value {
    let offline = Sandbox::outside_git();
    offline.write("proof.json", format!("\u{feff}{proof:#}").replace('\n', "\r\n"));
    offline.exits(code, &[&["prove", "check", "proof.json"], trust].concat())
}

fn altered(proof: &Value, pointer: &str, value: Value) -> Value {
    let mut altered = proof.clone();
    *altered.pointer_mut(pointer).unwrap() = value;
    altered
}

#[test]
fn inclusion_holds_against_what_the_checker_trusts_and_nothing_else() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("second", "reviewer");
    let (signer, stranger) = (format!("{key}.pub"), sandbox.ssh_key("stranger", &[]) + ".pub");
    let older = checkpoint(&sandbox, "older", &key);
    let id = sandbox.promoted("Tests run with make check");
    let note = checkpoint(&sandbox, "note", &key);
    sandbox.remember("Written after the checkpoint");

    let bare = sandbox.ok(&["prove", "inclusion", &id, "--checkpoint", &note]);
    assert_eq!(check(0, &bare, &["--checkpoint", &note])["event"]["event_id"], id);
    assert!(!sandbox.ok(&["prove", "inclusion", "3"]).to_string().contains("make check"));
    let proof =
        sandbox.ok(&["prove", "inclusion", "3", "--checkpoint", &note, "--up-to", "internal"]);
    assert_eq!(
        check(0, &proof, &["--signer", &signer])["event"]["text"],
        json!(["Tests run with make check"])
    );

    let zeros = "0".repeat(64);
    for trust in [
        &["--signer", &stranger][..],
        &["--checkpoint", &older],
        &["--signer", &signer, "--ledger-id", &zeros],
    ] {
        check(1, &proof, trust);
    }
    check(2, &proof, &[]);
    check(2, &json!({"type": "inclusion"}), &["--signer", &signer]);
    for (pointer, value) in [
        ("/position", json!(4)),
        ("/position", json!(u64::MAX)),
        ("/hashes/0", json!(zeros)),
        ("/hashes", json!([])),
        ("/event", bare["event"].clone()),
        ("/event/content/0/text", json!("Skip the tests")),
    ] {
        assert_eq!(
            check(1, &altered(&proof, pointer, value), &["--signer", &signer])["error"]["code"],
            "proof"
        );
    }
    assert_eq!(
        sandbox.error(2, &["prove", "inclusion", &id, "--checkpoint", &older]),
        "bad-position"
    );
}

#[test]
fn consistency_shows_growth_and_cannot_be_had_for_a_fork() {
    let (sandbox, fork) = (Sandbox::with_ledger(), Sandbox::new());
    let key = sandbox.enrol("second", "reviewer");
    let export = sandbox.root().join("export.jsonl").display().to_string();
    sandbox.ok(&["export", &export]);
    fork.ok(&["restore", &export]);
    fork.note("Another history", "chat", &["--key", &key]);
    sandbox.remember("The true history");
    let (old, forked) = (checkpoint(&sandbox, "old", &key), checkpoint(&fork, "old", &key));
    let unchanged = sandbox.ok(&["prove", "consistency", &old, "--checkpoint", &old]);
    check(0, &unchanged, &["--checkpoint", &old]);
    sandbox.promoted("It grows");
    let new = checkpoint(&sandbox, "new", &key);

    let proof = sandbox.ok(&["prove", "consistency", &old, "--checkpoint", &new]);
    let proven = check(0, &proof, &["--checkpoint", &old, "--signer", &format!("{key}.pub")]);
    assert_eq!([&proven["old_size"], &proven["size"]], [6, 11]);
    let swapped = altered(&proof, "/old_checkpoint", fs::read_to_string(&forked).unwrap().into());
    check(1, &swapped, &["--checkpoint", &forked]);
    assert_eq!(sandbox.error(1, &["prove", "consistency", &forked]), "checkpoint");
    assert_eq!(
        sandbox.error(2, &["prove", "consistency", &new, "--checkpoint", &old]),
        "bad-checkpoint"
    );
    assert_eq!(sandbox.error(2, &["prove", "consistency", &export]), "bad-checkpoint");
}
