//! The context gate: finds everything an agent loads, and passes only what a reviewer signed.
//!
//! ```no_run
//! use credence::{Ledger, Signer, context::{ScanOptions, Selection}};
//!
//! # fn main() -> credence::Result<()> {
//! let mut ledger = Ledger::open(".")?;
//! let plan = ledger.baseline_plan()?;
//! // The reviewer reads `plan.entries` here.
//! let mut selection = Selection::default();
//! selection.plan = Some(plan.id);
//! ledger.approve_baseline(&Signer::open("reviewer-key")?, &selection)?;
//! assert!(ledger.scan(&ScanOptions::default())?.passed());
//! # Ok(())
//! # }
//! ```

pub(crate) mod baseline;
mod caps;
mod cost;
mod deployment;
pub(crate) mod finding;
pub(crate) mod inventory;
mod labels;
pub(crate) mod providers;
mod report;
mod reviews;
mod sarif;
pub(crate) mod scan;
mod summary;
mod survey;
pub(crate) mod tiers;
pub(crate) mod user_files;
mod verdict;
pub(crate) mod ways;

pub use baseline::{Approval, Need, Plan, PlanEntry, Selection, Vote};
pub use cost::Cost;
pub use finding::Finding;
pub(crate) use inventory::Focus;
pub use inventory::{Category, Kind, Loading};
pub use report::{Record, Report, Status, Totals};
pub(crate) use reviews::Reviews;
pub use scan::{ScanOptions, scan};
pub(crate) use survey::{Reach, Survey, file_target};
pub(crate) use verdict::FileVerdict;
pub use verdict::Review;

pub use crate::text::signals::Signal;
