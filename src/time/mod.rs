//! The clock, and times and durations as people write them.

mod written;

use std::time::Duration;

use chrono::{DateTime, Local, SecondsFormat, Utc};
use ledger_format::Timestamp;
pub(crate) use written::*;

use crate::{Error, Result};

pub(crate) fn now() -> Timestamp {
    Timestamp(Utc::now().timestamp_millis())
}

/// How long ago a file was written. None if that is unknown, or ahead of the clock.
pub(crate) fn file_age(metadata: std::io::Result<std::fs::Metadata>) -> Option<Duration> {
    metadata.ok()?.modified().ok()?.elapsed().ok()
}

/// RFC 3339 in UTC. A signer can attest any number, so one beyond the calendar is shown as it is.
pub(crate) fn format(time: Timestamp) -> String {
    let date = DateTime::from_timestamp_millis(time.0);
    date.map_or_else(
        || format!("{} ms", time.0),
        |date| date.to_rfc3339_opts(SecondsFormat::Millis, true),
    )
}

/// Reads `30d`, `2 hours`, `1h 30m` or ISO 8601's `P30D`.
pub(crate) fn parse_duration(text: &str) -> Result<Duration> {
    let typed = text.trim();
    let spelled = match typed.to_ascii_uppercase().strip_prefix('P') {
        Some(iso) => {
            let (days, clock) = iso.split_once('T').unwrap_or((iso, ""));
            days.to_lowercase().replace('m', "months") + &clock.to_lowercase()
        }
        None => typed.to_owned(),
    };
    // Letter case matters only to `M` for months, so it is tried as typed first.
    humantime::parse_duration(&spelled)
        .or_else(|_| humantime::parse_duration(&spelled.to_lowercase()))
        .map_err(|_| {
            Error::input(
                "bad-duration",
                format!("{text:?} is not a duration"),
                "write it like 30d, 12h or P30D",
            )
        })
}

/// Whole days where possible, so that `parse_duration` gives the same seconds back.
pub(crate) fn format_duration(seconds: u64) -> String {
    let units = [(86_400, "d"), (3_600, "h"), (60, "m")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds.is_multiple_of(*size)).unwrap_or((1, "s"));
    format!("{}{unit}", seconds / size)
}

/// Reads a date with an optional time and zone. With no zone it is local time.
pub(crate) fn parse_date(text: &str) -> Option<Timestamp> {
    WrittenTime::parse(text).ok()?.in_zone(Local)
}

/// Reads a date, or a duration from now.
pub(crate) fn parse_expiry(text: &str) -> Result<Timestamp> {
    let from_now = || {
        now().0.checked_add(parse_duration(text).ok()?.as_millis().try_into().ok()?).map(Timestamp)
    };
    parse_date(text).or_else(from_now).ok_or_else(|| {
        let cause = match WrittenTime::parse(text) {
            Err(cause @ DateError::Ambiguous) => cause.to_string(),
            _ => "is neither a duration nor a date".into(),
        };
        let hint = "write a duration like 30d or P30D, or a date like 2027-01-31";
        Error::input("bad-duration", format!("{text:?} {cause}"), hint)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_the_same_in_every_spelling() {
        for text in ["30d", "30D", " 30 days ", "P30D", "p30d", "PT720H", "P4W2D", "P29DT23H60M"] {
            assert_eq!(parse_duration(text).unwrap().as_secs(), 30 * 86_400, "{text}");
        }
        for text in ["", "30", "P", "-1d", "soon", "99999999999999999999d"] {
            assert_eq!(parse_duration(text).unwrap_err().code(), "bad-duration", "{text}");
        }
    }
}
