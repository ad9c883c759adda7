//! Filters on metadata, spelled as mem0 spells them.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use crate::{Error, Result};

/// Each is tried on every candidate while the store is held.
const MAX_FILTER_BYTES: usize = 8_192;

type Compare = fn(found: &Value, wanted: &Value) -> bool;

const OPERATORS: [(&str, Compare); 11] = [
    ("eq", is_same),
    ("ne", |found, wanted| !is_same(found, wanted)),
    ("gt", |found, wanted| order(found, wanted).is_some_and(Ordering::is_gt)),
    ("gte", |found, wanted| order(found, wanted).is_some_and(Ordering::is_ge)),
    ("lt", |found, wanted| order(found, wanted).is_some_and(Ordering::is_lt)),
    ("lte", |found, wanted| order(found, wanted).is_some_and(Ordering::is_le)),
    ("in", |found, wanted| is_among(found, wanted)),
    ("nin", |found, wanted| !is_among(found, wanted)),
    ("contains", |found, wanted| match (found.as_str(), wanted.as_str()) {
        (Some(text), Some(part)) => text.contains(part),
        _ => is_among(wanted, found),
    }),
    ("icontains", |found, wanted| {
        let texts = found.as_str().zip(wanted.as_str());
        texts.is_some_and(|(text, part)| text.to_lowercase().contains(&part.to_lowercase()))
    }),
    ("prefix", |found, wanted| match (found, wanted) {
        (Value::String(text), Value::String(start)) => text.starts_with(start),
        (Value::Array(items), Value::Array(start)) => items.starts_with(start),
        _ => false,
    }),
];

#[derive(Debug, Clone)]
pub(crate) enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// A field that is missing counts as null.
    Field {
        name: String,
        compare: Compare,
        wanted: Value,
    },
}

impl Condition {
    /// None if it asks for nothing.
    pub fn parse(filters: &Map<String, Value>) -> Result<Option<Self>> {
        if Value::from(filters.clone()).to_string().len() > MAX_FILTER_BYTES {
            let message = format!("the filters are over the limit of {MAX_FILTER_BYTES} bytes");
            return Err(Error::input("too-large", message, "ask for less at a time"));
        }
        (!filters.is_empty()).then(|| Self::of_fields(filters)).transpose()
    }

    pub fn holds(&self, metadata: &Map<String, Value>) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(metadata)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(metadata)),
            Self::Not(part) => !part.holds(metadata),
            Self::Field { name, compare, wanted } => {
                compare(metadata.get(name).unwrap_or(&Value::Null), wanted)
            }
        }
    }

    fn of_fields(filters: &Map<String, Value>) -> Result<Self> {
        let parts = filters.iter().map(|(name, value)| Self::of_field(name, value));
        parts.collect::<Result<_>>().map(Self::All)
    }

    fn of_field(name: &str, value: &Value) -> Result<Self> {
        let listed = || {
            let not_a_list = || bad_filter(format!("`{name}` takes a list of filters"));
            let parts = value.as_array().ok_or_else(not_a_list)?.iter();
            parts
                .map(|it| Self::of_fields(it.as_object().ok_or_else(not_a_list)?))
                .collect::<Result<_>>()
        };
        match (name, value) {
            ("AND", _) => listed().map(Self::All),
            ("OR", _) => listed().map(Self::Any),
            ("NOT", _) => listed().map(|parts| Self::Not(Self::Any(parts).into())),
            (_, Value::Object(operators)) => {
                let parts =
                    operators.iter().map(|(operator, it)| Self::comparing(name, operator, it));
                parts.collect::<Result<_>>().map(Self::All)
            }
            _ if value == "*" => Self::comparing(name, "ne", &Value::Null),
            _ => Self::comparing(name, "eq", value),
        }
    }

    fn comparing(name: &str, operator: &str, wanted: &Value) -> Result<Self> {
        let known = OPERATORS.iter().find(|(known, _)| *known == operator);
        let (_, compare) =
            known.ok_or_else(|| bad_filter(format!("{operator:?} is no operator")))?;
        if matches!(operator, "in" | "nin") && !wanted.is_array() {
            return Err(bad_filter(format!("`{operator}` takes a list")));
        }
        Ok(Self::Field { name: name.to_owned(), compare: *compare, wanted: wanted.clone() })
    }
}

fn is_same(found: &Value, wanted: &Value) -> bool {
    found == wanted || order(found, wanted).is_some_and(Ordering::is_eq)
}

fn is_among(item: &Value, list: &Value) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|other| is_same(item, other)))
}

/// Large whole numbers, such as ids, differ in digits that a float does not have.
fn order(found: &Value, wanted: &Value) -> Option<Ordering> {
    match (found, wanted) {
        (Value::Number(found), Value::Number(wanted)) => {
            match found.as_i128().zip(wanted.as_i128()) {
                Some((found, wanted)) => Some(found.cmp(&wanted)),
                None => found.as_f64()?.partial_cmp(&wanted.as_f64()?),
            }
        }
        (Value::String(found), Value::String(wanted)) => Some(found.cmp(wanted)),
        _ => None,
    }
}

fn bad_filter(message: String) -> Error {
    let operators = OPERATORS.map(|(name, _)| name).join(", ");
    let hint = format!(
        r#"write it like {{"topic": "food"}} or {{"year": {{"gte": 2020}}}}; the operators are {operators}"#
    );
    Error::input("bad-filter", message, hint)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_operator_picks_what_it_says() {
        let metadata = json!({"year": 2020, "id": 9_007_199_254_740_993_u64, "tags": ["a", "b"], "topic": "Food"});
        let cases = [
            (json!({"year": 2020.0, "topic": "*"}), true),
            (json!({"year": 2020, "absent": "*"}), false),
            (json!({"id": 9_007_199_254_740_992_u64}), false),
            (json!({"year": {"gte": 2020, "lt": 2021}}), true),
            (json!({"year": {"gt": 2020}}), false),
            (json!({"year": {"lte": "2021"}}), false),
            (json!({"absent": {"ne": 1}}), true),
            (json!({"year": {"in": [1, 2020]}, "topic": {"nin": ["food"]}}), true),
            (json!({"topic": {"contains": "foo"}}), false),
            (json!({"topic": {"icontains": "foo"}, "tags": {"contains": "b"}}), true),
            (json!({"tags": {"prefix": ["a"]}, "topic": {"prefix": "Fo"}}), true),
            (json!({"tags": {"prefix": ["b"]}}), false),
            (json!({"OR": [{"year": 1}, {"AND": [{"topic": "Food"}]}]}), true),
            (json!({"NOT": [{"year": 1}, {"topic": "Food"}]}), false),
        ];
        for (filters, expected) in cases {
            let condition = Condition::parse(filters.as_object().unwrap()).unwrap().unwrap();
            assert_eq!(condition.holds(metadata.as_object().unwrap()), expected, "{filters}");
        }
        for bad in [json!({"a": {"like": 1}}), json!({"OR": {"a": 1}}), json!({"a": {"in": 1}})] {
            assert_eq!(
                Condition::parse(bad.as_object().unwrap()).unwrap_err().code(),
                "bad-filter"
            );
        }
    }
}
