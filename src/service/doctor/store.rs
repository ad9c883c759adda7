//! Whether the log passes its audit, and the store needed mending.

use super::Check;
use crate::{Audit, Ledger, Pins, Result, text::count};

/// A failed audit is an error, since no other check of the ledger could then be believed.
pub(super) fn audit(ledger: &Ledger, pins: &Pins) -> Result<Audit> {
    ledger.require_undamaged()?;
    let audit = ledger.verify(pins)?;
    audit.require_ok()?;
    Ok(audit)
}

pub(super) fn check(ledger: &Ledger) -> Result<Check> {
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
