//! Teams: one history on many machines, ordered by a git branch or a PostgreSQL database.
//!
//! A remote is trusted for order and nothing else. All that it sends is verified and replayed.

mod address;
mod automatic;
mod backend;
mod clone;
mod compare;
mod discard;
mod exchange;
mod git;
mod last_seen;
mod link;
mod mend;
mod merge_file;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(not(feature = "postgres"))]
#[path = "without_postgres.rs"]
mod postgres;
mod pull;
mod report;
mod settings;
mod sync;
#[cfg(test)]
mod tests;
mod write_through;

pub(crate) use address::resolve_url;
pub(crate) use automatic::{CopyState, START_WAIT};
pub use link::RemoteSettings;
pub(crate) use link::proposed_settings;
pub use report::{Ineffective, Protection, Synced};
pub use settings::RemoteStatus;
pub(crate) use settings::{behind_notice, may_be_behind};
pub(crate) use sync::StartedSync;
pub use sync::SyncOptions;
pub(crate) use write_through::WriteThrough;
