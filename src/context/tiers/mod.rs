//! Three tiers of context: a small bridge that every session reads, quickrefs that route, and the
//! assets themselves, which are served only while a reviewer's signature covers their bytes.

mod block;
mod bridge;
mod build;
mod catalogue;
mod check;
mod demote;
mod edit;
mod entry;
mod find;
mod grounds;
mod identity;
mod library;
mod load;
mod outline;
mod prose;
mod provenance;
mod quickref;
mod route;
mod vectors;

pub(crate) use build::{Built, Change};
pub(crate) use check::SizeReport;
pub(crate) use demote::{Demotion, Request};
pub use entry::Entry as AssetSummary;
pub use find::{Found, Match};
pub use identity::AssetKind;
pub(crate) use library::Library;
pub use load::Loaded;
pub(super) use provenance::provenances;

/// Where `build` writes Tier 2.
const QUICKREF_FOLDER: &str = ".credence/quickrefs";
/// Where `demote` puts text. No client looks there.
const DEMOTED_FOLDER: &str = ".credence/rules";
