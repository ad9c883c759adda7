//! What decides: the rules, the read gate, replay and the audit. Nothing here touches a disk, a
//! clock, a terminal or a network, so the same events always give the same answer.
//!
//! Programs should use the `credence` crate. This one's items may change in any release.

#![allow(missing_docs, reason = "the items are public only for the `credence` crate")]

pub mod audit;
pub mod classes;
pub mod file_replay;
pub mod gate;
pub mod index;
mod layer;
pub mod pins;
mod rejection;
pub mod replay;
pub mod rules;
mod state;

pub use layer::Layer;
pub use rejection::Rejection;
pub use state::{Backing, Pairs, Row, State, Table};
