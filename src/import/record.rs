//! What every format is read into.

use std::{fmt, path::Path, str::FromStr};

use chrono::{Days, Utc};
use ledger_format::{Level, MAX_CONTENT_BYTES, Scope, Sensitivity, Timestamp};
use serde_json::{Map, Value};

use crate::{
    Result,
    beliefs::Citation,
    time::{Precision, WrittenTime},
};

/// One statement from another tool. It has no axes, because no other tool's verdict carries over.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub statement: String,
    /// What the other tool called it.
    pub id: Option<String>,
    /// What it rests on. With none, that is the export itself.
    pub evidence: Vec<Citation>,
    pub predicate: Option<[String; 3]>,
    pub scope: Option<Scope>,
    /// Why that scope may be wrong. It is said once, unless the user gave a scope.
    pub scope_doubt: Option<&'static str>,
    pub sensitivity: Option<Sensitivity>,
    pub confidence: Option<f64>,
    pub expires: Option<Timestamp>,
}

impl Record {
    /// An edge of a graph that has no sentence of its own.
    pub fn of_relation(predicate: [String; 3]) -> Self {
        Self { statement: predicate.join(" "), predicate: Some(predicate), ..Self::default() }
    }
}

/// Why a record stays out.
#[derive(Debug)]
pub(super) enum Skip {
    /// It cannot be read, or the ledger will not take it.
    Bad(String),
    /// It is sound, but holds no text, or the other tool no longer held it to be true.
    LeftOut(String),
}

pub(super) type Parsed<T = Record> = Result<T, Skip>;

/// Takes records as they are read.
pub(super) trait Sink {
    fn take(&mut self, file: &Path, line: usize, record: Parsed) -> Result<()>;

    /// Something true of the whole input that the user should know.
    fn warn(&mut self, message: String);

    /// Another `amount` of `total` has been read.
    fn advance(&mut self, amount: usize, total: u64);
}

/// The fields of a record. Null and blank mean absent, and `user_id` matches `userId` in any
/// letter case, since each tool's Python and JavaScript clients spell names differently.
#[derive(Debug, Default)]
pub(super) struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn of(value: Value) -> Parsed<Self> {
        match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(Skip::Bad("expected a JSON object".to_owned())),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let mut spelled = self.0.iter().filter(|(key, _)| is_same_name(key, name));
        let value = self.0.get(name).or_else(|| spelled.next().map(|(_, value)| value))?;
        let is_blank = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        (!is_blank).then_some(value)
    }

    /// The fields of the object under `name`; none if there is no such object.
    pub fn nested(&self, name: &str) -> Self {
        Self(self.get(name).and_then(Value::as_object).cloned().unwrap_or_default())
    }

    pub fn text(&self, name: &str) -> Parsed<Option<String>> {
        self.get(name).map(|value| scalar(name, value)).transpose()
    }

    pub fn required(&self, name: &str) -> Parsed<String> {
        self.text(name)?.ok_or_else(|| Skip::Bad(format!("`{name}` is missing or empty")))
    }

    /// A list of texts, or a single one. Blank items are dropped.
    pub fn texts(&self, name: &str) -> Parsed<Vec<String>> {
        let items = self.get(name).map_or(&[][..], |value| match value {
            Value::Array(items) => items,
            single => std::slice::from_ref(single),
        });
        let texts = items.iter().filter(|item| !item.is_null()).map(|item| scalar(name, item));
        texts.filter(|text| !text.as_ref().is_ok_and(String::is_empty)).collect()
    }

    pub fn parsed<T: FromStr<Err: fmt::Display>>(&self, name: &str) -> Parsed<Option<T>> {
        let parsed = self.text(name)?.map(|text| text.parse()).transpose();
        parsed.map_err(|cause| Skip::Bad(format!("`{name}`: {cause}")))
    }

    pub fn is_true(&self, name: &str) -> bool {
        let word = self.text(name).ok().flatten().unwrap_or_default();
        word == "1" || word.eq_ignore_ascii_case("true")
    }

    /// These tools keep UTC, so a time with no offset must not move with the importer's zone.
    pub fn time(&self, name: &str) -> Parsed<Option<Timestamp>> {
        Ok(self.written_time(name)?.and_then(|time| time.in_zone(Utc)))
    }

    /// As [`Self::time`], but a date alone lasts to the end of that day.
    pub fn last_day(&self, name: &str) -> Parsed<Option<Timestamp>> {
        Ok(self.written_time(name)?.and_then(|time| {
            let days = Days::new((time.precision == Precision::Day).into());
            WrittenTime { start: time.start.checked_add_days(days)?, ..time }.in_zone(Utc)
        }))
    }

    fn written_time(&self, name: &str) -> Parsed<Option<WrittenTime>> {
        let read = |text: String| {
            WrittenTime::parse(&text).map_err(|cause| {
                Skip::Bad(format!("`{name}`: {text:?} {cause}; write it like 2027-01-31"))
            })
        };
        self.text(name)?.map(read).transpose()
    }

    pub fn confidence(&self) -> Parsed<Option<f64>> {
        let read = |text: String| {
            text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or_else(|| {
                Skip::Bad(format!("`confidence`: {text:?} is not a number from 0 to 1, like 0.8"))
            })
        };
        self.text("confidence")?.map(read).transpose()
    }

    /// The scope at `level` whose id is the field `name`.
    pub fn scope(&self, level: Level, name: &str) -> Parsed<Option<Scope>> {
        let scope = self.text(name)?.map(|id| format!("{level}:{id}").parse()).transpose();
        scope.map_err(|cause| Skip::Bad(format!("`{name}`: {cause}")))
    }

    /// The scope of whoever the record belongs to, by its own fields or its `metadata`.
    pub fn owner(&self) -> Parsed<Option<Scope>> {
        let metadata = self.nested("metadata");
        for fields in [self, &metadata] {
            for (name, level, prefix) in OWNER_FIELDS {
                if let Some(id) = fields.text(name)?.filter(|id| id != "_") {
                    let scope = format!("{level}:{prefix}{id}").parse();
                    return scope
                        .map(Some)
                        .map_err(|cause| Skip::Bad(format!("`{name}`: {cause}")));
                }
            }
        }
        Ok(None)
    }
}

/// The fields by which mem0, Zep, Graphiti and Letta keep owners apart, in order of precedence, with
/// the level and the start of the scope's id. Graphiti's default group, `_`, is no owner.
pub(super) const OWNER_FIELDS: [(&str, Level, &str); 11] = [
    ("user_id", Level::User, ""),
    ("user_uuid", Level::User, ""),
    ("run_id", Level::Session, ""),
    ("session_id", Level::Session, ""),
    ("thread_id", Level::Session, ""),
    ("thread_uuid", Level::Session, ""),
    ("agent_id", Level::User, "agent/"),
    ("app_id", Level::Project, ""),
    ("graph_id", Level::Project, ""),
    ("graph_uuid", Level::Project, ""),
    ("group_id", Level::Project, ""),
];

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.trim().bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

fn scalar(name: &str, value: &Value) -> Parsed<String> {
    match value {
        // One field may be copied into many records, so it is refused before the ledger sees it.
        Value::String(text) if text.len() > MAX_CONTENT_BYTES => {
            Err(Skip::Bad(format!("`{name}` is over the limit of {MAX_CONTENT_BYTES} bytes")))
        }
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(Skip::Bad(format!("`{name}` should be text"))),
    }
}
