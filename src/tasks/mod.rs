//! Evidence tasks: large inputs become short claims, each with a citation that can be checked.
//!
//! The hooks read the settings too, so those and the documents need no feature.

#[cfg(feature = "tasks")]
mod archive;
mod documents;
#[cfg(feature = "tasks")]
mod filter;
#[cfg(feature = "tasks")]
mod ingest;
#[cfg(feature = "tasks")]
mod quote;
#[cfg(feature = "tasks")]
mod run;
#[cfg(feature = "tasks")]
mod schema;
mod settings;
#[cfg(feature = "tasks")]
mod sources;
#[cfg(feature = "tasks")]
mod symbols;
#[cfg(feature = "tasks")]
mod verify;
#[cfg(feature = "tasks")]
mod workers;
#[cfg(feature = "tasks")]
mod workspace;

#[cfg(feature = "tasks")]
pub use archive::SavedOutput;
pub(crate) use documents::*;
pub use documents::{Risk, SubResult, TaskSpec, VerifyReport};
#[cfg(feature = "tasks")]
pub(crate) use filter::Window;
#[cfg(feature = "tasks")]
pub(crate) use ingest::Checked;
#[cfg(feature = "tasks")]
pub use ingest::{Adopted, IngestOptions, Ingested};
#[cfg(feature = "tasks")]
pub use run::RunOptions;
#[cfg(feature = "tasks")]
pub(crate) use run::run;
#[cfg(feature = "tasks")]
pub(crate) use schema::Document;
pub(crate) use settings::Settings;
#[cfg(feature = "tasks")]
pub use verify::VerifyOptions;
#[cfg(feature = "tasks")]
pub(crate) use verify::verify;
#[cfg(feature = "tasks")]
pub(crate) use workers::Recipe;
#[cfg(feature = "tasks")]
pub use workers::{Worker, Workers};
#[cfg(feature = "tasks")]
pub(crate) use workspace::Workspace;
