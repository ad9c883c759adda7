//! The id that holds a signature to what a preview showed.

use ledger_format::Hash;

use crate::{Error, Result};

/// Too many to forge a second listing for, and few enough to paste.
const DIGITS: usize = 32;
const MIN_TYPED_DIGITS: usize = 8;

pub(crate) fn of(listing: &str) -> String {
    format!("{:.DIGITS$}", Hash::of(&[b"credence-plan-v1\0", listing.as_bytes()]))
}

/// The id of all that `shown` holds.
pub(crate) fn of_value(shown: &impl serde::Serialize) -> String {
    of(&serde_json::json!(shown).to_string())
}

/// Whether `typed` is the start or the end of `id`, which the command `preview` prints.
pub(crate) fn matches(id: &str, typed: &str, preview: &str) -> Result<bool> {
    let typed = typed.trim().to_ascii_lowercase();
    if typed.len() < MIN_TYPED_DIGITS || !typed.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let hint =
            format!("give at least {MIN_TYPED_DIGITS} digits of the id that `{preview}` prints");
        return Err(Error::input("unknown-id", format!("{typed:?} is not an id"), hint));
    }
    Ok(id.starts_with(&typed) || id.ends_with(&typed))
}
