//! Other tools' memories, brought in as unverified beliefs that name their origin.

mod formats;
mod importer;
mod lines;
mod listing;
mod record;
mod summary;

pub use formats::Format;
pub use importer::Import;
pub use summary::{DryRun, Preview, Problem, Summary};
