//! The time windows of a spec.

use super::log_time::{LogTime, Zone};
use crate::time::WrittenTime;

/// A stretch of time, both ends included, in seconds on the clock that it was written in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Window {
    start: Option<i64>,
    end: Option<i64>,
    zone: Zone,
    /// How far a log may fall short of an end and still be said to reach it.
    slack_seconds: i64,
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
            zone: bounds
                .clone()
                .map(|(time, _)| time.zone)
                .find(|zone| *zone != Zone::NotGiven)
                .unwrap_or(Zone::NotGiven),
            slack_seconds: bounds.map(|&(_, length)| length.max(60)).max().ok_or_else(unclear)?,
        };
        window.start = from.map(|(time, _)| window.on_clock(time));
        window.end = to.map(|(time, length)| window.on_clock(time) + length - 1);
        if window.start.zip(window.end).is_some_and(|(start, end)| start > end) {
            return Err(format!("the time window `{text}` ends before it starts"));
        }
        Ok(window)
    }

    /// A time in or beside the window, to tell the year of a line that gives none.
    pub(super) fn anchor(&self) -> Option<i64> {
        self.start.or(self.end)
    }

    pub(super) fn can_place(&self, time: LogTime) -> bool {
        self.zone == Zone::NotGiven || time.zone != Zone::Unclear
    }

    pub(super) fn contains(&self, time: LogTime) -> bool {
        (self.start.unwrap_or(i64::MIN)..=self.end.unwrap_or(i64::MAX))
            .contains(&self.on_clock(time))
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
                    zone: Zone::NotGiven,
                    has_year: true,
                });
                return Some(format!("from {from} to {to}"));
            }
            reached = reached.max(last);
        }
        None
    }

    /// Zones count only if both sides give one. Otherwise times are compared as they are written.
    fn on_clock(&self, time: LogTime) -> i64 {
        match (self.zone, time.zone) {
            (Zone::SecondsEast(ours), Zone::SecondsEast(its)) => time.wall + i64::from(ours - its),
            _ => time.wall,
        }
    }
}

/// The start of a date or time, and how many seconds it names.
fn bound(text: &str) -> Option<(LogTime, i64)> {
    let WrittenTime { start, precision, offset_seconds } = WrittenTime::parse(text).ok()?;
    let zone = offset_seconds.map_or(Zone::NotGiven, Zone::SecondsEast);
    Some((LogTime { wall: start.and_utc().timestamp(), zone, has_year: true }, precision as i64))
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
            (zoned, "2026-01-20 02:30:00 PST [7] LOG", Some(true)),
            ("20 Jan 2026 10:00 pm ~", "2026-01-20 21:59", Some(false)),
            ("2026/01/20", "2026-01-20 23:00", Some(true)),
            ("2026-01-20 ~", "2030-01-01 00:00", Some(true)),
        ] {
            let window = Window::parse(window).unwrap();
            let inside = LogTime::find(line.as_bytes(), window.anchor())
                .ok()
                .map(|time| window.contains(time));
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
            "2026-01-20 10:00 IST",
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
