//! The ways up for a belief or a file: a reviewer's inbox, and probes.

mod belief;
mod conflict;
mod file;
mod inbox;
mod page;
pub(crate) mod probe;

pub(crate) use inbox::{Item, Subject, Waiting};
pub(crate) use page::{Choice, Page, Tone};
