//! A worker that is any command: the request on its standard input, the reply on its output.

use std::{fs, io, time::Duration};

use serde_json::{Value, json};

use super::{
    recipe::Recipe,
    request::{REPLY_LIMIT_BYTES, Request},
};
use crate::{
    platform,
    process::{self, Limits},
};

pub(super) fn ask(recipe: &Recipe, isolated: bool, request: &Request) -> Result<String, String> {
    let unprepared = |cause: io::Error| format!("cannot prepare the worker's folder: {cause}");
    let folder = tempfile::tempdir().map_err(unprepared)?;
    let (schema, schema_file) =
        (request.schema.to_string(), folder.path().join("reply.schema.json"));
    fs::write(&schema_file, &schema).map_err(unprepared)?;
    let mut command = platform::command(&recipe.command[0]);
    command.args(recipe.command[1..].iter().map(|argument| match argument.as_str() {
        "{schema}" => schema.as_ref(),
        "{schema_file}" => schema_file.as_os_str(),
        argument => argument.as_ref(),
    }));
    if isolated {
        command.current_dir(folder.path());
    }
    let mut input = json!({"instructions": request.instructions, "reply_schema": request.schema});
    for (field, value) in request.material.as_object().into_iter().flatten() {
        input[field] = value.clone();
    }
    let limits = Limits {
        time: Duration::from_secs(recipe.timeout_seconds),
        output_bytes: REPLY_LIMIT_BYTES,
    };
    let output = process::run(&mut command, format!("{input}\n").as_bytes(), limits)
        .map_err(|failure| failure.describe(request.quote_max_chars))?;
    let output =
        io::read_to_string(output).map_err(|cause| format!("cannot read the reply: {cause}"))?;
    if recipe.answer.is_empty() {
        return Ok(output);
    }
    match serde_json::from_str::<Value>(&output).unwrap_or_default().pointer(&recipe.answer) {
        Some(Value::String(reply)) => Ok(reply.clone()),
        Some(reply) => Ok(reply.to_string()),
        None => Err(format!("the output is not JSON with a value at `{}`", recipe.answer)),
    }
}
