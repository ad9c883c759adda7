//! Reading history: what happened, who signed it, and what it led to.

mod at;
mod entry;
mod log;
mod show;
mod summary;

pub use at::{At, Moment};
pub use entry::{Effect, Entry};
pub use log::LogFilter;
pub use show::Dossier;
