//! Plays a client: its event names and tool names, and its reading of a reply.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

pub struct Client<'a> {
    pub sandbox: &'a Sandbox,
    pub name: &'a str,
    pub options: &'a [&'a str],
}

/// What the client would make of a reply.
#[derive(Debug, Default, PartialEq)]
pub struct Effect {
    pub blocked: Option<String>,
    pub for_model: String,
    pub for_person: String,
}

impl<'a> Client<'a> {
    pub fn all(sandbox: &'a Sandbox) -> [Self; 5] {
        crate::CLIENTS.map(|name| Self { sandbox, name, options: &[] })
    }

    pub fn claude(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, name: "claude", options: &[] }
    }

    pub fn start(&self) -> Effect {
        self.event(
            self.pick("SessionStart", "sessionStart", "SessionStart"),
            json!({"source": "startup"}),
        )
    }

    pub fn prompt(&self) -> Effect {
        self.event(
            self.pick("UserPromptSubmit", "beforeSubmitPrompt", "BeforeAgent"),
            json!({"prompt": "hello"}),
        )
    }

    pub fn shell(&self, command: &str) -> Effect {
        self.tool(self.pick("Bash", "Shell", "run_shell_command"), json!({"command": command}))
    }

    pub fn read(&self, input: Value) -> Effect {
        self.tool(self.pick("Read", "Read", "read_file"), input)
    }

    pub fn tool(&self, name: &str, input: Value) -> Effect {
        self.event(
            self.pick("PreToolUse", "preToolUse", "BeforeTool"),
            json!({"tool_name": name, "tool_input": input}),
        )
    }

    pub fn output(&self, tool: &str, text: &str) -> Effect {
        let fields = match self.name {
            "cursor" => json!({"tool_name": tool, "tool_output": text}),
            "copilot" => json!({"tool_name": tool, "tool_result": {"text_result_for_llm": text}}),
            "gemini" => {
                json!({"tool_name": tool, "tool_response": {"llmContent": text, "returnDisplay": text}})
            }
            _ => json!({"tool_name": tool, "tool_response": {"stdout": text, "stderr": ""}}),
        };
        self.event(self.pick("PostToolUse", "postToolUse", "AfterTool"), fields)
    }

    pub fn event(&self, event: &str, mut input: Value) -> Effect {
        input["hook_event_name"] = event.into();
        input["session_id"] = "session-1".into();
        if self.name == "cursor" {
            input["workspace_roots"] = json!([self.sandbox.root()]);
            input["cursor_version"] = "3.0.0".into();
        } else {
            input["cwd"] = json!(self.sandbox.root());
        }
        let run = self.send(input.to_string().as_bytes());
        assert_eq!(run.code, 0, "{run:?}");
        self.interpret(event, &serde_json::from_str(&run.stdout).unwrap())
    }

    /// Runs the hook outside the project, which it must find from its input.
    pub fn send(&self, input: &[u8]) -> Run {
        let mut command = self.sandbox.command(&[&["hook", self.name], self.options].concat());
        command.current_dir(self.sandbox.home());
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }

    fn interpret(&self, event: &str, reply: &Value) -> Effect {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let specific = &reply["hookSpecificOutput"];
        if self.name == "cursor" {
            let blocked = match event {
                "preToolUse" => {
                    (reply["permission"] != "allow").then(|| text(&reply["agent_message"]))
                }
                "beforeSubmitPrompt" => {
                    (reply["continue"] != true).then(|| text(&reply["user_message"]))
                }
                _ => None,
            };
            let (for_model, for_person) =
                (text(&reply["additional_context"]), text(&reply["user_message"]));
            return Effect { blocked, for_model, for_person };
        }
        let known = ["decision", "reason", "systemMessage", "hookSpecificOutput"];
        let is_copilot = self.name == "copilot";
        assert!(
            is_copilot
                || reply.as_object().unwrap().keys().all(|key| known.contains(&key.as_str())),
            "{reply}"
        );
        assert!(specific.is_null() || specific["hookEventName"] == event, "{reply}");
        assert_ne!(specific["permissionDecision"], "allow");
        let blocked = if event == "PreToolUse" {
            (specific["permissionDecision"] == "deny")
                .then(|| text(&specific["permissionDecisionReason"]))
        } else {
            (reply["decision"] == self.pick("block", "", "deny")).then(|| text(&reply["reason"]))
        };
        Effect {
            blocked,
            for_model: text(&(if is_copilot { reply } else { specific })["additionalContext"]),
            for_person: text(&reply["systemMessage"]),
        }
    }

    fn pick(&self, claude: &'a str, cursor: &'a str, gemini: &'a str) -> &'a str {
        match self.name {
            "cursor" => cursor,
            "gemini" => gemini,
            _ => claude,
        }
    }
}
