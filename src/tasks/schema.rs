//! The published JSON Schemas.

use schemars::{Schema, schema_for};

use super::{
    Settings,
    documents::{SubResult, TaskSpec, VerifyReport},
    workers::Reply,
};

/// A document with a published schema.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Document {
    TaskSpec,
    SubResult,
    VerifyReport,
    Settings,
    WorkerReply,
}

impl Document {
    pub fn schema(self) -> Schema {
        match self {
            Self::TaskSpec => schema_for!(TaskSpec),
            Self::SubResult => schema_for!(SubResult),
            Self::VerifyReport => schema_for!(VerifyReport),
            Self::Settings => schema_for!(Settings),
            Self::WorkerReply => schema_for!(Reply),
        }
    }
}
