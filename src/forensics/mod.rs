//! Reading history: what happened, who signed it, and what it led to.

mod at;
mod entry;
mod lens;
mod log;
mod paths;
mod show;
mod standing;
mod summary;
mod why;

pub(crate) use at::local_time;
pub use at::{At, Moment};
pub use entry::{Effect, Entry};
pub(crate) use lens::Lens;
pub use log::LogFilter;
pub use show::Dossier;
use standing::Judge;
pub use standing::Standing;
pub use why::{BeliefProvenance, CitedBelief, FileProvenance, Ground, Provenance};
