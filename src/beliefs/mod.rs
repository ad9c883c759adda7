//! Writing beliefs, and reading them through the gate.

mod citation;
mod moves;
mod quarantine;
mod recall;
mod remember;
mod state;

pub use citation::Citation;
pub(crate) use citation::{describe_source, span_digest};
pub(crate) use moves::{Moves, evidence_of, reason_sensitivity};
pub use recall::{Answer, Query, Rejected, Served};
pub(crate) use remember::adoption;
pub use remember::{NewClaim, Remembered};
pub use state::BeliefState;
