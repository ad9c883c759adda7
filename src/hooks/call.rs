//! What a client sends to a hook, in one shape for all of them.

use std::{
    collections::BTreeSet,
    io::BufRead,
    path::{Path, PathBuf},
    slice,
    sync::OnceLock,
};

use serde::Deserialize;
use serde_json::Value;

use super::{Client, HookPoint};
use crate::{
    Error, Result, platform,
    text::{
        json::Bounded,
        shell::{Script, Word},
    },
};

/// A call carries a tool's whole input and output.
const INPUT_LIMIT_BYTES: u64 = 64 << 20;

/// The arguments by which tools name files and folders.
const PATH_ARGUMENTS: &[&str] = &[
    "file_path",
    "absolute_path",
    "path",
    "dir_path",
    "notebook_path",
    "workdir",
    "paths",
    "include",
];

/// One call of a hook.
#[derive(Debug)]
pub(super) struct Call {
    /// Who is calling, which decides the form of the reply.
    pub client: Client,
    /// Whether Cursor or Copilot CLI is running a hook that was set up for Claude Code.
    pub borrowed: bool,
    /// `None` for an event that we do not hook.
    pub point: Option<HookPoint>,
    pub input: Input,
    named_paths: OnceLock<Vec<PathBuf>>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Input {
    #[serde(default)]
    pub hook_event_name: String,
    pub transcript_path: Option<PathBuf>,
    /// Copilot CLI sends this, and Claude Code does not.
    timestamp: Option<Value>,
    /// Copilot CLI sends these two when a subagent starts, and no event name.
    #[serde(rename = "agentName")]
    copilot_subagent: Option<Value>,
    #[serde(rename = "sessionId")]
    copilot_session: Option<Value>,
    #[serde(default)]
    pub session_id: Value,
    #[serde(default)]
    pub prompt: Value,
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
    #[serde(default)]
    tool_result: Value,
}

impl Call {
    /// The client's id for the session, if an event can carry it.
    pub fn session(&self) -> Option<&str> {
        self.input.session_id.as_str().filter(|id| ledger_format::is_name(id))
    }

    /// Reads one JSON object, without waiting for the end of the input.
    pub fn read(client: Client, input: impl BufRead) -> Result<Self> {
        let mut input = input.take(INPUT_LIMIT_BYTES);
        // Cursor on Windows sends one byte order mark, or two.
        while input.fill_buf().is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes())) {
            input.consume("\u{feff}".len());
        }
        let mut input =
            Input::deserialize(&mut serde_json::Deserializer::from_reader(Bounded::new(input)))
                .map_err(|cause| unreadable(&cause.to_string()))?;
        if input.hook_event_name.is_empty() {
            input
                .copilot_subagent
                .take()
                .ok_or_else(|| unreadable("missing field `hook_event_name`"))?;
            input.hook_event_name = "SubagentStart".to_owned();
            input.session_id = input.copilot_session.take().unwrap_or_default();
        }
        let borrower = match client {
            Client::Claude if input.cursor_version.is_some() => Some(Client::Cursor),
            Client::Claude if input.timestamp.is_some() => Some(Client::Copilot),
            _ => None,
        };
        let (client, borrowed) = (borrower.unwrap_or(client), borrower.is_some());
        let point_of = |client: Client| {
            let mut events = client.events().iter();
            events.find(|(name, _)| name.eq_ignore_ascii_case(&input.hook_event_name))
        };
        // A hook listed under the wrong client's name must still guard.
        let point = Client::ALL.into_iter().find_map(point_of).map(|(_, point)| *point);
        if point == Some(HookPoint::BeforeTool) && input.tool_name.is_none() {
            return Err(unreadable("missing field `tool_name`"));
        }
        Ok(Self { client, borrowed, point, input, named_paths: OnceLock::new() })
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
        // A file that is about to be written does not exist yet.
        let real = path.ancestors().find_map(|existing| {
            let rest = path.strip_prefix(existing).ok()?.components();
            Some(platform::real_path(existing).ok()?.components().chain(rest).collect())
        });
        real.unwrap_or(path)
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

    /// Where each word that may be a path leads: the tool's file, and those of its script or patch.
    pub fn named_paths(&self) -> &[PathBuf] {
        self.named_paths.get_or_init(|| {
            let given = PATH_ARGUMENTS.iter().filter_map(|name| self.input.tool_input.get(name));
            let listed =
                given.flat_map(|it| it.as_array().map_or(slice::from_ref(it), Vec::as_slice));
            let mut words: BTreeSet<PathBuf> =
                listed.filter_map(Value::as_str).map(Into::into).collect();
            let patch = self.argument(&["command", "input"]).unwrap_or(&self.input.tool_input);
            let headings = patch.as_str().unwrap_or_default().lines();
            let headings = headings.filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
            words.extend(headings.map(|(_, path)| path.into()));
            let folder = self.argument(&["workdir", "dir_path"]).and_then(Value::as_str);
            let script = self.script().unwrap_or_default();
            words.extend(script_paths(&script, folder.unwrap_or_default().into()));
            words.iter().map(|word| self.locate(word)).collect()
        })
    }

    pub fn is_read(&self) -> bool {
        ["Read", "read_file"].contains(&self.tool())
    }

    /// The skill that the tool loads.
    pub fn skill(&self) -> Option<&str> {
        let loads_skill = ["Skill", "skill", "activate_skill"].contains(&self.tool());
        self.argument(&["skill", "name"]).filter(|_| loads_skill)?.as_str()
    }

    /// What Gemini CLI is about to ask of a subagent. It has no hook for a subagent's start.
    pub fn subagent_task(&self) -> Option<&str> {
        let delegates = self.point == Some(HookPoint::BeforeTool) && self.tool() == "invoke_agent";
        self.argument(&["prompt"]).filter(|_| delegates)?.as_str()
    }

    /// The first of `names` that the tool was given.
    pub fn argument(&self, names: &[&str]) -> Option<&Value> {
        let given = names.iter().filter_map(|name| self.input.tool_input.get(name));
        given.into_iter().find(|value| !value.is_null())
    }

    /// What the tool returned to the model. Gemini CLI adds a second copy for the screen.
    pub fn output(&self) -> &Value {
        let Input { tool_response, tool_output, tool_result, .. } = &self.input;
        match tool_response {
            Value::Null => tool_result.get("text_result_for_llm").unwrap_or(tool_output),
            response => response.get("llmContent").unwrap_or(response),
        }
    }
}

/// The words of `script`, each from the folder that the `cd` commands before it lead to.
fn script_paths(script: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for command in Script::parse(script).commands {
        let values = command.assignments.iter().map(|it| &it.value);
        let files = command.redirections.iter().map(|it| &it.file);
        for word in command.words.iter().chain(values).chain(files).map(Word::to_string) {
            // The `cd` may have failed, or been in a subshell.
            paths.extend([folder.join(&word), word.into()]);
        }
        if let [program, .., target] = command.unwrapped()
            && matches!(program.literal(), Some("cd" | "pushd"))
        {
            let target = target.to_string();
            folder =
                if target.starts_with(['~', '$']) { target.into() } else { folder.join(target) };
        }
    }
    paths
}

pub(super) fn unreadable(cause: &str) -> Error {
    Error::input(
        "bad-hook-input",
        format!("credence cannot read the hook's input: {cause}"),
        "a client sends one JSON object on standard input; `credence setup CLIENT` arranges that",
    )
}
