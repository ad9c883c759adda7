//! A PostgreSQL database as a remote. `schema.sql` has the tables, the append and the roles.

mod connection;
mod password;
mod queries;
mod server;
mod tls;

use std::{
    thread,
    time::{Duration, Instant},
};

use connection::{Connection, Fault};
use ledger_format::{Hash, Head};
use queries::Queries;
pub(super) use server::Server;

use super::backend::{Batch, Fetched, Line, Mark, Remote, patience};
use crate::{Error, Result};

const RECONNECT_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Postgres {
    server: Server,
    ledger: Hash,
    patience: Duration,
    queries: Option<Queries>,
    wants_turn: bool,
}

impl Postgres {
    pub fn new(server: Server, ledger: Hash) -> Result<Self> {
        Ok(Self { server, ledger, patience: patience()?, queries: None, wants_turn: false })
    }

    /// The ledger in a database that holds just one.
    pub fn only_ledger(server: &Server) -> Result<Option<Hash>> {
        let ledgers = Self::new(server.clone(), Hash::default())?.run(Queries::ledgers)?;
        if ledgers.len() > 1 {
            let message = format!(
                "`{}` holds several ledgers, among them {}",
                server.url,
                ledgers.join(", ")
            );
            return Err(Error::ambiguous(message, "name one with --ledger-id"));
        }
        Ok(ledgers.first().and_then(|id| id.parse().ok()))
    }

    /// A connection that has lain idle may have died, so it gets one replacement.
    fn run<T>(&mut self, work: impl Fn(&mut Queries) -> Result<T, Fault>) -> Result<T> {
        let was_connected = self.queries.is_some();
        let outcome = match self.attempt(&work) {
            Err(fault @ Fault::Database(_)) if was_connected && fault.is_outage() => {
                self.attempt(&work)
            }
            outcome => outcome,
        };
        outcome.map_err(|fault| fault.explain(&self.server.url))
    }

    /// A connection that has met a fault is not used again.
    fn attempt<T>(&mut self, work: impl Fn(&mut Queries) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut queries = match self.queries.take() {
            Some(queries) => queries,
            None => Queries::new(Connection::open(&self.server, self.patience)?, self.ledger),
        };
        let answer = work(&mut queries)?;
        self.queries = Some(queries);
        Ok(answer)
    }
}

impl Remote for Postgres {
    fn read(&mut self, since: &Mark) -> Result<Fetched> {
        let in_turn = std::mem::take(&mut self.wants_turn);
        self.run(|queries| queries.read(since, in_turn))
    }

    /// After an outage nobody knows whether the commit happened, so the same append is tried until
    /// the database says.
    fn append(&mut self, at: &Mark, batch: &Batch) -> Result<Option<Mark>> {
        let mut first_fault = None;
        loop {
            let fault = match self.attempt(|queries| queries.append(at, batch)) {
                Ok(end) => return Ok(end),
                Err(fault) if first_fault.is_none() && !fault.is_outage() => {
                    return Err(fault.explain(&self.server.url));
                }
                Err(fault) => fault,
            };
            if first_fault.get_or_insert_with(Instant::now).elapsed() >= self.patience {
                return Err(Error::unavailable(
                    "remote-unreachable",
                    format!(
                        "{}; it is not known whether the last write arrived",
                        fault.explain(&self.server.url)
                    ),
                    "when the database is back, `credence sync` and `credence log` show whether it did",
                ));
            }
            thread::sleep(RECONNECT_PAUSE);
        }
    }

    fn hold(&mut self) {
        self.wants_turn = true;
    }

    fn release(&mut self) {
        self.wants_turn = false;
        // Dropping the connection ends the turn too.
        self.queries.take_if(|queries| queries.abandon_turn().is_err());
    }

    fn cut(&mut self, at: &Mark, sound: Head) -> Result<bool> {
        self.run(|queries| queries.cut(at, sound))
    }

    fn can_blank(&self) -> bool {
        true
    }

    fn blank(&mut self, erased: &[Line]) -> Result<u64> {
        self.run(|queries| queries.blank(erased))
    }
}
