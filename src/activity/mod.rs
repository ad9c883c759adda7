//! What agents' sessions did: which session a call belongs to, what it took in, and what it wrote.
//!
//! A hook leaves each action in the [`Spool`], which needs no lock. Batches go from there into the
//! log as `activity` events, signed by the agent's own key.

mod action;
mod calls;
mod reading;
mod spool;

pub use action::{Action, ActionKind};
pub(crate) use action::{CUT, actions_in, without_credentials};
pub(crate) use calls::{CallKey, Calls, is_known_session, session_in_environment};
pub(crate) use ledger_core::gate::sources::{SourceName, is_host};
pub use reading::Reading;
pub(crate) use reading::has_intake;
pub(crate) use spool::{Batch, Spool};
