//! Keys of each type, and the ways in which their signatures must fail.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ed25519_dalek::Signer;
use ledger_format::signature::{Signature, possession_statement, proves_possession};
use p256::ecdsa;

use super::*;

pub const MESSAGE: &[u8] = b"what is signed";
const ORIGIN: &str = "http://localhost:7391";
/// How a P-256 key in DER begins.
const DER_START: &str = "3059301306072a8648ce3d020106082a8648ce3d030107034200";

fn secret() -> ecdsa::SigningKey {
    ecdsa::SigningKey::from_slice(&[5; 32]).unwrap()
}

fn point() -> Vec<u8> {
    secret().verifying_key().to_sec1_point(false).as_bytes().to_vec()
}

fn key_of(fields: &[&[u8]]) -> Result<PublicKey, KeyError> {
    let string = |field: &&[u8]| [&(field.len() as u32).to_be_bytes()[..], field].concat();
    PublicKey::from_ssh_blob(&fields.iter().flat_map(string).collect::<Vec<_>>())
}

fn plain_key() -> PublicKey {
    key_of(&[b"ecdsa-sha2-nistp256", b"nistp256", &point()]).unwrap()
}

fn device_key(application: &str) -> Result<PublicKey, KeyError> {
    let point = signing_key().verifying_key().to_bytes();
    key_of(&[b"sk-ssh-ed25519@openssh.com", &point, application.as_bytes()])
}

fn passkey(origin: &str) -> Result<PublicKey, KeyError> {
    PublicKey::passkey(&[hex::decode(DER_START).unwrap(), point()].concat(), origin)
}

fn device_signature(application: &str, flags: u8) -> Signature {
    let (application, digest) = (Hash::of(&[application.as_bytes()]), Hash::of(&[MESSAGE]));
    let signed = [&application.0[..], &[flags, 0, 0, 0, 9], &digest.0].concat();
    Signature::SecurityKey { signature: signing_key().sign(&signed).to_vec(), flags, counter: 9 }
}

fn client_data(origin: &str, rest: &str) -> String {
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(MESSAGE);
    format!(r#"{{"type":"webauthn.get","challenge":"{challenge}","origin":"{origin}"{rest}}}"#)
}

/// As a browser makes it, which leaves `s` high half of the time.
fn assertion(party: &str, flags: u8, client_data: &str) -> Signature {
    let data = [&Hash::of(&[party.as_bytes()]).0[..], &[flags, 0, 0, 0, 0]].concat();
    let signed = [&data[..], &Hash::of(&[client_data.as_bytes()]).0].concat();
    let high = with_high_s(&secret().sign(&signed));
    Signature::passkey(&data, client_data.as_bytes(), high.to_der().as_bytes()).unwrap()
}

fn with_high_s(signature: &ecdsa::Signature) -> ecdsa::Signature {
    let (r, s) = signature.normalize_s().split_scalars();
    ecdsa::Signature::from_scalars(r, -s).unwrap()
}

/// A key of each type, with its signature of [`MESSAGE`].
pub fn one_of_each_type() -> [(PublicKey, Signature); 5] {
    let device = key_of(&[b"sk-ecdsa-sha2-nistp256@openssh.com", b"nistp256", &point(), b"ssh:"]);
    let signed = [&Hash::of(&[b"ssh:"]).0[..], &[5, 0, 0, 1, 2], &Hash::of(&[MESSAGE]).0].concat();
    let signature = Signature::ecdsa(&secret().sign(&signed)).as_bytes().to_vec();
    [
        (public_key(), Signature::SshEd25519(signing_key().sign(MESSAGE).to_vec())),
        (plain_key(), Signature::ecdsa(&secret().sign(MESSAGE))),
        (device_key("ssh:").unwrap(), device_signature("ssh:", 1)),
        (device.unwrap(), Signature::SecurityKey { signature, flags: 5, counter: 258 }),
        (passkey(ORIGIN).unwrap(), assertion("localhost", 1, &client_data(ORIGIN, ""))),
    ]
}

#[test]
fn of_the_two_forms_of_an_ecdsa_signature_only_the_low_one_holds() {
    let high = with_high_s(&secret().sign(MESSAGE));
    assert!(Signature::ecdsa(&high).holds(&plain_key(), MESSAGE));
    assert!(!Signature::EcdsaP256(high.to_bytes().to_vec()).holds(&plain_key(), MESSAGE));

    let Signature::Passkey(mut flipped) = assertion("localhost", 1, &client_data(ORIGIN, ""))
    else {
        panic!("not an assertion")
    };
    flipped.signature = with_high_s(&flipped.signature[..].try_into().unwrap()).to_bytes().to_vec();
    assert!(!Signature::Passkey(flipped).holds(&passkey(ORIGIN).unwrap(), MESSAGE));
}

#[test]
fn a_security_key_signs_its_application_flags_and_counter() {
    let key = device_key("ssh:").unwrap();
    let [touched, untouched] = [1, 0].map(|flags| device_signature("ssh:", flags));
    assert!(touched.holds(&key, MESSAGE) && touched.had_touch());
    assert!(untouched.holds(&key, MESSAGE) && !untouched.had_touch());
    assert!(!device_signature("ssh:other", 1).holds(&key, MESSAGE));
    for (flags, counter) in [(1, 9), (0, 10)] {
        let signature = untouched.as_bytes().to_vec();
        assert!(!Signature::SecurityKey { signature, flags, counter }.holds(&key, MESSAGE));
    }
    // The same point, taken for a key of another type.
    assert!(!touched.holds(&public_key(), MESSAGE));
    assert!(!Signature::SshEd25519(signing_key().sign(MESSAGE).to_vec()).holds(&key, MESSAGE));
}

#[test]
fn a_passkey_signs_only_for_its_own_page() {
    let key = passkey(ORIGIN).unwrap();
    let sound = client_data(ORIGIN, r#","crossOrigin":false"#);
    let cases = [
        (true, "localhost", 0x05, sound.clone()),
        (true, "localhost", 0x1d, client_data(ORIGIN, r#","crossOrigin":false,"added":"x""#)),
        (true, "localhost", 0x01, client_data(ORIGIN, "")),
        (false, "localhost", 0x05, client_data("http://localhost:3000", "")),
        (false, "localhost", 0x05, client_data("http://localhost:73910", "")),
        (false, "localhost", 0x05, client_data(ORIGIN, r#","crossOrigin":true"#)),
        (false, "localhost", 0x05, sound.replace("webauthn.get", "webauthn.create")),
        (false, "localhost", 0x05, sound.replace(r#""challenge":""#, r#""challenge":"A"#)),
        (false, "localhost", 0x05, client_data(ORIGIN, &" ".repeat(2_048))),
        (false, "example.com", 0x05, sound.clone()),
        (false, "localhost", 0x45, sound.clone()),
        (false, "localhost", 0x85, sound.clone()),
    ];
    for (holds, party, flags, data) in cases {
        assert_eq!(assertion(party, flags, &data).holds(&key, MESSAGE), holds, "{flags} {data}");
    }
    assert!(assertion("localhost", 5, &sound).had_touch());
    assert!(!assertion("localhost", 4, &sound).had_touch());
    let without_origin = PublicKey::from_ssh_blob(&key.ssh_blob()).unwrap();
    assert!(!assertion("localhost", 5, &sound).holds(&without_origin, MESSAGE));
    assert_eq!(without_origin.with_origin(ORIGIN), Ok(key));
    assert_eq!(without_origin.with_origin("https://example.com"), Err(KeyError::Origin));
}

#[test]
fn an_origin_is_one_at_which_a_browser_makes_passkeys() {
    let party = |origin| passkey(origin).ok().and_then(|key| key.application().map(str::to_owned));
    assert_eq!(party("https://review.example.com:8443").unwrap(), "review.example.com");
    assert_eq!(party("http://app.localhost").unwrap(), "app.localhost");
    let refused = [
        "http://example.com",
        "https://127.0.0.1:7391",
        "https://[::1]",
        "https://Example.com",
        "https://example.com/",
        "https://example.com:",
        "https://a\".com",
        "localhost",
    ];
    refused.into_iter().for_each(|origin| assert_eq!(party(origin), None, "{origin}"));
}

#[test]
fn each_type_of_key_survives_its_encodings_and_differs_from_the_others() {
    let longest = device_key(&"a".repeat(96)).unwrap();
    let keys = [public_key(), plain_key(), longest, passkey(ORIGIN).unwrap()];
    for key in keys {
        let body = Body::from(Revoke { key, since: None, reason: Slot { slot: 0 } });
        assert_eq!(Body::from_bytes(&body.to_bytes(), 1).unwrap(), body);
        assert_eq!(PublicKey::from_ssh_blob(&key.ssh_blob()).unwrap().ssh_blob(), key.ssh_blob());
        assert_eq!(keys.iter().filter(|other| other.as_bytes() == key.as_bytes()).count(), 1);
        assert!(!key.is_weak());
    }
    assert_eq!(device_key(&"a".repeat(97)), Err(KeyError::SiteLength));
    assert_eq!(key_of(&[b"ssh-ed25519", &[1; 31]]), Err(KeyError::Damaged));
    assert!(key_of(&[b"ecdsa-sha2-nistp256", b"nistp256", &[4; 65]]).unwrap().is_weak());
    assert!(key_of(&[b"sk-ssh-ed25519@openssh.com", &[0; 32], b"ssh:"]).unwrap().is_weak());
}

#[test]
fn a_proof_of_possession_is_for_one_name_in_one_ledger() {
    let (key, ledger) = (plain_key(), Hash([1; 32]));
    let statement = possession_statement(&key, ledger, "bea");
    let sign =
        |namespace| Signature::ecdsa(&secret().sign(&signature::message(namespace, &statement)));
    let proof = sign(signature::POSSESSION_NAMESPACE);
    assert!(proves_possession(&key, ledger, "bea", &proof));
    assert!(!proves_possession(&key, ledger, "ada", &proof));
    assert!(!proves_possession(&key, Hash([2; 32]), "bea", &proof));
    assert!(!proves_possession(&key, ledger, "bea", &sign(signature::NAMESPACE)));
}
