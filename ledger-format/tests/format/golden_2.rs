//! What format 2 adds, as golden vectors and in a stored ledger. If one of these fails, mend the code.

use std::{collections::BTreeSet, fs};

use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use ledger_format::signature::{NAMESPACE, Signature};
use serde_json::{Value, json};

use super::*;
use crate::signatures::{MESSAGE, one_of_each_type};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(repository("fixtures/format-2").join(name)).unwrap()
}

fn key_vector((key, signature): (PublicKey, Signature)) -> Value {
    assert!(signature.holds(&key, MESSAGE));
    let blob = BASE64.encode(key.ssh_blob());
    let origin = key.origin().map(|origin| format!(" origin={origin}")).unwrap_or_default();
    json!({
        "type": key.key_type(),
        "fingerprint": key,
        "line": format!("{} {blob}{origin}", key.key_type().ssh_name()),
        "ssh_blob": blob,
        "possession_statement": hex::encode(signature::possession_statement(&key, Hash([3; 32]), "owner")),
        "signature": signature,
        "sshsig": signature.to_sshsig(&key, NAMESPACE).map(|it| BASE64.encode(it)),
    })
}

/// A first event in format 2, a covered event, and its cover.
fn events() -> Vec<Record> {
    let first = sign(&envelope(&[], 0, Genesis { format: 2, rules: 2, principal: "owner".into() }));
    let mut tree = Frontier::default();
    tree.push(first.leaf());
    let second = envelope(std::slice::from_ref(&first), 1, receipt());
    let covered = Signature::Covered { touched: false };
    let covered = Record::new(second.to_bytes().unwrap(), covered, Vec::new()).unwrap();
    tree.push(covered.leaf());
    let body = Body::from(Cover { leaves: vec![covered.leaf()] }).to_bytes();
    let cover = sign(&Envelope { id: EventId([2; 16]), prior: tree.head(), body, ..second });
    vec![first.into(), covered, cover.into()]
}

fn vectors() -> Value {
    let line =
        |it: &Record| json!({"line": String::from_utf8(it.to_line()).unwrap(), "leaf": it.leaf()});
    let body = |it: &Extended| {
        let bytes = hex::encode(it.to_bytes());
        json!({"kind": it.body.kind(), "fields": it.body, "extras": it.extras, "unknown_extras": it.extras.unknown, "bytes": bytes})
    };
    json!({
        "message": hex::encode(MESSAGE),
        "keys": one_of_each_type().map(key_vector),
        "events": events().iter().map(line).collect::<Vec<_>>(),
        "bodies": extras::samples().iter().map(body).collect::<Vec<_>>(),
        "words": {"kind": Kind::ALL[..=Kind::Cover as usize]},
    })
}

#[test]
fn the_bytes_are_those_of_the_golden_vectors() {
    assert!(Verified::check_all(events()).iter().all(Result::is_ok));
    assert_eq!(vectors(), serde_json::from_slice::<Value>(&fixture("vectors.json")).unwrap());
}

#[test]
fn the_stored_ledger_has_every_extra_and_every_type_of_key_and_signature() {
    let log: Vec<_> = Reader::new(&fixture("export.jsonl")[..]).map(Result::unwrap).collect();
    let names =
        |it: &Verified| json!(it.extras()).as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let extras: BTreeSet<String> = log.iter().flat_map(names).collect();
    let keys: BTreeSet<_> = log.iter().map(|it| it.envelope().signer.key_type()).collect();
    let signatures: BTreeSet<_> = log.iter().map(|it| it.signature().to_bytes()[0]).collect();
    assert_eq!((extras.len(), keys.len(), signatures.len()), (12, 5, 5), "{extras:?}");
    assert!(log.iter().any(|it| !it.extras().unknown.is_empty()));
    for record in &log {
        let body = Extended::new(record.body().unwrap().clone(), record.extras().clone());
        assert_eq!(body.to_bytes(), record.envelope().body);
    }
}
