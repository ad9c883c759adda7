//! Turns a spec's inputs into sources. What cannot be had becomes a gap.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    Form, Source,
    files::{self, TASK_FILE_LIMIT},
    git_diff,
};
use crate::{
    Error, Result,
    tasks::{
        Workspace,
        archive::args_hash,
        documents::{Followup, Input, Locator, RerunHint, TaskSpec, to_value},
        workspace::Place,
    },
};

#[derive(Default)]
pub(in crate::tasks) struct Inputs {
    /// A name for each input of the spec.
    pub labels: Vec<String>,
    pub sources: Vec<Source>,
    pub gaps: Vec<String>,
    pub followups: Vec<Followup>,
    pub leave_the_root: bool,
}

pub(in crate::tasks) fn resolve(project: &Workspace, spec: &TaskSpec) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    for (index, input) in spec.inputs.iter().enumerate() {
        let label = match input {
            Input::File { path, .. } | Input::Pdf { path } => {
                inputs.add_files(project, index, path, &Form::Text)?
            }
            Input::Image { path } => inputs.add_files(project, index, path, &Form::Image)?,
            Input::GitDiff { base, head, paths } => {
                let name = git_diff::name(base, head);
                match git_diff::source(project, index, [base, head], paths) {
                    Ok(source) => inputs.sources.push(source),
                    Err(cause) => inputs.gaps.push(format!("{name}: not read: {cause}")),
                }
                name
            }
            Input::WebFetch { url, .. } => {
                inputs.add_call(project, index, "WebFetch", url, input)?
            }
            Input::WebSearch { query, .. } => {
                inputs.add_call(project, index, "WebSearch", query, input)?
            }
            Input::Mcp { tool, .. } => inputs.add_call(project, index, tool, "", input)?,
        };
        inputs.labels.push(label);
    }
    // A file that two inputs name would be counted twice.
    let mut seen = HashSet::new();
    inputs
        .sources
        .retain(|source| seen.insert((source.file.clone(), matches!(source.form, Form::Image))));
    Ok(inputs)
}

impl Inputs {
    fn add_files(
        &mut self,
        project: &Workspace,
        input: usize,
        path: &str,
        form: &Form,
    ) -> Result<String> {
        if project.confined && !files::split_glob(project, path).0.inside {
            return Err(Error::refused(
                "outside-root",
                format!("the input `{path}` is not part of the project"),
                "name a file below the project's root, or ask the operator to run this task",
            ));
        }
        let room = TASK_FILE_LIMIT.saturating_sub(self.sources.len());
        if room == 0 {
            self.gaps.push(format!("{path}: not read: the task has over {TASK_FILE_LIMIT} files"));
            return Ok(path.into());
        }
        let mut listing = files::list(project, path);
        self.gaps.extend(listing.gaps);
        if let Some(Place { name, .. }) = listing.files.get(room) {
            self.gaps.push(format!(
                "{path}: not read from {name} on: the task has over {TASK_FILE_LIMIT} files"
            ));
            listing.files.truncate(room);
        }
        self.leave_the_root |= listing.files.iter().any(|place| !place.inside);
        let sources = listing.files.into_iter();
        self.sources.extend(sources.map(|place| Source {
            name: place.name,
            file: place.file,
            input,
            form: form.clone(),
        }));
        Ok(path.into())
    }

    /// Credence calls no tool: it reads what an earlier call left.
    fn add_call(
        &mut self,
        project: &Workspace,
        input: usize,
        tool: &str,
        subject: &str,
        asked: &Input,
    ) -> Result<String> {
        let mut args = to_value(asked);
        // The web inputs and their hints have one shape.
        let mut rerun_hint = serde_json::from_value(args.clone()).ok();
        match asked {
            Input::Mcp { args: given, .. } => {
                args = Value::Object(given.clone());
                // The hint carries the URL into the ledger, where `trace` looks for it.
                rerun_hint = args["url"].as_str().filter(|_| tool == "WebFetch").map(|url| {
                    let prompt = args["prompt"].as_str().unwrap_or("Read the page");
                    RerunHint::WebFetch { url: url.into(), prompt: prompt.into() }
                });
            }
            _ => _ = args.as_object_mut().map(|fields| fields.remove("type")),
        }
        let args_hash = args_hash(&args);
        let mut name = format!("{tool} {subject}").trim().to_owned();
        if self.labels.contains(&name) {
            name = format!("{name} (input {})", input + 1);
        }
        let file = project.tool_output(tool, &args_hash)?.file;
        if file.is_file() {
            let call = Locator::ToolCall { tool: tool.into(), args_hash, rerun_hint };
            self.sources.push(Source {
                name: name.clone(),
                file,
                input,
                form: Form::ToolOutput { call, _scratch: None },
            });
        } else {
            self.gaps.push(format!(
                "{name}: not read: its output was not saved, and tasks call no tool"
            ));
            self.followups.push(Followup {
                need: format!("the output of {name}"),
                suggested_next_task: format!(
                    "pipe it to `credence task save --tool {tool} --args JSON`, then run again"
                ),
            });
        }
        Ok(name)
    }
}
