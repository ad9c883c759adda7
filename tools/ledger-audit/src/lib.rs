//! The inside of `ledger-audit`, open only so that its tests can reach it. None of it is an API.
//!
//! The rules here are written from `SPEC.md` alone. Never copy from, or consult, the `credence`
//! crate: two auditors are worth having only while their mistakes differ.
#![doc(hidden)]
#![allow(missing_docs, reason = "no item here is an API")]

mod audit;
mod belief;
mod error;
mod event;
mod judge;
mod pins;
mod report;
mod rules;
mod served;
mod state;
mod table;

pub use audit::{audit_and_read_file, audit_file};
pub use error::Error;
pub use event::{Event, Refusal};
pub use judge::{Judge, Outcome};
pub use pins::Pins;
pub use report::{CheckpointSigner, Finding, Report};
pub use served::{Reading, Served};
