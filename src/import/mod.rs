//! Other tools' memories, brought in as unverified beliefs that name their origin.

mod formats;
mod importer;
mod lines;
mod listing;
mod record;
mod summary;

pub(crate) use formats::Format;
pub(crate) use importer::{Destination, Import};
pub(crate) use summary::Summary;
