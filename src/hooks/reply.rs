//! A hook's answer, and the form in which each client takes it.

use serde_json::{Map, Value, json};

use super::{Call, Client, HookPoint};

#[derive(Debug, Default)]
pub(super) struct Reply {
    /// Stops the prompt or the tool, with this reason.
    pub block: Option<String>,
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the person.
    pub notice: Option<String>,
}

impl Reply {
    pub fn block(reason: String) -> Self {
        Self { block: Some(reason), ..Self::default() }
    }

    /// Adds a line for the person.
    pub fn tell(&mut self, line: &str) {
        self.notice = Some(self.notice.take().map_or(line.to_owned(), |told| told + "\n" + line));
    }

    /// Adds a paragraph for the model.
    pub fn add_context(&mut self, text: &str) {
        self.context = Some(self.context.take().map_or(text.to_owned(), |said| said + "\n" + text));
    }

    /// What to print. Codex rejects any field that it does not know, and then runs the tool.
    pub fn render(self, call: &Call) -> Value {
        if call.client == Client::Cursor {
            return self.for_cursor(call.point);
        }
        let (mut reply, mut specific) = (json!({}), Map::new());
        match self.block {
            Some(reason) if call.client == Client::Gemini => {
                reply = json!({"decision": "deny", "reason": reason});
            }
            // There is no `allow`: it would skip the client's own permission prompt.
            Some(reason) if call.point == Some(HookPoint::BeforeTool) => {
                specific.insert("permissionDecision".into(), "deny".into());
                specific.insert("permissionDecisionReason".into(), reason.into());
            }
            Some(reason) => reply = json!({"decision": "block", "reason": reason}),
            None => {}
        }
        if let Some(text) = self.context {
            if let Some(task) = call.subagent_task() {
                // Gemini CLI takes these in place of all the tool's arguments.
                let mut arguments = call.input.tool_input.clone();
                arguments["prompt"] = format!("{text}\n\n{task}").into();
                specific.insert("tool_input".into(), arguments);
            } else {
                // Copilot CLI reads the outer field at most points, and the inner one before a tool.
                if call.client == Client::Copilot {
                    reply["additionalContext"] = text.as_str().into();
                }
                specific.insert("additionalContext".into(), text.into());
            }
        }
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".into(), json!(call.input.hook_event_name));
            reply["hookSpecificOutput"] = specific.into();
        }
        if let Some(notice) = self.notice {
            reply["systemMessage"] = notice.into();
        }
        reply
    }

    /// Cursor takes a missing verdict for a failure, so a pass is spelled out.
    fn for_cursor(self, point: Option<HookPoint>) -> Value {
        let mut reply = match (point, &self.block) {
            (Some(HookPoint::BeforeTool), None) => json!({"permission": "allow"}),
            (Some(HookPoint::BeforeTool), Some(reason)) => {
                json!({"permission": "deny", "agent_message": reason})
            }
            (Some(HookPoint::Prompt), block) => json!({"continue": block.is_none()}),
            _ => json!({}),
        };
        if point.is_some_and(HookPoint::can_block) {
            if let Some(message) = self.block.or(self.notice) {
                reply["user_message"] = message.into();
            }
        } else if let Some(context) = self.context {
            reply["additional_context"] = context.into();
        }
        reply
    }
}
