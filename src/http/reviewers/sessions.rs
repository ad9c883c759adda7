//! Who is signed in.
//!
//! A page sends its secret in a header. A cookie would also go to every other port of `localhost`.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use ledger_format::Hash;

use crate::service::{PreparedDecisions, Reviewer, new_secret};

/// An open page asks for news far more often than this, even in the background.
const IDLE_LIMIT: Duration = Duration::from_secs(15 * 60);
const LIFETIME: Duration = Duration::from_secs(8 * 3_600);

#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<Hash, Entry>>);

pub(super) struct Session {
    pub reviewer: Reviewer,
    /// What its passkey was last asked to sign.
    prepared: Mutex<Option<PreparedDecisions>>,
}

struct Entry {
    session: Arc<Session>,
    /// Its secret is a link's, which is good only for getting another.
    is_link: bool,
    opened: Instant,
    used: Instant,
}

impl Sessions {
    pub fn with_link(secret: &str, reviewer: Reviewer) -> Self {
        let link = Entry { is_link: true, ..Entry::new(reviewer) };
        Self(Mutex::new([(digest(secret), link)].into()))
    }

    /// Gives the new session's secret.
    pub fn open(&self, reviewer: Reviewer) -> String {
        let secret = new_secret();
        self.live().insert(digest(&secret), Entry::new(reviewer));
        secret
    }

    /// Trades a link's secret, which stays in a browser's history, for a session's.
    pub fn redeem(&self, link: &str) -> Option<String> {
        let (mut live, secret) = (self.live(), new_secret());
        live.get(&digest(link)).filter(|entry| entry.is_link)?;
        let entry = live.remove(&digest(link))?;
        live.insert(digest(&secret), Entry { is_link: false, used: Instant::now(), ..entry });
        Some(secret)
    }

    pub fn find(&self, secret: &str) -> Option<Arc<Session>> {
        let mut live = self.live();
        let entry = live.get_mut(&digest(secret)).filter(|entry| !entry.is_link)?;
        entry.used = Instant::now();
        Some(entry.session.clone())
    }

    pub fn close(&self, secret: &str) {
        self.live().remove(&digest(secret));
    }

    pub fn is_empty(&self) -> bool {
        self.live().is_empty()
    }

    fn live(&self) -> MutexGuard<'_, HashMap<Hash, Entry>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, entry| {
            entry.used.elapsed() < IDLE_LIMIT && entry.opened.elapsed() < LIFETIME
        });
        entries
    }
}

impl Session {
    pub fn prepared(&self) -> MutexGuard<'_, Option<PreparedDecisions>> {
        self.prepared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    fn new(reviewer: Reviewer) -> Self {
        let (session, now) = (Session { reviewer, prepared: Mutex::default() }, Instant::now());
        Self { session: session.into(), is_link: false, opened: now, used: now }
    }
}

fn digest(secret: &str) -> Hash {
    Hash::of(&[secret.as_bytes()])
}
