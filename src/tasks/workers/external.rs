//! Asks a command or an endpoint, and holds it to strict JSON, with one retry.

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Recipe, command, endpoint};
use crate::tasks::quote::shorten;

pub(super) const REPLY_LIMIT_BYTES: u64 = 1 << 20;

/// A worker that is another program.
#[derive(Debug, Clone)]
pub(crate) struct External {
    pub(in crate::tasks) name: String,
    pub(super) recipe: Recipe,
    /// Whether its command starts in an empty folder, away from the project's hooks and scripts.
    pub(super) isolated: bool,
}

/// One request to a worker.
pub(in crate::tasks) struct Question {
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

impl External {
    /// Asks, and asks once more if the reply is not a `T` or `judge` finds fault with it. Returns
    /// what `judge` made of the last well-formed reply, and the first fault that remains.
    pub(in crate::tasks) fn ask<T: DeserializeOwned, Kept>(
        &self,
        mut question: Question,
        judge: impl Fn(T) -> (Kept, Vec<String>),
    ) -> Result<(Kept, Vec<String>), String> {
        let attempt = |question: &Question| {
            let text = if self.recipe.command.is_empty() {
                endpoint::ask(&self.recipe, question)
            } else {
                command::ask(self, question)
            }?;
            let reply = serde_json::from_str(&text).map_err(|cause| {
                format!(
                    "the reply is not the JSON asked for: {}",
                    shorten(&cause.to_string(), question.quote_max_chars)
                )
            })?;
            Ok(judge(reply))
        };
        let first: Result<_, String> = attempt(&question);
        question.material["previous_error"] = match &first {
            Ok((_, faults)) if faults.is_empty() => return first,
            Ok((_, faults)) => faults[..faults.len().min(5)].join("; ").into(),
            Err(cause) => cause.as_str().into(),
        };
        attempt(&question).or_else(|cause| first.map_err(|_| cause))
    }
}

impl Question {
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
