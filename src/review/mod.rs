//! The ways up for a belief or a file: a reviewer's inbox, and probes.
//!
//! The inbox is data. Each front end lays it out in its own way.

mod belief;
mod belief_decision;
mod concern;
mod conflict;
mod diff;
mod excerpt;
mod file;
mod inbox;
mod item;
pub(crate) mod probe;
mod rename;
mod similar;
mod unsettled;
mod waiting_vote;

pub use self::similar::{Compared, SimilarBelief, Words};
pub(crate) use self::similar::{Comparison, similar_to};
pub use belief::BeliefItem;
pub use concern::{Concern, ConcernKind};
pub use conflict::ConflictItem;
pub(crate) use conflict::{Predicates, supported_beliefs};
pub use diff::{Base, DiffLine, FileContent, LineChange};
pub use excerpt::{CitedText, Excerpt};
pub use file::FileItem;
pub(crate) use inbox::{Expected, Inbox};
pub use item::{Choice, Decided, Decision, Item, Matter, Offer, Subject, Waiting};
pub use waiting_vote::VoteItem;
