//! Reading history: what happened, who signed it, what it led to, and how to clean up after it.

mod acknowledge;
mod at;
mod clock;
mod entry;
mod erase;
mod event_name;
mod labels;
mod lens;
mod log;
mod paths;
mod proof;
mod show;
mod snapshot;
mod standing;
mod summary;
mod timeline;
mod trace;
mod why;

pub(crate) use at::local_time;
pub use at::{At, Moment};
pub use entry::{Effect, Entry};
pub use erase::Erasure;
use event_name::Named;
use labels::Versions;
pub use labels::{FileLabel, LabelChange};
pub(crate) use lens::Lens;
pub use log::LogFilter;
pub(crate) use paths::spell_path;
pub use proof::{Proof, Proven, ProvenEvent};
pub use show::Dossier;
pub use snapshot::{Change, Difference, Snapshot};
use standing::Judge;
pub use standing::Standing;
pub use timeline::Timeline;
pub use trace::{ActionLink, Exposure, Link, Trace, TraceOptions, Traced, TracedAction};
pub use why::{BeliefProvenance, CitedBelief, FileProvenance, Ground, Provenance};
