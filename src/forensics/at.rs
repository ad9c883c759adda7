//! A moment in a ledger's history, as people name it.

use std::{cmp::Ordering, str::FromStr};

use chrono::{DateTime, Days, Local};
use ledger_format::Timestamp;
use serde::Serialize;

use super::clock;
use crate::{Error, Result, ledger::View, time};

/// A moment in history.
///
/// Parses `17`, `now`, `2h ago`, `14:05`, `yesterday 14:05`, `2026-12-24`, `2026-12-24 14:05` and
/// RFC 3339. A time with no offset is local, and a day with no time is its first instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum At {
    /// Just after the event at this position.
    Position(u64),
    /// The log as it was at this time. One signer's wrong clock hides no other signer's events.
    Time(Timestamp),
    /// The whole log, judged by the clock.
    Now,
}

/// What an [`At`] came to in one ledger.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// The number of events up to it.
    pub log_size: u64,
    /// The time against which ages are judged, in RFC 3339.
    pub evaluated_at: String,
    /// The same time on the local clock, with the offset of the zone in which times were read.
    pub local_time: String,
}

impl At {
    /// The size of the log at this moment, and the time against which ages are judged.
    pub(crate) fn resolve(self, view: &View) -> Result<(u64, Timestamp)> {
        match self {
            Self::Now => Ok((view.head.size, time::now())),
            Self::Position(position) => {
                let stamp = view.known_record(position)?.envelope().time;
                Ok((position + 1, clock::times(view).nth(position as usize).unwrap_or(stamp)))
            }
            Self::Time(time) => Ok((size_at(view, time), time)),
        }
    }

    /// The first position that is not before this moment.
    pub(super) fn first_position(self, view: &View) -> Result<u64> {
        match self {
            Self::Now => Ok(view.head.size),
            Self::Position(position) => view.known_record(position).map(|_| position),
            Self::Time(time) => Ok(size_at(view, Timestamp(time.0.saturating_sub(1)))),
        }
    }

    /// Whether this moment is before, at or after an event.
    pub(super) fn compare(self, position: u64, stamp: Timestamp) -> Ordering {
        match self {
            Self::Position(own) => own.cmp(&position),
            Self::Time(own) => own.cmp(&stamp),
            Self::Now => Ordering::Greater,
        }
    }
}

impl FromStr for At {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let typed = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let typed = typed.replace("utc+", "+").replace("utc-", "-");
        if typed == "now" {
            return Ok(Self::Now);
        }
        let position = typed.trim_start_matches('#').parse().ok().map(Self::Position);
        let time = || time::parse_date(&typed).or_else(|| ago(&typed)).or_else(|| lately(&typed));
        position.or_else(|| time().map(Self::Time)).ok_or_else(|| {
            Error::input(
                "bad-time",
                format!("{text:?} is neither a position nor a time like 2026-12-24 14:05 (year first) or 2h ago"),
                "give a position from `credence log`, a date with the year first, or a duration and `ago`",
            )
        })
    }
}

impl Moment {
    pub(crate) fn new(log_size: u64, time: Timestamp) -> Self {
        Self { log_size, evaluated_at: time::format(time), local_time: local_time(time) }
    }

    /// For people: `position 17, 2026-12-24 14:05:00 UTC+01:00`.
    pub(crate) fn describe(&self) -> String {
        match self.log_size.checked_sub(1) {
            Some(position) => format!("position {position}, {}", self.local_time),
            None => format!("{}, before the first event", self.local_time),
        }
    }
}

/// A time on the local clock, in a form that [`At`] reads back: `2026-12-24 14:05:00 UTC+01:00`.
pub(crate) fn local_time(time: Timestamp) -> String {
    // The bound keeps the offset from carrying a signer's wild stamp off the calendar.
    let date = DateTime::from_timestamp_millis(time.0).filter(|_| time.0.unsigned_abs() < 1 << 52);
    date.map_or_else(
        || time::format(time),
        |date| date.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S UTC%:z").to_string(),
    )
}

/// The number of events, less a last group that is cut short.
pub(super) fn whole_groups(view: &View) -> u64 {
    let ends_group = |at: &u64| view.record(*at).is_some_and(|it| it.envelope().following == 0);
    (0..view.head.size).rfind(ends_group).map_or(0, |last| last + 1)
}

fn size_at(view: &View, time: Timestamp) -> u64 {
    clock::times(view).take_while(|entered| *entered <= time).count() as u64
}

fn ago(typed: &str) -> Option<Timestamp> {
    let duration = time::parse_duration(typed.strip_suffix("ago")?).ok()?;
    time::now().0.checked_sub(duration.as_millis().try_into().ok()?).map(Timestamp)
}

/// `today` or `yesterday`, a time of day, or both.
fn lately(typed: &str) -> Option<Timestamp> {
    let (days_back, clock) = match typed.strip_prefix("yesterday") {
        Some(clock) => (1, clock),
        None if typed.is_empty() => return None,
        None => (0, typed.trim_start_matches("today")),
    };
    let day = Local::now().date_naive().checked_sub_days(Days::new(days_back))?;
    time::parse_date(&format!("{day} {}", clock.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(text: &str) -> i64 {
        match text.parse() {
            Ok(At::Time(time)) => time.0,
            other => panic!("{text:?} gave {other:?}"),
        }
    }

    #[test]
    fn numbers_are_positions() {
        assert_eq!(" 17 ".parse::<At>().unwrap(), At::Position(17));
        assert_eq!("#2026".parse::<At>().unwrap(), At::Position(2026));
        assert_eq!("NOW".parse::<At>().unwrap(), At::Now);
    }

    #[test]
    fn times_read_as_people_type_them() {
        for text in ["2h ago", "2 Hours  Ago", "120m ago", "1h 60m ago"] {
            assert!((time::now().0 - millis(text) - 7_200_000).abs() < 60_000, "{text}");
        }
        assert_eq!(millis("2026-12-24T14:05:00Z"), millis("2026/12/24 15:05 +01:00"));
        assert_eq!(millis("2026-12-24"), millis("2026-12-24 00:00"));
        assert_eq!(millis(&local_time(Timestamp(1_800_000_000_000))), 1_800_000_000_000);
        assert_eq!(millis("14:05"), millis("today 14:05"));
        assert!(millis("yesterday") < millis("Yesterday 14:05"));
        assert!(millis("yesterday 14:05") < millis("today"));
    }

    #[test]
    fn what_is_unclear_is_refused() {
        for text in ["", "2h", "ago", "-1", "01/02/2026", "2026-13-01", "25:00", "soon"] {
            assert_eq!(text.parse::<At>().unwrap_err().code(), "bad-time", "{text}");
        }
    }
}
