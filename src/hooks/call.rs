//! What a client sends to a hook, in one shape for all of them.

use std::{
    io::BufRead,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use super::{Client, client::Moment};
use crate::{Error, Result, text::json::Counted};

/// A call carries a tool's whole input and output.
const INPUT_LIMIT_BYTES: u64 = 64 << 20;

/// One call of a hook.
#[derive(Debug)]
pub(super) struct Call {
    /// Who is calling, which decides the form of the reply.
    pub client: Client,
    /// Whether Cursor is running a hook that was set up for Claude Code, as it does by default.
    pub borrowed: bool,
    /// `None` for an event that we do not hook.
    pub moment: Option<Moment>,
    pub input: Input,
}

#[derive(Debug, Deserialize)]
pub(super) struct Input {
    pub hook_event_name: String,
    #[serde(default)]
    pub session_id: Value,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    cursor_version: Option<Value>,
    /// The settings file that changed.
    pub file_path: Option<PathBuf>,
    pub tool_name: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    #[serde(default)]
    tool_output: Value,
}

impl Call {
    /// Reads one JSON object, without waiting for the end of the input.
    pub fn read(client: Client, input: impl BufRead) -> Result<Self> {
        let mut input = input.take(INPUT_LIMIT_BYTES);
        // Cursor on Windows sends one byte order mark, or two.
        while input.fill_buf().is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes())) {
            input.consume("\u{feff}".len());
        }
        let input =
            Input::deserialize(&mut serde_json::Deserializer::from_reader(Counted::new(input)))
                .map_err(|cause| unreadable(&cause.to_string()))?;
        let borrowed = client == Client::Claude && input.cursor_version.is_some();
        let client = if borrowed { Client::Cursor } else { client };
        let moment_of = |client: Client| {
            let mut events = client.events().iter();
            events.find(|(name, _)| name.eq_ignore_ascii_case(&input.hook_event_name))
        };
        // A hook listed under the wrong client's name must still guard.
        let moment = Client::ALL.into_iter().find_map(moment_of).map(|(_, moment)| *moment);
        if moment == Some(Moment::BeforeTool) && input.tool_name.is_none() {
            return Err(unreadable("missing field `tool_name`"));
        }
        Ok(Self { client, borrowed, moment, input })
    }

    /// The folder that the session was opened in. The agent may since have left it.
    pub fn project_folder(&self) -> PathBuf {
        let variable = format!("{}_PROJECT_DIR", self.client.name().to_uppercase());
        let workspace = self.input.workspace_roots.iter().flatten().cloned();
        (std::env::var_os(variable).map(PathBuf::from).into_iter())
            .chain(workspace)
            .chain(self.input.cwd.clone())
            .find(|folder| folder.is_dir())
            .unwrap_or_else(|| ".".into())
    }

    /// Where `path`, as the agent wrote it, leads.
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        let cwd = self.input.cwd.clone().filter(|folder| folder.is_dir());
        let in_home =
            ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.as_ref().strip_prefix(home).ok());
        let path = match (in_home, std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => cwd.unwrap_or_else(|| self.project_folder()).join(path),
        };
        path.canonicalize().unwrap_or(path)
    }

    pub fn tool(&self) -> &str {
        self.input.tool_name.as_deref().unwrap_or_default()
    }

    /// The shell text that the tool will run. Codex also puts its patches under `command`.
    pub fn script(&self) -> Option<String> {
        match self.argument(&["command", "cmd"]).filter(|_| self.tool() != "apply_patch")? {
            Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
            script => script.as_str().map(str::to_owned),
        }
    }

    /// The file or folder that the tool works on.
    pub fn file(&self) -> Option<PathBuf> {
        let path = self.argument(&["file_path", "absolute_path", "path", "dir_path"])?;
        Some(self.locate(path.as_str()?))
    }

    pub fn is_read(&self) -> bool {
        ["Read", "read_file"].contains(&self.tool())
    }

    /// The skill that the tool loads.
    pub fn skill(&self) -> Option<&str> {
        let loads_skill = ["Skill", "activate_skill"].contains(&self.tool());
        self.argument(&["skill", "name"]).filter(|_| loads_skill)?.as_str()
    }

    /// The first of `names` that the tool was given.
    pub fn argument(&self, names: &[&str]) -> Option<&Value> {
        let given = names.iter().filter_map(|name| self.input.tool_input.get(name));
        given.into_iter().find(|value| !value.is_null())
    }

    /// What the tool returned to the model. Gemini CLI adds a second copy for the screen.
    pub fn output(&self) -> &Value {
        match &self.input.tool_response {
            Value::Null => &self.input.tool_output,
            response => response.get("llmContent").unwrap_or(response),
        }
    }
}

pub(super) fn unreadable(cause: &str) -> Error {
    Error::input(
        "bad-hook-input",
        format!("credence cannot read the hook's input: {cause}"),
        "a client sends one JSON object on standard input; `credence setup CLIENT` arranges that",
    )
}
