//! Evidence tasks: large inputs become short claims, each with a citation that can be checked.

mod archive;
mod documents;
mod ingest;
pub(crate) mod process;
mod project;
mod quote;
mod run;
mod settings;
mod sieve;
mod sources;
mod symbols;
mod verify;
mod workers;

pub(crate) use documents::*;
pub(crate) use ingest::{Checked, IngestOptions, Ingested};
pub(crate) use project::Project;
pub(crate) use run::{RunOptions, run};
pub(crate) use settings::Settings;
pub(crate) use sieve::Window;
pub(crate) use verify::{VerifyOptions, verify};
pub(crate) use workers::{Recipe, Worker, Workers};
