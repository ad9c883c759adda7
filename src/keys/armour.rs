//! Signatures in the text form that `ssh-keygen -Y` writes and reads.

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::{
    PublicKey, Record,
    signature::{NAMESPACE, Signature},
};

const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const END: &str = "-----END SSH SIGNATURE-----";
const LINE_CHARACTERS: usize = 70;

/// An event's signature. None if it has none of its own.
pub(crate) fn write(record: &Record) -> Option<String> {
    let sshsig = record.signature().to_sshsig(&record.envelope().signer, NAMESPACE)?;
    let encoded = BASE64_STANDARD.encode(sshsig);
    let lines = encoded.as_bytes().chunks(LINE_CHARACTERS).map(String::from_utf8_lossy);
    Some(format!("{BEGIN}\n{}\n{END}\n", lines.collect::<Vec<_>>().join("\n")))
}

pub(super) fn read(key: &PublicKey, armoured: &str) -> Option<Signature> {
    let encoded = armoured.trim().strip_prefix(BEGIN)?.strip_suffix(END)?;
    let sshsig = BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>()).ok()?;
    Signature::from_sshsig(key, &sshsig)
}
