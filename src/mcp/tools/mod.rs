//! The tools. Each parses, calls the library, and gives a value that its schema describes.

mod context;
mod flag;
mod recall;
mod remember;
mod task;
mod why;

use std::str::FromStr;

use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, RestrictFormats},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::Context;
use crate::{BeliefState, Error, Result};

/// A tool, ready to be listed and called.
pub(crate) struct Entry {
    pub listing: model::Tool,
    pub is_lengthy: bool,
    pub run: fn(&Context, Value) -> Result<Value>,
}

impl Entry {
    /// Runs it on arguments as a client sent them.
    pub fn call(&self, context: &Context, arguments: JsonObject) -> Result<Value> {
        let arguments = super::arguments::conform(arguments, &self.listing.input_schema);
        (self.run)(context, arguments.map_err(bad_arguments)?)
    }
}

/// The arguments of a tool. Their type's doc comment is the tool's description.
pub(crate) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const EFFECT: Effect;
    /// Whether other calls may overtake it.
    const IS_LENGTHY: bool = false;
    type Output: Serialize + JsonSchema;

    fn call(self, context: &Context) -> Result<Self::Output>;

    /// Fits the listing to this server.
    fn adapt(_listing: &mut model::Tool, _context: Option<&Context>) {}
}

/// What a client's approval rules want to know. A receipt does not count as a write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Reads,
    /// Repeating the call adds nothing more.
    AddsOnce,
    Adds,
    Hides,
}

/// Where a belief stands.
#[derive(Serialize, JsonSchema)]
struct Axes {
    belief_id: String,
    truth: &'static str,
    retrieval: &'static str,
    security: &'static str,
    freshness: &'static str,
}

pub(crate) fn all(context: Option<&Context>) -> Vec<Entry> {
    vec![
        entry::<remember::Remember>(context),
        entry::<recall::Recall>(context),
        entry::<why::Why>(context),
        entry::<flag::Report>(context),
        entry::<flag::Retract>(context),
        entry::<context::Find>(context),
        entry::<context::Load>(context),
        entry::<task::Run>(context),
        entry::<task::Verify>(context),
        entry::<task::Ingest>(context),
    ]
}

pub(crate) fn entry<T: Tool>(context: Option<&Context>) -> Entry {
    let (input, description) =
        schema::<T>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(drop_null)));
    let (output, _) = schema::<T::Output>(SchemaSettings::draft2020_12().for_serialize());
    let annotations = ToolAnnotations::with_title(T::TITLE)
        .read_only(T::EFFECT == Effect::Reads)
        .destructive(T::EFFECT == Effect::Hides)
        .idempotent(T::EFFECT != Effect::Adds)
        .open_world(false);
    let mut listing = model::Tool::new(T::NAME, description, input)
        .with_title(T::TITLE)
        .with_raw_output_schema(output.into())
        .with_annotations(annotations);
    T::adapt(&mut listing, context);
    let run = |context: &Context, arguments| {
        let arguments: T = serde_json::from_value(arguments).map_err(bad_arguments)?;
        context.agent.require_active()?;
        // The outputs have string keys only, so this cannot fail.
        Ok(serde_json::to_value(arguments.call(context)?).unwrap_or_default())
    };
    Entry { listing, is_lengthy: T::IS_LENGTHY, run }
}

/// The schema and its description. Not every client follows a `$ref`, or knows a format like `uint`.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> (JsonObject, String) {
    let settings = settings.with_transform(RestrictFormats::default());
    let generator = settings.with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.remove("title");
    // Without it the dialect is 2020-12 all the same, and older validators do not balk.
    schema.remove("$schema");
    let description = schema.remove("description");
    (schema, description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " "))
}

/// An optional argument is one that can be left out. Some models' APIs refuse a list of types.
fn drop_null(schema: &mut Schema) {
    if let Some(kind) = schema.get_mut("type")
        && let Some([only, null]) = kind.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *kind = only.clone();
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

/// Models often send an empty string for an argument that they mean to leave out.
pub(crate) fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

pub(crate) fn parsed<T: FromStr<Err = String>>(
    name: &str,
    text: Option<String>,
) -> Result<Option<T>> {
    let parsed = given(text).map(|text| text.parse()).transpose();
    parsed.map_err(|cause| bad_arguments(format!("`{name}`: {cause}")))
}

pub(crate) fn bad_arguments(cause: impl std::fmt::Display) -> Error {
    let message = format!("the arguments are not valid: {cause}");
    Error::input("usage", message, "follow the tool's input schema")
}

impl From<BeliefState> for Axes {
    fn from(state: BeliefState) -> Self {
        Self {
            belief_id: state.belief_id.to_string(),
            truth: state.truth.as_str(),
            retrieval: state.retrieval.as_str(),
            security: state.security.as_str(),
            freshness: state.freshness.as_str(),
        }
    }
}
