//! Evidence tasks: large inputs become short claims, each with a citation that can be checked.

mod archive;
mod documents;
mod filter;
mod ingest;
mod quote;
mod run;
mod schema;
mod settings;
mod sources;
mod symbols;
mod verify;
mod workers;
mod workspace;

pub use archive::SavedOutput;
pub(crate) use documents::*;
pub use documents::{Risk, SubResult, TaskSpec, VerifyReport};
pub(crate) use filter::Window;
pub(crate) use ingest::Checked;
pub use ingest::{Adopted, IngestOptions, Ingested};
pub use run::RunOptions;
pub(crate) use run::run;
pub(crate) use schema::Document;
pub(crate) use settings::Settings;
pub use verify::VerifyOptions;
pub(crate) use verify::verify;
pub(crate) use workers::Recipe;
pub use workers::{Worker, Workers};
pub(crate) use workspace::Workspace;
