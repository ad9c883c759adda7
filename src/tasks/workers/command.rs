//! A worker that is any command: the request on its standard input, the reply on its output.

use std::{fs, io, process::Command, time::Duration};

use serde_json::{Value, json};

use super::external::{External, Question, REPLY_LIMIT_BYTES};
use crate::process::{self, Limits};

pub(super) fn ask(worker: &External, question: &Question) -> Result<String, String> {
    let recipe = &worker.recipe;
    let unprepared = |cause: io::Error| format!("cannot prepare the worker's folder: {cause}");
    let folder = tempfile::tempdir().map_err(unprepared)?;
    let (schema, schema_file) =
        (question.schema.to_string(), folder.path().join("reply.schema.json"));
    fs::write(&schema_file, &schema).map_err(unprepared)?;
    let mut command = Command::new(&recipe.command[0]);
    command.args(recipe.command[1..].iter().map(|argument| match argument.as_str() {
        "{schema}" => schema.as_ref(),
        "{schema_file}" => schema_file.as_os_str(),
        argument => argument.as_ref(),
    }));
    if worker.isolated {
        command.current_dir(folder.path());
    }
    let mut request =
        json!({"instructions": question.instructions, "reply_schema": question.schema});
    for (field, value) in question.material.as_object().into_iter().flatten() {
        request[field] = value.clone();
    }
    let limits = Limits {
        time: Duration::from_secs(recipe.timeout_seconds),
        output_bytes: REPLY_LIMIT_BYTES,
    };
    let output = process::run(&mut command, format!("{request}\n").as_bytes(), limits)
        .map_err(|failure| failure.describe(question.quote_max_chars))?;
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
