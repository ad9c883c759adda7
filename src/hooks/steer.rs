//! Steers large inputs to an evidence task, before or after they reach the context.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Call;
use crate::{
    tasks::Settings,
    text::{printable, shell::Script},
};

/// A client shows these to the model as pictures, whose cost does not follow their size.
const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp"];

/// Arguments by which a read takes only part of a file.
const RANGE_ARGUMENTS: &[&str] = &["limit", "end_line", "pages", "view_range"];

/// Their results hold whole files that the model is not shown, or were judged before the read.
const FILE_TOOLS: &[&str] = &["Edit", "MultiEdit", "NotebookEdit", "Write", "Read", "read_file"];

/// Why the tool should not run, if it would put the whole of a large file into the context.
pub(super) fn before_read(call: &Call, settings: &Settings) -> Option<String> {
    whole_reads(call).into_iter().filter(|_| settings.enabled).find_map(|file| {
        let bytes = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let path = printable(&file.to_string_lossy());
        (bytes > settings.read_warn_bytes && !is_image(&file)).then(|| {
            format!(
                "{path:?} has {bytes} bytes, over read_warn_bytes ({}). Read a range of its lines, \
                 search it, or {}",
                settings.read_warn_bytes,
                task_advice(&shlex::try_quote(&path).unwrap_or("FILE".into()))
            )
        })
    })
}

/// A note for the model, if the tool returned more than it should have to read.
pub(super) fn after_output(call: &Call, settings: &Settings) -> Option<String> {
    let is_exempt = FILE_TOOLS.contains(&call.tool()) || call.tool().contains("credence");
    let length = characters(call.output());
    (settings.enabled && !is_exempt && length > settings.tool_output_warn_chars).then(|| {
        format!(
            "That output had {length} characters, over tool_output_warn_chars ({}). Next time \
             save such output to a file, and {}",
            settings.tool_output_warn_chars,
            task_advice("FILE")
        )
    })
}

fn task_advice(file: &str) -> String {
    format!(
        "have an evidence task return a few cited claims: `credence task new --input {file} \
         --question QUESTION | credence task run -`."
    )
}

fn whole_reads(call: &Call) -> Vec<PathBuf> {
    if call.is_read() {
        return call
            .file()
            .filter(|_| call.argument(RANGE_ARGUMENTS).is_none())
            .into_iter()
            .collect();
    }
    // In a longer script the output may be piped or cut short.
    match &Script::parse(&call.script().unwrap_or_default()).commands[..] {
        [only]
            if !only.redirections.iter().any(|it| it.writes)
                && only.words.first() == Some(&"cat".into()) =>
        {
            only.words[1..].iter().map(|word| call.locate(word.to_string())).collect()
        }
        _ => Vec::new(),
    }
}

fn is_image(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    IMAGE_EXTENSIONS.iter().any(|image| extension.eq_ignore_ascii_case(image))
}

fn characters(output: &Value) -> usize {
    match output {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.iter().map(characters).sum(),
        Value::Object(_) if output["type"] == "image" || output.get("inlineData").is_some() => 0,
        Value::Object(members) => members.values().map(characters).sum(),
        _ => 0,
    }
}
