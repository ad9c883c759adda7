//! How often one caller may ask.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use hyper::StatusCode;

use super::reply::Failure;

/// Counts each caller's requests, and forgets all of them every second.
pub(super) struct RateLimit<Caller> {
    per_second: u32,
    counts: Mutex<(Instant, HashMap<Caller, u32>)>,
}

impl<Caller: Hash + Eq> RateLimit<Caller> {
    pub fn new(per_second: u32) -> Self {
        Self { per_second, counts: Mutex::new((Instant::now(), HashMap::new())) }
    }

    pub fn count(&self, caller: Caller) -> Result<(), Failure> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        if counts.0.elapsed() >= Duration::from_secs(1) {
            *counts = (Instant::now(), HashMap::new());
        }
        let count = counts.1.entry(caller).or_default();
        *count = count.saturating_add(1);
        if *count <= self.per_second {
            return Ok(());
        }
        let message = format!("there were more than {} such requests in a second", self.per_second);
        Err(Failure::new(
            StatusCode::TOO_MANY_REQUESTS,
            "rate-limit",
            message,
            "wait a second, and try again",
        ))
    }
}
