//! Signing through ssh-agent, so that the key itself is never in this process.

use std::{
    fmt::Display,
    io::{self, Read, Write},
    path::PathBuf,
};

use ledger_format::{
    PublicKey,
    signature::Signature,
    ssh_wire::{strings, take_string},
};

use crate::{Error, Result, platform};

const LIST_IDENTITIES: u8 = 11;
const IDENTITIES: u8 = 12;
const SIGN: u8 = 13;
const SIGNATURE: u8 = 14;
/// OpenSSH's own limit.
const MAX_REPLY_BYTES: u32 = 256 << 10;

/// The user's own agent.
pub(super) struct SshAgent {
    socket: PathBuf,
}

impl SshAgent {
    /// The agent, if it holds `key`.
    pub fn holding(key: &PublicKey) -> Result<Self> {
        let agent = Self::of_user()?;
        match agent.keys()?.contains(key) {
            true => Ok(agent),
            false => Err(unavailable(format!("it does not hold key {key}"))),
        }
    }

    fn of_user() -> Result<Self> {
        let socket = platform::ssh_agent_address();
        Ok(Self { socket: socket.ok_or_else(|| unavailable("SSH_AUTH_SOCK is not set"))? })
    }

    /// The keys that it holds. Certificates and keys of other types are passed over.
    fn keys(&self) -> Result<Vec<PublicKey>> {
        let reply = self.ask(&[LIST_IDENTITIES]).map_err(unavailable)?;
        keys_in(&reply).ok_or_else(|| unavailable("it would not list its keys"))
    }

    pub fn sign(&self, key: &PublicKey, message: &[u8]) -> Result<Signature> {
        let no_flags = vec![0; 4];
        let request = [strings(&[SIGN], &[&key.ssh_blob(), message]), no_flags].concat();
        let reply = self.ask(&request).map_err(unavailable)?;
        signature_in(&reply, key).ok_or_else(|| declined(key))
    }

    fn ask(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let (mut agent, mut length) = (platform::connect_to_ssh_agent(&self.socket)?, [0; 4]);
        agent.write_all(&strings(b"", &[request]))?;
        agent.read_exact(&mut length)?;
        if u32::from_be_bytes(length) > MAX_REPLY_BYTES {
            return Err(io::Error::other("its answer is too long"));
        }
        let mut reply = vec![0; u32::from_be_bytes(length) as usize];
        agent.read_exact(&mut reply).map(|()| reply)
    }
}

pub(super) fn keys_in(reply: &[u8]) -> Option<Vec<PublicKey>> {
    let (count, mut rest) = reply.strip_prefix(&[IDENTITIES])?.split_first_chunk()?;
    let mut keys = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let (blob, _comment) = (take_string(&mut rest)?, take_string(&mut rest)?);
        keys.extend(PublicKey::from_ssh_blob(blob));
    }
    Some(keys)
}

pub(super) fn signature_in(reply: &[u8], key: &PublicKey) -> Option<Signature> {
    Signature::from_ssh_blob(key, take_string(&mut reply.strip_prefix(&[SIGNATURE])?)?)
}

fn unavailable(cause: impl Display) -> Error {
    Error::unavailable(
        "ssh-agent",
        format!("cannot sign through ssh-agent: {cause}"),
        "start ssh-agent and `ssh-add -c` the key, or pass the private key file instead of the `.pub`",
    )
}

/// The protocol gives no reason for a refusal, so this names the likely ones.
fn declined(key: &PublicKey) -> Error {
    let (cause, hint) = match key.can_show_touch() {
        true => (
            "the security key is not plugged in, or the touch or confirmation did not come",
            "plug in the security key, run the command again, and touch the key when it blinks",
        ),
        false => (
            "the request was not confirmed, or the agent no longer holds the key",
            "run the command again and confirm it; `ssh-add -l` lists what the agent holds",
        ),
    };
    Error::unavailable("ssh-agent", format!("ssh-agent did not sign: {cause}"), hint)
}
