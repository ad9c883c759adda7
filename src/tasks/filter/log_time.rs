//! When a log line was written, by its own account.

use std::{borrow::Cow, fmt, sync::LazyLock};

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};
use regex::bytes::Regex;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::time::{calendar_day, time_of_day, zone_offset};

pub(super) const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];
/// A date further into a line is more likely its subject than its time.
const SEARCH_BYTES: usize = 200;
/// A leap year, so that a date written without one always exists.
const STAND_IN_YEAR: i32 = 2000;
/// What logging libraries call the time of a JSON line, the surest first.
const TIME_FIELDS: [&str; 14] = [
    "@timestamp",
    "__realtime_timestamp",
    "timestamp",
    "@t",
    "ts",
    "time",
    "timemillis",
    "timeunixnano",
    "instant",
    "asctime",
    "datetime",
    "t",
    "date",
    "created",
];
/// Zones that we know to be zones, so that a word such as `GET` is not taken for one.
const ZONE_NAMES: &str =
    "UTC|GMT|[ECMPAH][SD]T|[CEW]ES?T|[BIJK]ST|MSK|HKT|SGT|A[ECWK][SD]T|NZ[SD]T";

/// A date and a time of day, or a count of seconds since 1970 where logs put one.
static STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let month = format!("(?i:{})", MONTHS.map(String::from_utf8_lossy).join("|"));
    Regex::new(&format!(
        r#"(?x-u)
        (?: \d{{4}} [-/.] \d\d? [-/.] \d\d? | \d{{8}}
          | \b \d\d? [-/.] \d\d? [-/.] (?:\d\d){{1,2}}
          | \b (?:\d\d?|\d{{4}}) [-/\x20] {month} [-/\x20]+ \d{{1,4}}
          | \b {month} [a-z]* \x20+ \d\d? (?:,?\x20\d{{4}})?
          | ^ [IWEF] \d{{4}} | ^ \d\d-\d\d )
        (?: [T_:-] | ,? \x20+ (?:-\x20)? | \t ) \d\d?:\d\d (?: :\d\d (?:[.,]\d+)? )?
        (?: \x20? [AP]M \b )?
        (?: Z | \x20? (?:UTC|GMT)? [+-]\d\d:?\d\d \b | [+-]\d\d \b | \x20 (?:{ZONE_NAMES}) \b )?
        (?: \x20 (?:19|20)\d\d \b )?
        | (?: ^ \[? | \b (?:ts|time|timestamp) = "? | \b audit \( ) 1 \d{{9}} (?:\d{{3}}){{0,3}} \b"#
    ))
    .ok()
});
/// The time of a line of `name=value` pairs.
static TIME_PAIR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)\x20(?:ts|time|timestamp)=").ok());

/// A time as its line wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tasks) struct LogTime {
    /// Seconds on the writer's own clock.
    pub(super) wall: i64,
    pub(super) zone: Zone,
    pub(super) has_year: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Zone {
    NotGiven,
    SecondsEast(i32),
    /// A name that several zones share, such as `IST`.
    Unclear,
}

/// Why a line has no time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::tasks) enum Undated {
    NoStamp,
    /// It has one that can be read in more than one way, or not at all.
    Unclear,
}

impl LogTime {
    /// A stamp without a year is given the one that puts it nearest to `near`.
    pub fn find(line: &[u8], near: Option<i64>) -> Result<Self, Undated> {
        let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
        if line.trim_ascii_start().starts_with(b"{")
            && let Ok(fields) = serde_json::Deserializer::from_slice(line).deserialize_map(Times)
        {
            return Self::of_fields(&fields, near);
        }
        // In `level=info msg="expires 2027-01-01 00:00" ts=...` the first date is not the time.
        let starts_with_pair = line.iter().find(|byte| !byte.is_ascii_lowercase()) == Some(&b'=');
        let pair = TIME_PAIR.as_ref().filter(|_| starts_with_pair && !line.starts_with(b"t"));
        let from_pair = pair.and_then(|pair| pair.find(line)).map(|pair| &line[pair.start()..]);
        from_pair
            .and_then(|it| Self::first(it, near).ok())
            .map_or_else(|| Self::first(line, near), Ok)
    }

    fn first(text: &[u8], near: Option<i64>) -> Result<Self, Undated> {
        let stamp = STAMP.as_ref().and_then(|it| it.find(&text[..text.len().min(SEARCH_BYTES)]));
        let stamp = str::from_utf8(stamp.ok_or(Undated::NoStamp)?.as_bytes()).unwrap_or_default();
        let time = match stamp.find(':') {
            Some(colon) => Self::of_stamp(stamp, colon, near),
            None => Self::since_1970(stamp.trim_start_matches(|it: char| !it.is_ascii_digit())),
        };
        time.ok_or(Undated::Unclear)
    }

    /// By the field that logging libraries use, or else by the only field that is named like a time.
    fn of_fields(fields: &[(usize, Value)], near: Option<i64>) -> Result<Self, Undated> {
        let read = |(_, value): &(usize, Value)| {
            // MongoDB and Log4j wrap the time in an object.
            match value.get("$date").or(value.get("epochSecond")).unwrap_or(value) {
                Value::String(text) => {
                    Self::since_1970(text).or_else(|| Self::first(text.as_bytes(), near).ok())
                }
                Value::Number(number) => {
                    Self::since_1970(&format!("{:.0}", number.as_f64()?.floor()))
                }
                _ => None,
            }
        };
        let best = fields.iter().map(|(rank, _)| *rank).min().ok_or(Undated::NoStamp)?;
        let is_usual = best < TIME_FIELDS.len();
        let mut times =
            fields.iter().filter(|(rank, _)| !is_usual || *rank == best).filter_map(read);
        times.next().filter(|_| times.next().is_none()).ok_or(Undated::Unclear)
    }

    /// Seconds, or milli-, micro- or nanoseconds, between the years 2001 and 2033.
    fn since_1970(number: &str) -> Option<Self> {
        let whole = number.split('.').next()?;
        let is_time = whole.starts_with('1') && matches!(whole.len(), 10 | 13 | 16 | 19);
        let wall =
            whole.parse::<u64>().ok().filter(|_| is_time).and(whole.get(..10)?.parse().ok())?;
        Some(Self { wall, zone: Zone::SecondsEast(0), has_year: true })
    }

    /// `stamp` matched [`STAMP`], and has its first colon at `colon`.
    fn of_stamp(stamp: &str, colon: usize, near: Option<i64>) -> Option<Self> {
        let digits = stamp[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
        // The Common Log Format has a colon after the year.
        let (date, rest) = stamp.split_at(if digits > 2 { colon + 1 } else { colon - digits });
        let date = date.trim_end_matches(|it: char| !it.is_ascii_digit());
        let is_clock = |it: char| it.is_ascii_digit() || ":.,".contains(it);
        let (clock, rest) = rest.split_at(rest.find(|it| !is_clock(it)).unwrap_or(rest.len()));
        let (mut half, mut zone, mut year) = ("", Zone::NotGiven, None);
        for mut word in rest.split(' ') {
            if word.starts_with("AM") || word.starts_with("PM") {
                (half, word) = word.split_at(2);
            }
            match word.bytes().next() {
                None => {}
                Some(b'0'..=b'9') => year = word.parse().ok(),
                Some(_) => zone = zone_offset(word).map_or(Zone::Unclear, Zone::SecondsEast),
            }
        }
        let clock = time_of_day(clock, half)?;
        let (wall, has_year) = match calendar_day(date) {
            Ok(day) => (wall(day, clock), true),
            Err(_) => (without_year(date, clock, year, near)?, year.is_some()),
        };
        Some(Self { wall, zone, has_year })
    }
}

/// Syslog's `Jan 20`, glog's `I0120` or logcat's `01-20`. `ctime` puts a `year` after the time.
fn without_year(date: &str, clock: NaiveTime, year: Option<i32>, near: Option<i64>) -> Option<i64> {
    let (month, day) = match date.split_once([' ', '-']) {
        Some((month, day)) => (month, day.trim().parse().ok()?),
        None if date.len() == 5 => (&date[1..3], date[3..].parse().ok()?),
        None => return None,
    };
    let named = || MONTHS.iter().position(|it| it.eq_ignore_ascii_case(month.as_bytes()));
    let month = month.parse().ok().or_else(|| Some(named()? as u32 + 1))?;
    let in_year = |year| Some(wall(NaiveDate::from_ymd_opt(year, month, day)?, clock));
    let (None, Some(near)) = (year, near) else { return in_year(year.unwrap_or(STAND_IN_YEAR)) };
    let year = DateTime::from_timestamp(near, 0)?.year();
    (year - 1..=year + 1).filter_map(in_year).min_by_key(|wall| wall.abs_diff(near))
}

fn wall(day: NaiveDate, clock: NaiveTime) -> i64 {
    day.and_time(clock).and_utc().timestamp()
}

/// Collects the members of a JSON object that may be its time, each with the rank of its name.
struct Times;

#[derive(serde::Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Times {
    type Value = Vec<(usize, Value)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<Self::Value, M::Error> {
        let mut times = Vec::new();
        while let Some(Name(name)) = members.next_key()? {
            match rank(&name) {
                Some(rank) => times.push((rank, members.next_value()?)),
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(times)
    }
}

fn rank(name: &str) -> Option<usize> {
    let has = |part: &str| {
        name.as_bytes().windows(part.len()).any(|it| it.eq_ignore_ascii_case(part.as_bytes()))
    };
    let is_like_a_time = || {
        ["time", "date", "creat", "logged", "when", "startutc"].into_iter().any(has)
            && !has("expir")
    };
    let usual = TIME_FIELDS.iter().position(|field| field.eq_ignore_ascii_case(name));
    usual.or_else(|| is_like_a_time().then_some(TIME_FIELDS.len()))
}

impl fmt::Display for LogTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::from_timestamp(self.wall, 0).unwrap_or_default();
        time.format(if self.has_year { "%F %R" } else { "%b %-d %R" }).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<String, Undated> {
        LogTime::find(line.as_bytes(), None).map(|time| time.to_string())
    }

    #[test]
    fn real_logs_are_dated_as_they_meant() {
        for line in [
            "\x1b[2m2026-01-20T15:04:05.123Z\x1b[0m INFO ready",
            "\0\0\x002026-01-20 15:04:05 GET /",
            "2026.01.20 15:04:05.123456 [ 7 ] <Error> clickhouse",
            "[GIN] 2026/01/20 - 15:04:05 | 200",
            "10.0.0.1 - - [20/Jan/2026:15:04:05 -0500] GET",
            "[20/Jan/2026 15:04:05] \"GET / HTTP/1.1\" 200",
            "[Tue Jan 20 15:04:05.123456 2026] [core:error]",
            "Tue Jan 20 15:04:05 UTC 2026 backup done",
            "1:M 20 Jan 2026 15:04:05.123 * Ready",
            "20-Jan-2026 15:04:05.123 INFO [main]",
            "Jan 20, 2026 3:04:05 PM org.example.Main run",
            "1/20/2026 3:04:05 PM Build started",
            "2026-01-20 03:04:05 PM done",
            "20.01.2026 15:04:05 Fehler",
            "1768921445.123 17 10.0.0.1 TCP_MISS/200",
            "type=SYSCALL msg=audit(1768921445.123:77): arch=c000003e",
            r#"level=info msg="expires 2031-01-01 00:00" ts=1768921445123"#,
            r#"{"msg":"expires 2031-01-01 00:00","req":{"time":1600000000},"time":1768921445123}"#,
            r#"{"level":"warn","ts":1.7689214451e9,"date":"2031-01-01T00:00:00Z"}"#,
            r#"{"__REALTIME_TIMESTAMP":"1768921445123456"}"#,
            r#"{"timeUnixNano":"1768921445123456789"}"#,
            r#"{"t":{"$date":"2026-01-20T15:04:05.123+00:00"}}"#,
            r#"{"instant":{"epochSecond":1768921445,"nanoOfSecond":0}}"#,
            r#"{"request_time":0.2,"time_local":"20/Jan/2026:15:04:05 +0000"}"#,
        ] {
            assert_eq!(read(line).as_deref(), Ok("2026-01-20 15:04"), "{line}");
        }
        for line in
            ["Jan 20 15:04:05 host", "E0120 15:04:05.123456 7 a.go:1]", "01-20 15:04:05.123 7 7 E"]
        {
            assert_eq!(read(line).as_deref(), Ok("Jan 20 15:04"), "{line}");
        }
    }

    #[test]
    fn a_half_understood_stamp_dates_nothing() {
        for line in [
            "01/02/2026 15:04:05 until 2026-03-01 00:00",
            "26/01/20 15:04:05 INFO SparkContext",
            "26-01-20 15:04:05 started",
            "2026-13-45 10:00:00",
            r#"{"time":"yesterday","msg":"2026-01-20 15:04"}"#,
            r#"{"start_time":1768921445,"end_time":1768921999}"#,
        ] {
            assert_eq!(read(line), Err(Undated::Unclear), "{line}");
        }
        for line in
            ["    at frame 2026", "order 1768921445 shipped", r#"{"due":"2026-01-20 15:04"}"#]
        {
            assert_eq!(read(line), Err(Undated::NoStamp), "{line}");
        }
    }
}
