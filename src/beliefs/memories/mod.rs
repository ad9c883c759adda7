//! Beliefs as an application uses them: memories that keep one id while their text changes.
//!
//! Each wording of a memory is a belief of its own, called a version. A memory's id is the key that
//! the application gave it, or else the id of its first version, which later versions carry as their key.

mod condition;
mod lookup;
mod versions;
mod write;

pub(crate) use condition::Condition;
pub(crate) use lookup::{Lookup, Pick};
pub(crate) use versions::Versions;
pub(crate) use write::{Change, Outcome, Written, unknown};
