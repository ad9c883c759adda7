//! A passkey, played by a key in memory, signs a sitting while the store is closed.

use std::{fs, process::Command};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ledger_format::{Hash, Quarantine, Role, Sensitivity, Target, ssh_wire};
use p256::ecdsa::{self, signature::Signer as _};
use tempfile::TempDir;

use super::*;
use crate::{FileRef, KeyType, Pins};

const ORIGIN: &str = "http://localhost:7391";
const TOUCHED: u8 = 0x05;

fn secret() -> ecdsa::SigningKey {
    ecdsa::SigningKey::from_slice(&[5; 32]).unwrap()
}

fn passkey() -> PublicKey {
    let (name, point) =
        (KeyType::Passkey.ssh_name(), secret().verifying_key().to_sec1_point(false));
    let blob =
        ssh_wire::strings(b"", &[name.as_bytes(), b"nistp256", point.as_bytes(), b"localhost"]);
    PublicKey::from_ssh_blob(&blob).unwrap().with_origin(ORIGIN).unwrap()
}

fn answer(prepared: &Prepared, origin: &str, flags: u8) -> Result<Signed> {
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(prepared.challenge().unwrap());
    let client =
        format!(r#"{{"type":"webauthn.get","challenge":"{challenge}","origin":"{origin}"}}"#);
    let device = [&Hash::of(&[b"localhost"]).0[..], &[flags, 0, 0, 0, 0]].concat();
    let signature: ecdsa::Signature =
        secret().sign(&[&device[..], &Hash::of(&[client.as_bytes()]).0].concat());
    let signature = Signature::passkey(&device, client.as_bytes(), signature.to_der().as_bytes());
    prepared.with_signature(signature.unwrap())
}

fn quarantine(path: &str) -> Group {
    let target = Target::File(FileRef { path: path.to_owned(), digest: Hash::default() });
    Group::of(|texts| Quarantine { target, reason: texts.add("odd", Sensitivity::Internal) })
}

fn ledger() -> (TempDir, Ledger, Signer) {
    let (folder, owner) = (TempDir::new().unwrap(), Signer::generate());
    // Otherwise a repository above the temporary folder would be taken for the project.
    fs::create_dir(folder.path().join(".git")).unwrap();
    let mut ledger = Ledger::init(folder.path(), "ada", &owner).unwrap();
    ledger.enrol(&owner, passkey(), "bea", &[Role::Reviewer]).unwrap();
    (folder, ledger, owner)
}

#[test]
fn one_assertion_signs_a_sitting_that_goes_in_after_the_log_has_grown() {
    let (folder, mut ledger, owner) = ledger();
    let prepared = ledger.prepare(passkey(), &[quarantine("a.md"), quarantine("b.md")]).unwrap();
    assert_eq!(ledger.size(), 3);
    ledger.write(&owner, quarantine("c.md")).unwrap();
    drop(ledger);
    assert_eq!(
        answer(&prepared, "http://localhost:3000", TOUCHED).unwrap_err().code(),
        "signature"
    );
    assert_eq!(answer(&prepared, ORIGIN, 0x04).unwrap_err().code(), "touch");
    let signed = answer(&prepared, ORIGIN, TOUCHED).unwrap();

    let mut ledger = Ledger::open(folder.path()).unwrap();
    let changed = |_: &View| Err(Error::refused("changed", "", ""));
    assert_eq!(ledger.submit_if(&signed, &changed).unwrap_err().code(), "changed");
    ledger.submit(&signed).unwrap();
    assert_eq!(ledger.submit(&signed).unwrap_err().code(), "duplicate");
    let audit = ledger.verify(&Pins::default()).unwrap();
    assert_eq!((audit.ok, audit.events, audit.void), (true, 8, 0));

    let detached = ledger.signature(5).unwrap();
    let file = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        fs::File::open(folder.path().join(name)).unwrap()
    };
    file("signers", detached.allowed_signers.as_bytes());
    file("sig", detached.signature.as_bytes());
    let mut verify = Command::new("ssh-keygen");
    verify.args([
        "-Y",
        "verify",
        "-f",
        "signers",
        "-I",
        "bea",
        "-n",
        signature::NAMESPACE,
        "-s",
        "sig",
    ]);
    let checked =
        verify.current_dir(&folder).stdin(file("event", &detached.event)).output().unwrap();
    assert!(checked.status.success(), "{checked:?}");
}

#[test]
fn a_sitting_whose_key_was_revoked_meanwhile_writes_nothing() {
    let (_folder, mut ledger, owner) = ledger();
    let prepared = ledger.prepare(passkey(), &[quarantine("a.md"), quarantine("b.md")]).unwrap();
    ledger.revoke(&owner, "bea", None, "left").unwrap();
    let (signed, size) = (answer(&prepared, ORIGIN, TOUCHED).unwrap(), ledger.size());
    assert_eq!(ledger.submit(&signed).unwrap_err().code(), "authority");
    assert_eq!(ledger.size(), size);
}
