//! The bytes of formats 1 and 2.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod chain;
mod checkpoint;
mod extras;
mod golden;
mod golden_2;
mod lines;
mod merkle;
mod runs;
mod signatures;

use std::path::{Path, PathBuf};

use ed25519_dalek::SigningKey;
use ledger_format::{merkle::Frontier, *};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn signing_key() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}

fn public_key() -> PublicKey {
    PublicKey::Ed25519(signing_key().verifying_key().to_bytes())
}

/// The envelope of an event over `log`. `number` gives its id and time.
fn envelope(log: &[Verified], number: u8, body: impl Into<Body>) -> Envelope {
    let mut frontier = Frontier::default();
    frontier.extend(log.iter().map(|record| record.leaf()));
    Envelope {
        ledger: log.first().map(|first| first.leaf()).unwrap_or_default(),
        id: EventId([number; 16]),
        signer: public_key(),
        role: Role::Owner,
        time: Timestamp(1_798_200_000_000 + i64::from(number)),
        prior: frontier.head(),
        following: 0,
        content: Vec::new(),
        body: body.into().to_bytes(),
    }
}

fn sign(envelope: &Envelope) -> Verified {
    Verified::sign(envelope, vec![None; envelope.content.len()], &signing_key()).unwrap()
}

fn founded() -> Vec<Verified> {
    vec![sign(&envelope(&[], 0, Genesis { format: 1, rules: 1, principal: "owner".into() }))]
}

fn receipt() -> Receipt {
    Receipt { session: None, beliefs: Vec::new(), files: Vec::new() }
}

/// `log`, and one more event for each number.
fn extended(log: &[Verified], numbers: &[u8]) -> Vec<Verified> {
    let mut log = log.to_vec();
    for number in numbers {
        log.push(sign(&envelope(&log, *number, receipt())));
    }
    log
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
