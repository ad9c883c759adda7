//! Signing through ssh-agent, so that the key itself is never in this process.

use std::{fmt::Display, path::PathBuf};

use ledger_format::PublicKey;
use ssh_agent_client_rs::{Client, Identity};

use crate::{Error, Result};

pub(super) struct AgentKey {
    socket: PathBuf,
    identity: Box<Identity<'static>>,
}

impl AgentKey {
    pub fn find(key: PublicKey) -> Result<Self> {
        let socket = PathBuf::from(
            std::env::var_os("SSH_AUTH_SOCK").ok_or_else(|| failed("SSH_AUTH_SOCK is not set"))?,
        );
        let identities = Client::connect(&socket)
            .and_then(|mut client| client.list_all_identities())
            .map_err(failed)?;
        let is_ours = |identity: &Identity| matches!(identity, Identity::PublicKey(held) if held.to_bytes().is_ok_and(|blob| blob == key.ssh_blob()));
        let identity = identities
            .into_iter()
            .find(is_ours)
            .ok_or_else(|| failed(format!("it does not hold key {key}")))?;
        Ok(Self { socket, identity: Box::new(identity) })
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let signed = Client::connect(&self.socket)
            .and_then(|mut client| client.sign_with_ref(&self.identity, message));
        signed.map(|signature| signature.as_bytes().to_vec()).map_err(failed)
    }
}

pub(super) fn failed(cause: impl Display) -> Error {
    Error::unavailable(
        "ssh-agent",
        format!("cannot sign through ssh-agent: {cause}"),
        "start ssh-agent and `ssh-add` the key, or pass the private key file instead of the `.pub`",
    )
}
