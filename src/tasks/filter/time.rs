//! Timestamps in log lines, and the time windows of a spec.

use std::sync::LazyLock;

use chrono::{DateTime, Datelike, NaiveDate};
use regex::bytes::Regex;

pub(super) const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];
const DAY_SECONDS: i64 = 86_400;
/// A date further into a line is more likely its subject than its time.
const SEARCH_BYTES: usize = 200;
/// A leap year, so that a date written without one always exists.
const STAND_IN_YEAR: i32 = 2000;

/// ISO 8601 and its slashed kin, the Common Log Format, and syslog.
static STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let months = MONTHS.map(String::from_utf8_lossy).join("|");
    let zone = r"(?:Z|\x20?[+-]\d\d:?\d\d|[+-]\d\d)?";
    Regex::new(&format!(
        r"(?x-u) \d{{4}}[-/]\d\d[-/]\d\d[T\x20]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?{zone}
        | \d\d/(?:{months})/\d{{4}}:\d\d:\d\d:\d\d{zone}
        | (?:{months})\x20[\x20\d]\d\x20\d\d:\d\d:\d\d"
    ))
    .ok()
});

/// A time as its line wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tasks) struct LogTime {
    /// Seconds on the writer's own clock.
    wall: i64,
    offset_seconds: Option<i32>,
    has_year: bool,
}

/// A stretch of time, both ends included, in seconds on the clock that it was written in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Window {
    start: Option<i64>,
    end: Option<i64>,
    offset_seconds: Option<i32>,
    /// How far a log may fall short of an end and still be said to reach it.
    slack_seconds: i64,
}

impl LogTime {
    /// The first timestamp in `line`. One without a year is taken to be near `window`.
    pub fn find(line: &[u8], window: Option<&Window>) -> Option<Self> {
        let stamp = STAMP.as_ref()?.find(&line[..line.len().min(SEARCH_BYTES)])?.as_bytes();
        let month = |name: &[u8]| {
            MONTHS.iter().position(|&month| month == name).map(|index| index as u32 + 1)
        };
        if stamp[0].is_ascii_alphabetic() {
            let in_year =
                |year| Self::at(year, month(&stamp[..3])?, number(&stamp[4..6]), &stamp[7..]);
            let moment = match window.and_then(|window| window.start.or(window.end)) {
                None => in_year(STAND_IN_YEAR),
                Some(near) => {
                    let year = DateTime::from_timestamp(near, 0)?.year();
                    (year - 1..=year + 1)
                        .filter_map(in_year)
                        .min_by_key(|moment| moment.wall.abs_diff(near))
                }
            };
            moment.map(|moment| Self { has_year: false, ..moment })
        } else if stamp[2] == b'/' {
            Self::at(
                number(&stamp[7..11]) as i32,
                month(&stamp[3..6])?,
                number(&stamp[..2]),
                &stamp[12..],
            )
        } else {
            Self::at(
                number(&stamp[..4]) as i32,
                number(&stamp[5..7]),
                number(&stamp[8..10]),
                &stamp[11..],
            )
        }
    }

    /// `clock` is `HH:MM`, perhaps with seconds and a zone.
    fn at(year: i32, month: u32, day: u32, clock: &[u8]) -> Option<Self> {
        let second = if clock.get(5) == Some(&b':') { number(&clock[6..8]) } else { 0 };
        let time = NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(
            number(&clock[..2]),
            number(&clock[3..5]),
            second.min(59),
        )?;
        let offset_seconds = clock.iter().position(|byte| b"Z+-".contains(byte)).map(|sign| {
            let (hours, minutes) = clock[sign + 1..].split_at_checked(2).unwrap_or_default();
            let seconds = (number(hours) * 3600 + number(minutes) * 60) as i32;
            if clock[sign] == b'-' { -seconds } else { seconds }
        });
        Some(Self { wall: time.and_utc().timestamp(), offset_seconds, has_year: true })
    }
}

/// The digits among a few bytes.
fn number(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .filter(|byte| byte.is_ascii_digit())
        .fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))
}

impl std::fmt::Display for LogTime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let time = DateTime::from_timestamp(self.wall, 0).unwrap_or_default();
        time.format(if self.has_year { "%F %R" } else { "%b %-d %R" }).fmt(formatter)
    }
}

impl Window {
    /// Reads `FROM ~ TO`, where either may be left out, or one date or time alone.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (from, to) = ["~", "～", "..", " to ", " - ", "–"]
            .iter()
            .find_map(|separator| text.split_once(separator))
            .unwrap_or((text, text));
        let unclear =
            || format!("`{text}` is not a time window such as `2026-01-20 ~ 2026-01-22 18:00`");
        let bound = |text: &str| {
            if text.is_empty() { Ok(None) } else { bound(text).map(Some).ok_or_else(unclear) }
        };
        let (from, to) = (bound(from.trim())?, bound(to.trim())?);
        let bounds = from.iter().chain(&to);
        let mut window = Self {
            start: None,
            end: None,
            offset_seconds: bounds.clone().find_map(|(moment, _)| moment.offset_seconds),
            slack_seconds: bounds.map(|&(_, length)| length.max(60)).max().ok_or_else(unclear)?,
        };
        window.start = from.map(|(moment, _)| window.on_clock(moment));
        window.end = to.map(|(moment, length)| window.on_clock(moment) + length - 1);
        if window.start.zip(window.end).is_some_and(|(start, end)| start > end) {
            return Err(format!("the time window `{text}` ends before it starts"));
        }
        Ok(window)
    }

    pub(super) fn contains(&self, moment: LogTime) -> bool {
        (self.start.unwrap_or(i64::MIN)..=self.end.unwrap_or(i64::MAX))
            .contains(&self.on_clock(moment))
    }

    /// The first stretch of the window that none of the logs' spans reaches, in words.
    pub(in crate::tasks) fn first_hole(&self, spans: &[(LogTime, LogTime)]) -> Option<String> {
        let mut spans: Vec<_> = spans
            .iter()
            .map(|&(first, last)| (self.on_clock(first), self.on_clock(last)))
            .collect();
        spans.retain(|&(first, last)| {
            self.start.is_none_or(|start| last >= start) && self.end.is_none_or(|end| first <= end)
        });
        spans.sort_unstable();
        let Some(&(earliest, _)) = spans.first() else { return Some("in it".into()) };
        let mut reached = self.start.unwrap_or(earliest);
        for (first, last) in spans.into_iter().chain(self.end.map(|end| (end, end))) {
            if first - reached >= self.slack_seconds {
                let [from, to] = [reached, first].map(|wall| LogTime {
                    wall,
                    offset_seconds: None,
                    has_year: true,
                });
                return Some(format!("from {from} to {to}"));
            }
            reached = reached.max(last);
        }
        None
    }

    /// Zones count only if both sides give one. Otherwise times are compared as they are written.
    fn on_clock(&self, moment: LogTime) -> i64 {
        moment.wall
            + self
                .offset_seconds
                .zip(moment.offset_seconds)
                .map_or(0, |(ours, its)| i64::from(ours - its))
    }
}

/// The start of a date or time, and how many seconds it names.
fn bound(text: &str) -> Option<(LogTime, i64)> {
    let (full, length) = match text.as_bytes() {
        date if date.len() == 10 => (format!("{text} 00:00"), DAY_SECONDS),
        time => (text.to_owned(), if time.get(16) == Some(&b':') { 1 } else { 60 }),
    };
    let whole = STAMP.as_ref()?.find(full.as_bytes())?.len() == full.len();
    LogTime::find(full.as_bytes(), None)
        .filter(|moment| whole && moment.has_year)
        .map(|moment| (moment, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_inside_a_window_by_its_own_spelling_of_the_time() {
        let (days, zoned) = ("2026-01-20 ~ 2026-01-22", "2026-01-20T10:00Z..2026-01-20T11:00Z");
        for (window, line, expected) in [
            (days, "2026-01-22T23:59:59.999+08:00 late", Some(true)),
            (days, "[2026/01/23 00:00:00] over", Some(false)),
            (days, r#"{"level":"warn","ts":"2026-01-19 23:59:59,5"}"#, Some(false)),
            (days, "10.0.0.1 - - [20/Jan/2026:00:00:00 -0500] GET", Some(true)),
            (days, "Jan 21 04:00:00 host sshd", Some(true)),
            (days, "    at frame 2026", None),
            (days, "2026-13-45 10:00:00", None),
            ("2025-12-31 to 2026-01-02", "Jan  1 00:00:01 host", Some(true)),
            (zoned, "2026-01-20 12:30:00+02 postgres", Some(true)),
            (zoned, "2026-01-20T10:30:00-05:30", Some(false)),
            (zoned, "2026-01-20 11:00:59", Some(true)),
            ("2026/01/20", "2026-01-20 23:00", Some(true)),
            ("2026-01-20 ~", "2030-01-01 00:00", Some(true)),
        ] {
            let window = Window::parse(window).unwrap();
            let inside =
                LogTime::find(line.as_bytes(), Some(&window)).map(|moment| window.contains(moment));
            assert_eq!(inside, expected, "{line}");
        }
    }

    #[test]
    fn an_unclear_window_is_not_guessed() {
        for text in [
            "last week",
            "01/02/2026 ~ 03/02/2026",
            "~",
            "2026-01-22 ~ 2026-01-20",
            "2026-01-20 10:00 pm",
        ] {
            assert!(Window::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_missing_archive_leaves_a_hole() {
        let at = |text: &str| LogTime::find(format!("2026-01-{text}").as_bytes(), None).unwrap();
        let window = Window::parse("2026-01-20 ~ 2026-01-22").unwrap();
        let (first, third) = ((at("20 08:00"), at("20 23:00")), (at("22 01:00"), at("22 09:00")));
        assert_eq!(
            window.first_hole(&[third, first]).unwrap(),
            "from 2026-01-20 23:00 to 2026-01-22 01:00"
        );
        assert_eq!(window.first_hole(&[third, first, (at("21 00:00"), at("21 20:00"))]), None);
        assert_eq!(window.first_hole(&[(at("25 00:00"), at("26 00:00"))]).unwrap(), "in it");
    }
}
