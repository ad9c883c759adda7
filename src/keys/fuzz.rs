//! The fuzz targets for keys and signatures.
#![allow(clippy::unwrap_used, reason = "a panic is how a fault is reported")]

use ledger_format::{
    KeyType, PublicKey,
    signature::{NAMESPACE, Signature},
    ssh_wire::strings,
};

use super::{OfferedKey, agent, armour, files};

/// A key file, a key in the wire encoding, or ssh-agent's list of keys.
pub fn keys(input: &[u8]) -> bool {
    let file = files::parse(&String::from_utf8_lossy(input), "key".as_ref()).map(|it| it.offered);
    let listed = agent::keys_in(input).into_iter().flatten().chain(PublicKey::from_ssh_blob(input));
    let found: Vec<_> = listed.map(|key| key.ssh_blob()).collect();
    for blob in &found {
        assert!(input.windows(blob.len()).any(|bytes| bytes == blob), "a key has two spellings");
    }
    if let Ok(offered) = &file {
        assert_eq!(OfferedKey::parse(&offered.to_string()).unwrap().key(), offered.key());
        _ = offered.key().is_weak();
    }
    file.is_ok() || !found.is_empty()
}

/// A signature as the ledger, ssh-agent, `ssh-keygen` or a browser gives it, for each type of key.
pub fn signatures(input: &[u8]) -> bool {
    let mut is_read = false;
    for key in one_of_each_type() {
        let read = [
            Signature::from_bytes(input).inspect(|it| assert_eq!(it.to_bytes(), input)),
            Signature::from_sshsig(&key, input),
            Signature::passkey(input, input, input),
            agent::signature_in(input, &key),
            armour::read(&key, &String::from_utf8_lossy(input)),
        ];
        for signature in read.into_iter().flatten() {
            assert!(
                !signature.holds(&key, b"never signed"),
                "a key that never signed is taken to have"
            );
            _ = (signature.had_touch(), signature.to_sshsig(&key, NAMESPACE));
            is_read = true;
        }
    }
    is_read
}

fn one_of_each_type() -> Vec<PublicKey> {
    let ed25519 = ed25519_dalek::SigningKey::from_bytes(&[9; 32]).verifying_key().to_bytes();
    let p256 = p256::ecdsa::SigningKey::from_slice(&[9; 32]).unwrap();
    let p256 = p256.verifying_key().to_sec1_point(false);
    let key = |key_type: KeyType, fields: &[&[u8]]| {
        let name = strings(b"", &[key_type.ssh_name().as_bytes()]);
        PublicKey::from_ssh_blob(&strings(&name, fields)).unwrap()
    };
    let sk_ecdsa = key(KeyType::SkEcdsaP256, &[b"nistp256", p256.as_bytes(), b"localhost"]);
    vec![
        PublicKey::Ed25519(ed25519),
        key(KeyType::EcdsaP256, &[b"nistp256", p256.as_bytes()]),
        key(KeyType::SkEd25519, &[&ed25519, b"ssh:"]),
        sk_ecdsa,
        sk_ecdsa.with_origin("http://localhost").unwrap(),
    ]
}

#[test]
fn each_target_accepts_a_sound_input_and_refuses_a_broken_one() {
    for key in one_of_each_type().into_iter().filter(|key| key.key_type() != KeyType::SkEcdsaP256) {
        assert!(keys(super::openssh_line(&key).as_bytes()) && keys(&key.ssh_blob()));
        assert!(!keys(&key.ssh_blob()[1..]));
    }
    let signature = Signature::EcdsaP256(vec![1; 64]).to_bytes();
    assert!(signatures(&signature) && !signatures(&signature[1..]));
}
