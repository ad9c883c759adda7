//! Answers the hooks of agent clients.

mod briefing;
mod call;
mod compaction;
mod guard;
mod hook;
mod prompt;
mod record;
mod reply;
mod steer;
mod strictness;
mod sync;
mod unapproved;

use call::Call;
pub(crate) use hook::Hook;

use crate::clients::{Client, HookPoint};
