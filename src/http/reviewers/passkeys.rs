//! Offering a new passkey to an owner, and signing in with one that is enrolled.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::signature;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use super::not_signed_in;
use crate::{
    Error, OfferedKey, PublicKey, Result, Role, Signature, admin::check_name, http::reply::Failure,
    service::Service,
};

/// Keeps a sign-in from passing as a signature of an event.
const SIGN_IN_NAMESPACE: &str = "credence-sign-in-v1";
const CHALLENGE_LIFETIME: Duration = Duration::from_secs(300);
/// At the rate that one address is allowed, pushing another's challenge out takes over five minutes.
const MAX_CHALLENGES: usize = 32_768;

pub(super) struct Passkeys {
    service: Service,
    origin: String,
    /// Oldest first. Each is good for one sign-in.
    challenges: Mutex<VecDeque<(Instant, Vec<u8>)>>,
}

/// Bytes, which are base64 in JSON.
pub(super) struct Binary(pub Vec<u8>);

/// What a browser gives for `navigator.credentials.get`.
#[derive(Deserialize)]
pub(super) struct Assertion {
    challenge: Binary,
    authenticator_data: Binary,
    client_data: Binary,
    signature: Binary,
}

#[derive(Deserialize)]
pub(super) struct NewPasskey {
    name: String,
    public_key: Binary,
    /// None until the passkey has signed the challenge that the first request gives.
    proof: Option<Assertion>,
}

impl Passkeys {
    pub fn new(service: &Service, origin: &str) -> Self {
        Self { service: service.clone(), origin: origin.to_owned(), challenges: Mutex::default() }
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn challenge(&self) -> Value {
        let challenge = signature::message(SIGN_IN_NAMESPACE, &rand::random::<[u8; 32]>());
        let mut challenges = self.challenges();
        if challenges.len() >= MAX_CHALLENGES {
            challenges.pop_front();
        }
        challenges.push_back((Instant::now(), challenge.clone()));
        json!({"challenge": Binary(challenge)})
    }

    /// The reviewer's passkey that answered a challenge.
    pub fn signer_of(&self, assertion: &Assertion) -> Result<PublicKey, Failure> {
        let (challenge, signature) = (&assertion.challenge.0, assertion.signature()?);
        let mut challenges = self.challenges();
        let place = challenges.iter().position(|(_, given)| given == challenge);
        let given = place.and_then(|place| challenges.remove(place));
        drop(challenges);
        given
            .filter(|(at, _)| at.elapsed() < CHALLENGE_LIFETIME)
            .ok_or_else(|| not_signed_in("that took too long"))?;
        // The enrolment may have been signed on another machine.
        self.service.pull_if_due();
        let signer = self.service.investigator(None).keys()?.into_iter().find(|key| {
            key.fingerprint.origin() == Some(&self.origin)
                && (key.revoked_at.is_none() && key.roles.contains(&Role::Reviewer))
                && (signature.had_touch() && signature.holds(&key.fingerprint, challenge))
        });
        signer.map(|key| key.fingerprint).ok_or_else(|| {
            not_signed_in("no owner has enrolled that passkey as a reviewer's, or it was revoked")
        })
    }

    /// It stores nothing: the offer counts only once an owner has signed it.
    pub fn offer(&self, NewPasskey { name, public_key, proof }: &NewPasskey) -> Result<Value> {
        let (name, ledger) = (check_name(name)?, self.service.ledger_id()?);
        let key = PublicKey::passkey(&public_key.0, &self.origin).map_err(|cause| {
            let hint =
                "use a passkey of the type ES256, on localhost or behind TLS with --public-url";
            Error::input("bad-key", format!("that passkey cannot be used: {cause}"), hint)
        })?;
        let Some(proof) = proof else {
            return Ok(json!({"challenge": Binary(OfferedKey::challenge(&key, ledger, name))}));
        };
        let offered = OfferedKey::with_proof(key, name, proof.signature()?);
        offered.proof_for(ledger, name)?;
        let line = offered.to_string();
        // A name holds no NUL, which is all that quoting refuses.
        let quoted = |text| shlex::try_quote(text).unwrap_or_default();
        let command = format!(
            "echo {} | credence key add - --name={} --role reviewer",
            quoted(&line),
            quoted(name)
        );
        Ok(json!({"fingerprint": key, "line": line, "command": command}))
    }

    fn challenges(&self) -> MutexGuard<'_, VecDeque<(Instant, Vec<u8>)>> {
        self.challenges.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Assertion {
    pub fn signature(&self) -> Result<Signature> {
        Signature::passkey(&self.authenticator_data.0, &self.client_data.0, &self.signature.0)
            .ok_or_else(|| {
                Error::input(
                    "signature",
                    "that is not a passkey's signature",
                    "use a passkey of the type ES256",
                )
            })
    }
}

impl Serialize for Binary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Binary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(deserializer)?)
            .map(Self)
            .map_err(de::Error::custom)
    }
}
