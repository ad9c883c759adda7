//! Hooks for agent clients, and their place in each client's settings.

mod call;
mod client;
mod guard;
mod reply;
mod setup;

pub(crate) use call::Call;
pub(crate) use client::Client;
pub(crate) use setup::{Edit, Goal, installed, plan};

/// A hook answers within this time, whatever it is waiting for.
const DEADLINE_SECONDS: u64 = 10;
