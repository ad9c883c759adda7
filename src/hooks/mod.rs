//! Hooks for agent clients, and their place in each client's settings.

mod briefing;
mod call;
mod client;
mod guard;
mod hook;
mod reply;
mod setup;
mod steer;
mod strictness;
mod unapproved;

pub(crate) use client::Client;
pub(crate) use hook::Hook;
pub(crate) use setup::{Edit, Goal, installed, plan};

use call::Call;

/// A hook answers within this time, whatever it is waiting for.
const DEADLINE_SECONDS: u64 = 10;
