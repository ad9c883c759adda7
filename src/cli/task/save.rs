//! `credence task save`

use std::{fs::File, path::PathBuf};

use serde_json::{Map, Value};

use crate::{
    Error, Result,
    cli::{Outcome, Session},
    service::tasks::Tasks,
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The tool's output [default: standard input]
    file: Option<PathBuf>,
    /// The tool: WebFetch, WebSearch, or the name that an `mcp` input gives
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    tool: String,
    /// The arguments of the call, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = object)]
    args: Map<String, Value>,
}

pub(super) fn run(
    Arguments { file, tool, args }: Arguments,
    tasks: &Tasks,
    session: &Session,
) -> Result<Outcome> {
    let saved = match file.filter(|file| file.as_os_str() != "-") {
        Some(file) => {
            let output = File::open(&file).map_err(|cause| Error::unreadable(&file, cause))?;
            tasks.save_tool_output(&tool, &args.into(), output)
        }
        None => tasks.save_tool_output(&tool, &args.into(), std::io::stdin()),
    };
    session.print(&saved?, |saved| {
        format!("Saved as {}\nargs_hash {}", printable(&saved.path), saved.args_hash)
    })
}

pub(super) fn object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|cause| format!("expected a JSON object: {cause}"))
}
