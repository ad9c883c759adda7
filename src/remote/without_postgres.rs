//! Takes the PostgreSQL backend's place in a build without it. No address of a server can be made.

use super::git::Git;
use crate::{Error, Hash, Result};

#[derive(Debug, Clone)]
pub(super) enum Server {}

pub(super) enum Postgres {}

impl Server {
    pub fn parse(_url: &str) -> Result<Self> {
        Err(Error::unavailable(
            "not-built-in",
            "this build of Credence cannot reach PostgreSQL",
            "build it with the `postgres` feature, or use a git remote",
        ))
    }
}

impl Postgres {
    #[expect(clippy::new_ret_no_self, reason = "it never returns, so any kind of remote will do")]
    pub fn new(server: Server, _ledger: Hash) -> Result<Git> {
        match server {}
    }

    pub fn only_ledger(server: &Server) -> Result<Option<Hash>> {
        match *server {}
    }
}
