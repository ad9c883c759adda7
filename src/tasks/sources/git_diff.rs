//! A git diff as saved tool output.

use std::{
    fs::File,
    io::{self, Read},
    sync::Arc,
};

use serde_json::json;

use super::source::{CONVERTER_LIMITS, Form, Source, Unread};
use crate::local_git;
use crate::process::{self, Limits};
use crate::tasks::{
    Workspace,
    archive::{FILE_LIMIT_BYTES, args_hash},
    documents::Locator,
};

const TOOL: &str = "git_diff";
/// No more than can be saved, whether or not this project saves it.
const GIT_LIMITS: Limits = Limits { output_bytes: FILE_LIMIT_BYTES, ..CONVERTER_LIMITS };

pub(super) fn name(base: &str, head: &str) -> String {
    format!("git diff {base}...{head}")
}

/// What `head` changed below the root since it left `base`. The arguments that identify the call
/// are commits, not branches, so its citations stay true after a branch moves.
pub(super) fn source(
    project: &Workspace,
    input: usize,
    [base, head]: [&str; 2],
    paths: &[String],
) -> Result<Source, Unread> {
    let (from, to) = (commit(project, base)?, commit(project, head)?);
    // The ledger may be published on a branch of its own, and an agent reads it through the gate only.
    if project.confined && git(project, &["merge-base", "HEAD", &to]).is_err() {
        return Err(Unread::Because(format!(
            "`{head}` shares no history with the checked-out commit"
        )));
    }
    let range = format!("{from}...{to}");
    // A repository's own settings could otherwise run programs or change the text.
    let mut arguments =
        vec!["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--relative", &range, "--"];
    arguments.extend(paths.iter().map(String::as_str));
    let mut diff = git(project, &arguments)?;
    let args = json!({"base": from, "head": to, "paths": paths});
    let call =
        Locator::ToolCall { tool: TOOL.into(), args_hash: args_hash(&args), rerun_hint: None };
    let (file, scratch) = if project.settings.persist.enabled {
        let saved = project
            .save_tool_output(TOOL, &args, diff)
            .map_err(|error| Unread::Because(error.to_string()))?;
        (project.root.join(saved.path), None)
    } else {
        let mut scratch = tempfile::NamedTempFile::new()?;
        io::copy(&mut diff, &mut scratch)?;
        (scratch.path().into(), Some(Arc::new(scratch.into_temp_path())))
    };
    Ok(Source {
        name: name(base, head),
        file,
        input,
        form: Form::ToolOutput { call, _scratch: scratch },
    })
}

fn commit(project: &Workspace, revision: &str) -> Result<String, Unread> {
    let mut id = String::new();
    let arguments =
        ["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
    git(project, &arguments)
        .map_err(|cause| Unread::Because(format!("cannot find the commit `{revision}`: {cause}")))?
        .read_to_string(&mut id)?;
    Ok(id.trim().into())
}

fn git(project: &Workspace, arguments: &[&str]) -> Result<File, Unread> {
    let mut command = local_git::command(&project.root);
    command.args(["-c", "core.quotePath=false"]).args(arguments);
    Ok(process::run(&mut command, b"", GIT_LIMITS)?)
}
