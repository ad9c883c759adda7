//! Dates and times of day as people and programs write them.

use std::sync::LazyLock;

use chrono::{FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeZone};
use ledger_format::Timestamp;
use regex::Regex;

/// Abbreviations that mean one offset everywhere, with its hours. `CST`, `BST` and `IST` do not.
const ZONES: [(&str, i32); 16] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("EST", -5),
    ("EDT", -4),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("KST", 9),
];

/// A weekday, the date, the time of day, `AM` or `PM`, and the zone.
static PARTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"(?ix) ^ (?: (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* ,? \s+ )? (.+?)
        (?: (?:\s+at\s+|[t\s,]+) ([0-9]{1,2}:[0-9:.,]+) \s* ([ap]m)? \s* ([a-z0-9:+-]*) )? $",
    )
    .ok()
});

/// A date, with as much of the time and the zone as was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct WrittenTime {
    /// The start of the day, minute or second that was named.
    pub start: NaiveDateTime,
    pub precision: Precision,
    pub offset_seconds: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Day = 86_400,
    Minute = 60,
    Second = 1,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DateError {
    /// As `01/02/2027`.
    Ambiguous,
    NotADate,
}

impl WrittenTime {
    pub fn parse(text: &str) -> Result<Self, DateError> {
        let parts = PARTS.as_ref().and_then(|parts| parts.captures(text.trim()));
        let parts = parts.ok_or(DateError::NotADate)?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let day = calendar_day(part(1))?;
        let (clock, precision) = match part(2).matches(':').count() {
            0 => (Some(NaiveTime::MIN), Precision::Day),
            1 => (time_of_day(part(2), part(3)), Precision::Minute),
            _ => (time_of_day(part(2), part(3)), Precision::Second),
        };
        let zone = Some(part(4)).filter(|zone| !zone.is_empty());
        Ok(Self {
            start: day.and_time(clock.ok_or(DateError::NotADate)?),
            precision,
            offset_seconds: zone
                .map(|it| zone_offset(it).ok_or(DateError::NotADate))
                .transpose()?,
        })
    }

    /// The instant, on the clock of `zone` unless the text named its own.
    pub fn in_zone(self, zone: impl TimeZone) -> Option<Timestamp> {
        let millis = match self.offset_seconds.and_then(FixedOffset::east_opt) {
            Some(own) => own.from_local_datetime(&self.start).earliest()?.timestamp_millis(),
            None => zone.from_local_datetime(&self.start).earliest()?.timestamp_millis(),
        };
        Some(Timestamp(millis))
    }
}

/// Three parts, with the year in full, in any order that leaves no doubt.
pub(crate) fn calendar_day(text: &str) -> Result<NaiveDate, DateError> {
    let is_separator = |character| "-/., 年月日".contains(character);
    let mut parts = text.split(is_separator).filter(|part| !part.is_empty());
    let [first, second, third] = match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(first), Some(second), Some(third), None] => [first, second, third],
        [Some(digits), None, ..] if digits.len() == 8 && digits.is_ascii() => {
            [&digits[..4], &digits[4..6], &digits[6..]]
        }
        _ => return Err(DateError::NotADate),
    };
    let date = |year: &str, month: &str, day: &str| {
        let month = month.parse().ok().or_else(|| month_number(month))?;
        let day = day.trim_end_matches(|letter| "stndrhSTNDRH".contains(letter)).parse().ok()?;
        NaiveDate::from_ymd_opt(year.parse().ok().filter(|_| year.len() == 4)?, month, day)
    };
    date(first, second, third).map(Ok).unwrap_or_else(|| {
        match (date(third, second, first), date(third, first, second)) {
            (Some(day_first), Some(other)) if day_first != other => Err(DateError::Ambiguous),
            (day_first, month_first) => day_first.or(month_first).ok_or(DateError::NotADate),
        }
    })
}

fn month_number(name: &str) -> Option<u32> {
    let name = if name.eq_ignore_ascii_case("sept") { "sep" } else { name };
    name.parse().ok().map(|month: Month| month.number_from_month())
}

/// `H:MM`, perhaps with seconds and their fraction. `half` is `AM`, `PM` or empty.
pub(crate) fn time_of_day(clock: &str, half: &str) -> Option<NaiveTime> {
    let (whole, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let mut numbers = whole.split(':').map(|number| number.parse::<u32>().ok());
    let (hour, minute) = (numbers.next()??, numbers.next()??);
    let second = numbers.next().unwrap_or(Some(0)).filter(|&second| second <= 60)?;
    let hour = match half.as_bytes().first().map(u8::to_ascii_uppercase) {
        Some(b'A') if hour <= 12 => hour % 12,
        Some(b'P') if hour <= 12 => hour % 12 + 12,
        Some(b'A') => return None,
        _ => hour,
    };
    let mut digits = fraction.chars().chain("000".chars()).take(3);
    let millis = digits.try_fold(0, |millis, digit| Some(millis * 10 + digit.to_digit(10)?))?;
    NaiveTime::from_hms_milli_opt(hour, minute, second.min(59), millis)
}

/// The seconds east of UTC in `Z`, `CET`, `+02`, `-0530` or `UTC+2:00`.
pub(crate) fn zone_offset(zone: &str) -> Option<i32> {
    let (name, shift) = zone.split_at(zone.find(['+', '-']).unwrap_or(zone.len()));
    let named = ZONES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let named = named.map(|(_, hours)| hours * 3600);
    let Some((sign, digits)) = shift.split_at_checked(1) else { return named };
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    let is_sound = hours < 24 && minutes < 60 && (name.is_empty() || named == Some(0));
    is_sound.then_some(if sign == "-" { -seconds } else { seconds })
}

impl std::fmt::Display for DateError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Ambiguous => "could have the day or the month first",
            Self::NotADate => "is not a date",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_utc(text: &str) -> Result<String, DateError> {
        WrittenTime::parse(text).map(|it| crate::time::format(it.in_zone(chrono::Utc).unwrap()))
    }

    #[test]
    fn a_date_reads_the_same_in_every_clear_spelling() {
        for text in [
            "2027-12-31",
            "2027/12/31",
            "2027.12.31",
            "20271231",
            "2027年12月31日",
            "31 Dec 2027",
            "31.12.2027",
            "31. 12. 2027",
            "31/12/2027",
            "12/31/2027",
            "31-DEC-2027",
            "Dec. 31, 2027",
            "Friday, December 31st, 2027",
            "2027-Dec-31",
            "12/31/2027 12:00 AM",
        ] {
            assert_eq!(in_utc(text).as_deref(), Ok("2027-12-31T00:00:00.000Z"), "{text}");
        }
        assert_eq!(in_utc("3/3/2027"), in_utc("3 March 2027"));
    }

    #[test]
    fn a_time_reads_the_same_in_every_clear_spelling() {
        for text in [
            "2026-12-24T14:05:00Z",
            "2026/12/24 15:05 +01:00",
            "2026-12-24 14:05 utc",
            "2026-12-24t14:05z",
            "Thu, 24 Dec 2026 14:05:00 GMT",
            "Dec 24, 2026 at 9:05 AM EST",
            "24.12.2026 16:05 UTC+2",
            "2026-12-24 2:05 pm",
            "2026-12-24T08:35:00,000123-0530",
        ] {
            assert_eq!(in_utc(text).as_deref(), Ok("2026-12-24T14:05:00.000Z"), "{text}");
        }
    }

    #[test]
    fn what_is_unclear_is_not_guessed() {
        for text in ["01/02/2027", "1.2.2027 10:00"] {
            assert_eq!(in_utc(text), Err(DateError::Ambiguous), "{text}");
        }
        for text in [
            "",
            "2027",
            "01/02/03",
            "31 Dec 27",
            "31 Feb 2027",
            "Dec 2027",
            "2027-31-12",
            "2027-12-31 25:00",
            "2027-12-31 10:00 IST",
            "2027-12-31 10:00 +99",
            "1 2 3 2027",
        ] {
            assert_eq!(in_utc(text), Err(DateError::NotADate), "{text}");
        }
    }
}
