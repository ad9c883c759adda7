//! Ends sled's wait for a write that has failed.
//!
//! When the write of a batch fails, sled 0.34 notes the error but wakes nobody, so a thread that
//! already waits for it would hold the store for ever. The next flush sees the error and wakes all.

use std::{
    io,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::Duration,
};

const PAUSE: Duration = Duration::from_secs(1);

/// Flushes a database once a second.
pub(super) struct Watchdog {
    running: Sender<()>,
    thread: JoinHandle<()>,
}

impl Watchdog {
    pub fn start(database: sled::Db) -> io::Result<Self> {
        let (running, stopped) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            thread::scope(|scope| {
                while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                    // Each has its own thread, since it may be the one that is left waiting.
                    _ = thread::Builder::new().spawn_scoped(scope, || database.flush());
                }
            })
        })?;
        Ok(Self { running, thread })
    }

    /// Call it after a last flush, which leaves none of its own waiting.
    pub fn stop(self) {
        drop(self.running);
        _ = self.thread.join();
    }
}
