//! Events that are well signed by a key that nobody enrolled.

use ed25519_dalek::SigningKey;
use ledger_format::{Body, Envelope, EventId, PublicKey, Reader, Role, Verified, merkle::Frontier};

/// The line of such an event, signed over the first `size` events of `log`.
pub fn stray_event(log: &str, size: usize, id: Option<EventId>, body: impl Into<Body>) -> String {
    let events: Vec<Verified> =
        Reader::new(log.as_bytes()).take(size).map(Result::unwrap).collect();
    let mut tree = Frontier::default();
    tree.extend(events.iter().map(|event| event.leaf()));
    let envelope = Envelope {
        ledger: events[0].leaf(),
        id: id.unwrap_or_else(|| EventId(uuid::Uuid::now_v7().into_bytes())),
        signer: stray_key(),
        role: Role::Reviewer,
        time: events.last().unwrap().envelope().time,
        prior: tree.head(),
        following: 0,
        content: Vec::new(),
        body: body.into().to_bytes(),
    };
    String::from_utf8(Verified::sign(&envelope, Vec::new(), &secret()).unwrap().to_line()).unwrap()
}

pub fn stray_key() -> PublicKey {
    PublicKey::Ed25519(secret().verifying_key().to_bytes())
}

fn secret() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}
