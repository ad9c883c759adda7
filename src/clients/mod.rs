//! The programs that run agents, and Credence's place in their settings.

mod client;
mod setup;

pub(crate) use client::{Client, HookPoint};
pub(crate) use setup::{Edit, Goal, has_hooks, installed, plan};

use crate::text::shell::Word;

/// A hook answers within this time, whatever it is waiting for.
pub(crate) const HOOK_DEADLINE_SECONDS: u64 = 10;

/// Whether `path` is a name or path of this program.
pub(crate) fn is_credence(path: &str) -> bool {
    Word::from(path).program_name() == "credence"
}
