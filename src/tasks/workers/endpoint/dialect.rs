//! The request's body. Servers and models refuse different parameters, and say which.

use serde_json::{Value, json};

use crate::tasks::workers::request::Request;

/// A reasoning model's hidden tokens count against the limit on its reply.
const REASONING_TOKENS: usize = 25_000;

/// What an endpoint has been found to take. It starts as what nearly all of them do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Dialect {
    limit: Limit,
    without_temperature: bool,
    without_schema: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    #[default]
    MaxTokens,
    MaxTokensWithReasoning,
    MaxCompletionTokens,
    None,
}

impl Dialect {
    pub fn body(self, model: &str, request: &Request) -> Value {
        let material = request.material.to_string();
        let content = match &request.image {
            Some(url) => {
                json!([{"type": "text", "text": material}, {"type": "image_url", "image_url": {"url": url}}])
            }
            None => material.into(),
        };
        let (instructions, format) = if self.without_schema {
            let instructions = format!(
                "{}\nReply in JSON of this schema: {}",
                request.instructions, request.schema
            );
            (instructions, json!({"type": "json_object"}))
        } else {
            let schema = json!({"name": "reply", "strict": true, "schema": request.schema});
            (request.instructions.into(), json!({"type": "json_schema", "json_schema": schema}))
        };
        let mut body = json!({
            "model": model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": content}],
            "response_format": format,
        });
        if !self.without_temperature {
            body["temperature"] = 0.into();
        }
        let with_reasoning = request.max_tokens + REASONING_TOKENS;
        match self.limit {
            Limit::MaxTokens => body["max_tokens"] = request.max_tokens.into(),
            Limit::MaxTokensWithReasoning => body["max_tokens"] = with_reasoning.into(),
            Limit::MaxCompletionTokens => body["max_completion_tokens"] = with_reasoning.into(),
            Limit::None => {}
        }
        body
    }

    /// Without what the server's `complaint` names. Servers agree on no code for this, but all name
    /// the parameter.
    pub fn after_refusal(mut self, complaint: &str) -> Self {
        let names = |parameter| complaint.contains(parameter);
        self.without_temperature |= names("temperature");
        self.without_schema |= names("response_format") || names("json_schema");
        if self.limit < Limit::MaxCompletionTokens && names("max_completion_tokens") {
            self.limit = Limit::MaxCompletionTokens;
        } else if names("max_tokens") || names("max_completion_tokens") {
            self.limit = Limit::None;
        }
        self
    }

    pub fn with_room_to_reason(self) -> Self {
        Self { limit: self.limit.max(Limit::MaxTokensWithReasoning), ..self }
    }
}
