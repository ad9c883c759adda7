//! Whether the log passes its audit, and the store needed mending.

use super::Check;
use crate::{Ledger, Pins, Result, text::count};

/// A failed audit is an error, since no other check of the ledger could then be believed.
pub(super) fn check(ledger: &Ledger, pins: &Pins) -> Result<Check> {
    ledger.require_undamaged()?;
    ledger.verify(pins)?.require_ok()?;
    Ok(match ledger.notices() {
        [] => Check::pass(
            "store",
            format!("{} verified, and the projections agree", count(ledger.size(), "event")),
        ),
        notices if ledger.unpulled()? > 0 => {
            Check::warn("store", notices.join("; "), "mend what `credence sync` reports")
        }
        notices => {
            Check::warn("store", notices.join("; "), "if this happens again, check the disk")
        }
    })
}
