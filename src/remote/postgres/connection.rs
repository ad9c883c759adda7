//! A connection on a thread of its own, so that every wait has a limit and callers may be async.

use std::{
    error::Error as _,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use postgres::{Client, NoTls, error::SqlState};

use super::{Server, tls};
use crate::{Error, remote::backend::silence};

type Job = Box<dyn FnOnce(&mut Client) + Send>;

/// Dropping it ends its transaction, if it has one.
pub(super) struct Connection {
    jobs: Sender<Job>,
    patience: Duration,
}

pub(super) enum Fault {
    Silent(Duration),
    Database(postgres::Error),
    Local(Error),
}

impl Connection {
    pub fn open(server: &Server, patience: Duration) -> Result<Self, Fault> {
        let (config, tls) = server.connector(patience)?;
        let ((jobs, queue), (reply, connected)) = (mpsc::channel::<Job>(), mpsc::channel());
        thread::spawn(move || {
            match tls.map_or_else(|| config.connect(NoTls), |tls| config.connect(tls)) {
                Ok(mut client) => {
                    _ = reply.send(Ok(()));
                    queue.into_iter().for_each(|job| job(&mut client));
                }
                Err(cause) => _ = reply.send(Err(cause)),
            }
        });
        connected.recv_timeout(patience).map_err(|_| Fault::Silent(patience))??;
        Ok(Self { jobs, patience })
    }

    pub fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Client) -> Result<T, postgres::Error> + Send + 'static,
    ) -> Result<T, Fault> {
        let (reply, answer) = mpsc::channel();
        _ = self.jobs.send(Box::new(move |client| _ = reply.send(job(client))));
        Ok(answer.recv_timeout(self.patience).map_err(|_| Fault::Silent(self.patience))??)
    }
}

impl Fault {
    /// Whether the connection broke or the server is going down or coming up, as opposed to a refusal.
    pub fn is_outage(&self) -> bool {
        let passes = |code: &SqlState| {
            ["08", "57P"].iter().any(|class| code.code().starts_with(class))
                || *code == SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT
        };
        match self {
            Self::Silent(_) => true,
            Self::Database(cause) => {
                let is_network =
                    || cause.source().is_some_and(|source| source.is::<std::io::Error>());
                cause.code().map_or_else(|| cause.is_closed() || is_network(), passes)
            }
            Self::Local(_) => false,
        }
    }

    pub fn explain(self, url: &str) -> Error {
        let is_outage = self.is_outage();
        let cause = match self {
            Self::Silent(waited) => return silence(url, waited),
            Self::Local(error) => return error,
            Self::Database(cause) => cause,
        };
        let detail = match (cause.as_db_error(), cause.source()) {
            (Some(said), _) => said.message().to_owned(),
            (None, Some(source)) => format!("{cause}: {source}"),
            (None, None) => cause.to_string(),
        };
        let (code, hint) = if let Some(hint) = tls::advice(&cause) {
            ("remote-failed", hint)
        } else if is_outage {
            (
                "remote-unreachable",
                "nothing here is lost; check that the database is up, then try again",
            )
        } else if cause.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) {
            (
                "remote-failed",
                "have this user granted `credence_writer`; the very first sync needs a user who may create a schema, and `--mend` the owner of the tables",
            )
        } else {
            (
                "remote-failed",
                "check the URL's user and database, and the password in PGPASSWORD or ~/.pgpass",
            )
        };
        Error::unavailable(code, format!("cannot use `{url}`: {detail}"), hint)
    }
}

impl From<postgres::Error> for Fault {
    fn from(cause: postgres::Error) -> Self {
        Self::Database(cause)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}
