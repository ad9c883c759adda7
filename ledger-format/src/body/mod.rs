//! What events say. A layout never changes: a later format adds kinds at the end, or extras.
#![allow(
    missing_docs,
    reason = "SPEC.md defines every field; those that need a word have one here"
)]

mod beliefs;
mod extras;
mod files;
mod governance;
mod policy;
mod well_formed;

pub use beliefs::*;
use bincode::{Decode, Encode};
pub use extras::*;
pub use files::*;
pub use governance::*;
pub use policy::*;
use serde::Serialize;
pub use well_formed::{MAX_NAME_BYTES, MAX_SOURCE_BYTES, is_name, is_path, is_source};

use crate::{Flaw, Kind, encoding};

/// The meaning of an event. As JSON it is the fields alone; see [`Body::kind`].
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
#[serde(untagged)]
pub enum Body {
    Genesis(Genesis),
    Upgrade(Upgrade),
    Enrol(Enrol),
    Revoke(Revoke),
    Policy(Policy),
    Claim(Claim),
    Evidence(Evidence),
    Adopt(Adopt),
    Transition(Transition),
    Report(Report),
    Dismiss(Dismiss),
    Quarantine(Quarantine),
    Clear(Clear),
    Approve(Approve),
    Retire(Retire),
    Withdraw(Withdraw),
    Labels(Labels),
    Refusal(Refusal),
    Erase(Erase),
    Acknowledge(Acknowledge),
    Merge(Merge),
    Receipt(Receipt),
    Task(Task),
    Activity(Activity),
    Cover(Cover),
}

macro_rules! kinds {
    ($($kind:ident),* $(,)?) => {
        impl Body {
            /// Which kind it is.
            pub fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind),* }
            }
        }

        $(impl From<$kind> for Body {
            fn from(body: $kind) -> Self {
                Self::$kind(body)
            }
        })*
    };
}

kinds! {
    Genesis, Upgrade, Enrol, Revoke, Policy, Claim, Evidence, Adopt, Transition, Report, Dismiss, Quarantine,
    Clear, Approve, Retire, Withdraw, Labels, Refusal, Erase, Acknowledge, Merge, Receipt, Task,
    Activity, Cover,
}

impl Body {
    /// The oldest format that has this body's kind, and every tag inside it.
    pub fn first_format(&self) -> u32 {
        let of_target = |target: &Target| if let Target::Source(_) = target { 2 } else { 1 };
        match self {
            Self::Enrol(Enrol { key, .. }) | Self::Revoke(Revoke { key, .. }) => key.first_format(),
            Self::Quarantine(Quarantine { target, .. }) | Self::Clear(Clear { target, .. }) => {
                of_target(target)
            }
            Self::Refusal(refusal) => {
                refusal.attempted.first_format().max(refusal.target.as_ref().map_or(1, of_target))
            }
            other => other.kind().first_format(),
        }
    }

    /// The canonical bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        encoding::encode(self)
    }

    /// Decodes the body of an envelope with `pieces` pieces of content, if it is well formed and has no extras.
    pub fn from_bytes(bytes: &[u8], pieces: usize) -> Result<Self, Flaw> {
        let body: Self = encoding::decode(bytes)?;
        body.is_well_formed(pieces)
            .then_some(body)
            .ok_or_else(|| Flaw::encoding("the body is not well formed"))
    }
}
