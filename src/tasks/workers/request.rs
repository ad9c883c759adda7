//! What a command or an endpoint is asked.

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::Value;

pub(super) const REPLY_LIMIT_BYTES: u64 = 1 << 20;

/// One request to a worker.
pub(in crate::tasks) struct Request {
    pub instructions: &'static str,
    /// A JSON object.
    pub material: Value,
    pub schema: Value,
    /// As a `data:` URL.
    pub image: Option<String>,
    pub max_tokens: usize,
    /// How much of a worker's own words an error may repeat. They may be raw input.
    pub quote_max_chars: usize,
}

impl Request {
    /// The schema of `T` as endpoints want it: no references, no formats, every field required.
    pub fn schema_of<T: JsonSchema>() -> Value {
        let strict = |schema: &mut schemars::Schema| {
            ["format", "default", "description", "title"]
                .into_iter()
                .for_each(|key| _ = schema.remove(key));
            if let Some(Value::Object(fields)) = schema.get("properties") {
                let names = fields.keys().cloned().collect();
                schema.insert("required".into(), names);
            }
        };
        let settings = SchemaSettings::default().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        settings
            .with_transform(RecursiveTransform(strict))
            .into_generator()
            .into_root_schema_for::<T>()
            .into()
    }
}
