//! Writing beliefs, and reading them through the gate.

mod answer;
mod budget;
mod citation;
mod cited_file;
mod indexes;
mod moves;
mod quarantine;
mod recall;
mod remember;
mod reports;
mod rivals;
mod roles;
mod selection;
mod state;
mod sweep;
mod typed_id;

pub use answer::{Answer, Conflict, LeftOut, Rejected, Served};
pub(crate) use answer::{framing, wording};
pub use citation::Citation;
pub(crate) use citation::{describe_source, span_digest};
pub(crate) use cited_file::CitedFile;
pub(crate) use indexes::RecallIndexes;
pub(crate) use moves::{Moves, evidence_of, reason_sensitivity};
pub use recall::Query;
pub(crate) use recall::gate_for;
pub(crate) use remember::{MAX_CITATIONS, MAX_STATEMENT_BYTES, adoption};
pub use remember::{NewClaim, Remembered};
pub(crate) use reports::draft_dismissal;
pub(crate) use rivals::disagreeing;
pub(crate) use roles::{how_to_make_key, require_role};
pub use state::BeliefState;
pub use sweep::{Overtaken, Sweep};
