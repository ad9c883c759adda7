//! The ways up for a belief or a file: a reviewer's inbox, and probes.

mod belief;
mod conflict;
mod file;
mod inbox;
mod page;
pub(crate) mod probe;
mod show;
mod subject;
mod votes;

pub(crate) use inbox::Item;
pub(crate) use page::{Choice, Page, Tone};
pub(crate) use subject::{Subject, Waiting};
