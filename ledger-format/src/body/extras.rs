//! The named fields that format 2 lets a body carry after its own.

use serde::Serialize;

use super::{Body, well_formed::ascends};
use crate::{EventId, Flaw, Kind, Role, Slot, encoding, is_name, signature::Signature};

/// The most ways of loading that one approved file may have.
pub const MAX_WAYS: usize = 256;
/// The longest description of one way of loading.
pub const MAX_WAY_BYTES: usize = 4_224;

/// A body with its extras: all that an envelope's `body` holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Extended {
    pub body: Body,
    pub extras: Extras,
}

/// Declares each extra once: its name, which is also its name in the bytes, its type, and the kinds
/// that may carry it. They stand in the order of their names.
macro_rules! extras {
    ($($(#[$doc:meta])* $name:ident: $type:ty, on $($kind:ident)|+;)*) => {
        /// What a body says beyond the fields that its kind had in format 1.
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
        pub struct Extras {
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$type>,)*
            /// Names and values from a newer release. No rule reads them.
            #[serde(skip)]
            pub unknown: Vec<(String, Vec<u8>)>,
        }

        impl Extras {
            pub const NONE: &'static Self = &Self { $($name: None,)* unknown: Vec::new() };

            fn to_fields(&self) -> Vec<(String, Vec<u8>)> {
                let mut fields = self.unknown.clone();
                $(fields.extend(
                    self.$name.iter().map(|it| (stringify!($name).to_owned(), encoding::encode(it))),
                );)*
                fields.sort_unstable();
                fields
            }

            fn from_fields(fields: Vec<(String, Vec<u8>)>) -> Result<Self, Flaw> {
                let mut extras = Self::default();
                for (name, value) in fields {
                    match name.as_str() {
                        $(stringify!($name) => extras.$name = Some(encoding::decode(&value)?),)*
                        _ => extras.unknown.push((name, value)),
                    }
                }
                Ok(extras)
            }

            fn suit(&self, kind: Kind) -> bool {
                $((self.$name.is_none() || matches!(kind, $(Kind::$kind)|+)))&&*
            }
        }
    };
}

extras! {
    belief_quorum: u32, on Policy;
    /// An application's own name for the claim.
    key: Slot, on Claim;
    max_copy_age_seconds: u64, on Policy;
    may_lower: Vec<Role>, on Policy;
    /// An application's JSON.
    metadata: Slot, on Claim;
    /// The principal whom an agent's key belongs to.
    person: String, on Enrol;
    /// The key's own signature, which shows that somebody holds it.
    proof: Signature, on Enrol;
    record_actions: bool, on Policy;
    /// The belief that the claim proposes to replace.
    replaces: EventId, on Claim;
    /// The one repository that it applies to. With none, it applies to all.
    repo: String, on Claim | Approve | Retire | Withdraw | Labels | Receipt | Activity;
    require_touch: bool, on Policy;
    /// For each entry, how its file loads.
    ways: Vec<Vec<String>>, on Approve;
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        self == Self::NONE
    }

    fn are_well_formed(&self, body: &Body, pieces: usize) -> bool {
        // Readers act on these kinds before they know which format is in force.
        let is_fixed =
            matches!(body, Body::Genesis(_) | Body::Upgrade(_) | Body::Merge(_) | Body::Cover(_));
        let is_agents = matches!(body, Body::Enrol(enrol) if enrol.roles == [Role::Agent]);
        let entries = if let Body::Approve(approve) = body { approve.entries.len() } else { 0 };
        !is_fixed
            && self.suit(body.kind())
            && self.unknown.iter().all(|(name, _)| is_name(name))
            && self.key.iter().chain(&self.metadata).all(|slot| (slot.slot as usize) < pieces)
            && self.repo.as_deref().is_none_or(is_name)
            && self.person.as_deref().is_none_or(|person| is_agents && is_name(person))
            && self.belief_quorum != Some(0)
            && self.may_lower.as_deref().is_none_or(|roles| {
                ascends(roles) && roles.iter().all(|role| Role::GRANTABLE.contains(role))
            })
            && self
                .ways
                .as_ref()
                .is_none_or(|ways| ways.len() == entries && ways.iter().all(|ways| are_ways(ways)))
    }
}

fn are_ways(ways: &[String]) -> bool {
    ways.len() <= MAX_WAYS && ascends(ways) && ways.iter().all(|way| way.len() <= MAX_WAY_BYTES)
}

impl Extended {
    pub fn new(body: impl Into<Body>, extras: Extras) -> Self {
        Self { body: body.into(), extras }
    }

    /// The canonical bytes. With no extras they are the body's own.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.body.to_bytes();
        if !self.extras.is_empty() {
            bytes.extend(encoding::encode(&self.extras.to_fields()));
        }
        bytes
    }

    /// Decodes the body of an envelope with `pieces` pieces of content, if it is well formed.
    pub fn from_bytes(bytes: &[u8], pieces: usize) -> Result<Self, Flaw> {
        let (body, rest) = encoding::decode_start(bytes)?;
        let extras = if rest.is_empty() { Extras::default() } else { decode_extras(rest)? };
        let extended = Self { body, extras };
        extended
            .is_well_formed(pieces)
            .then_some(extended)
            .ok_or_else(|| Flaw::encoding("the body is not well formed"))
    }

    /// Whether it could stand in an envelope with `pieces` pieces of content.
    pub fn is_well_formed(&self, pieces: usize) -> bool {
        self.body.is_well_formed(pieces)
            && (self.extras.is_empty() || self.extras.are_well_formed(&self.body, pieces))
    }
}

fn decode_extras(bytes: &[u8]) -> Result<Extras, Flaw> {
    let fields: Vec<(String, Vec<u8>)> = encoding::decode(bytes)?;
    if fields.is_empty() || !fields.is_sorted_by(|left, right| left.0 < right.0) {
        return Err(Flaw::encoding("the extras are empty or out of order"));
    }
    Extras::from_fields(fields)
}

impl<B: Into<Body>> From<B> for Extended {
    fn from(body: B) -> Self {
        Self::new(body, Extras::default())
    }
}
