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

pub(crate) use documents::*;
pub(crate) use filter::Window;
pub(crate) use ingest::{Checked, IngestOptions, Ingested};
pub(crate) use run::{RunOptions, run};
pub(crate) use schema::Document;
pub(crate) use settings::Settings;
pub(crate) use verify::{VerifyOptions, verify};
pub(crate) use workers::{Recipe, Worker, Workers};
pub(crate) use workspace::Workspace;
