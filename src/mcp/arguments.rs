//! Takes arguments as clients and models really send them, where the tool's schema leaves no doubt.

use serde_json::{Map, Value};

/// Gemini CLI adds this to every tool's schema, and passes it on.
const ADDED_BY_CLIENTS: [&str; 1] = ["wait_for_previous"];

/// `arguments` in the types that `schema` asks for. Unknown names are kept, for the tool to refuse.
pub(super) fn conform(
    mut arguments: Map<String, Value>,
    schema: &Map<String, Value>,
) -> Result<Value, String> {
    arguments.retain(|name, _| !ADDED_BY_CLIENTS.contains(&name.as_str()));
    members(arguments, schema.get("properties"), "").map(Value::Object)
}

fn members(
    given: Map<String, Value>,
    properties: Option<&Value>,
    parent: &str,
) -> Result<Map<String, Value>, String> {
    let mut conformed = Map::new();
    for (name, value) in given {
        let value = match properties.and_then(|properties| properties.get(&name)) {
            Some(schema) if is_left_out(&value, schema) => continue,
            Some(schema) => convert(value, schema, &format!("{parent}{name}"))?,
            None => value,
        };
        conformed.insert(name, value);
    }
    Ok(conformed)
}

fn is_left_out(value: &Value, schema: &Value) -> bool {
    let is_blank = value.as_str().is_some_and(|text| matches!(text.trim(), "" | "null"));
    let takes_any_text = schema["type"] == "string" && schema["enum"].is_null();
    value.is_null() || is_blank && !takes_any_text
}

fn convert(value: Value, schema: &Value, name: &str) -> Result<Value, String> {
    let variants = schema["oneOf"].as_array();
    let is_tagged =
        variants.is_some_and(|variants| variants.iter().all(|it| it["type"] == "object"));
    let kind = if is_tagged { "object" } else { schema["type"].as_str().unwrap_or_default() };
    let must_be = |what: &str| Err(format!("`{name}` must be {what}"));
    match (kind, unquoted(value, kind)) {
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => Ok(value.to_string().into()),
        ("string", value) if !value.is_string() => must_be("text"),
        ("boolean", value) if !value.is_boolean() => must_be("true or false"),
        ("number", value) if !value.is_number() => must_be("a number"),
        ("integer", value) if !value.is_u64() => match value.as_f64() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok((number as u64).into()),
            _ => must_be("a whole number that is not negative"),
        },
        ("array", value) => {
            let items = match value {
                Value::Array(items) => items,
                only => vec![only],
            };
            let each = |(index, item)| convert(item, &schema["items"], &format!("{name}[{index}]"));
            items.into_iter().enumerate().map(each).collect()
        }
        ("object", Value::Object(given)) => {
            let is_named = |variant: &&Value| {
                given.get("type") == Some(&variant["properties"]["type"]["const"])
            };
            let schema =
                variants.and_then(|variants| variants.iter().find(is_named)).unwrap_or(schema);
            members(given, schema.get("properties"), &format!("{name}.")).map(Value::Object)
        }
        ("object", _) => must_be("an object"),
        (_, value) => Ok(value),
    }
}

/// Some clients send every argument as a string that holds its JSON.
fn unquoted(value: Value, kind: &str) -> Value {
    let inner = match (kind, value.as_str()) {
        ("boolean", Some(text)) => serde_json::from_str(&text.to_ascii_lowercase()).ok(),
        ("integer" | "number" | "object", Some(text)) => serde_json::from_str(text).ok(),
        ("array", Some(text)) => serde_json::from_str(text).ok().filter(Value::is_array),
        _ => None,
    };
    inner.unwrap_or(value)
}
