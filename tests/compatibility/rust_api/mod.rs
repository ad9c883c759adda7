//! These modules pass by compiling. A struct that could be built with a literal is matched without
//! `..`, and an enum that could be matched in full has no wildcard, so additions fail there too.
#![allow(dead_code, deprecated, clippy::all, reason = "only the types matter")]

use std::{
    ops::Range,
    panic::{RefUnwindSafe, UnwindSafe},
};

use ledger_format::{Earlier, EventId, Hash, merkle::Frontier};

macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$type>();
        };
    };
}

mod format;
mod library;

trait AutoTraits: Send + Sync + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

fn is<T>(_: T) {}

const _: fn(credence::Result<u8>) -> Result<u8, credence::Error> = |same| same;
const _: fn(credence::Result<u8, String>) -> Result<u8, String> = |same| same;

struct CallersLog;

impl Earlier for CallersLog {
    fn has_event(&self, _: EventId) -> bool {
        false
    }

    fn leaves(&self, _: Range<u64>) -> Vec<Hash> {
        Vec::new()
    }

    fn frontier_near(&self, _: u64) -> Frontier {
        Frontier::default()
    }
}
