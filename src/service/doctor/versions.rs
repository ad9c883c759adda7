//! Whether the ledger is under the newest rules, and what is exposed until it is.

use ledger_format::FORMAT_VERSION;

use super::Check;
use crate::{Ledger, Result, admin::unchecked_powers};

pub(super) fn check(ledger: &Ledger) -> Result<Check> {
    let (format, powers) = ledger.read(|view| Ok((view.format(), unchecked_powers(view))))?;
    if format == FORMAT_VERSION {
        return Ok(Check::pass("format", format!("format {format}")));
    }
    let of_keys = powers.iter().map(|(principal, power)| format!("{principal} can {power}; "));
    let message = format!(
        "in format {format}, {}an agent can void a reviewer's unpublished decision by racing it; \
         security keys, `require_touch` and `belief_quorum` cannot be used",
        of_keys.collect::<String>()
    );
    Ok(Check::warn(
        "format",
        message,
        "update every machine, then have an owner run `credence upgrade`",
    ))
}
