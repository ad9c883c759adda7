//! The baseline: the versions of context files that reviewers have signed.

pub(crate) mod aiwg;
mod approve;
mod copies;
mod draft;
mod from_git;
mod plan;
mod withdraw;

pub use approve::{Approval, Selection, Vote};
pub(crate) use draft::draft_approval;
pub(crate) use from_git::version_in_git;
pub use plan::{Need, Plan, PlanEntry};
pub(crate) use withdraw::version_to_retire;

/// Keeps an event within its size limit even if every path is as long as a path can be.
pub(super) const FILES_PER_EVENT: usize = 500;
