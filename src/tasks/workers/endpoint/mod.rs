//! A worker behind an OpenAI-compatible `chat/completions` endpoint.

mod connection;
mod dialect;

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use dialect::Dialect;
use serde_json::Value;
use ureq::{Agent, http::HeaderMap};

use super::{
    recipe::Recipe,
    request::{REPLY_LIMIT_BYTES, Request},
};
use crate::{text::shorten::shorten, time};

/// For one answer, whether the server asks for a wait or for other parameters.
const REQUEST_LIMIT: u32 = 8;

#[derive(Debug)]
pub(super) struct Endpoint {
    agent: Agent,
    learnt: Mutex<Learnt>,
}

/// What the server's answers have taught. All shards share it, so that one refusal is enough.
#[derive(Debug)]
struct Learnt {
    dialect: Dialect,
    not_before: Instant,
}

struct Answer {
    status: u16,
    retry_after: Option<Duration>,
    text: String,
}

impl Endpoint {
    pub fn new(recipe: &Recipe) -> Result<Self, String> {
        let learnt = Learnt { dialect: Dialect::default(), not_before: Instant::now() };
        Ok(Self { agent: connection::agent(recipe)?, learnt: learnt.into() })
    }

    pub fn ask(&self, recipe: &Recipe, request: &Request) -> Result<String, String> {
        let key = std::env::var(&recipe.api_key_env).ok().filter(|key| !key.is_empty());
        let (mut patience, mut failure) =
            (Duration::from_secs(recipe.timeout_seconds), String::new());
        for attempt in 0..REQUEST_LIMIT {
            let wait = self.learnt().not_before.saturating_duration_since(Instant::now());
            patience = patience.checked_sub(wait).ok_or_else(|| {
                let (wait, limit) = (wait.as_secs() + 1, recipe.timeout_seconds);
                format!("the endpoint is busy for another {wait} s, and the timeout is {limit} s")
            })?;
            std::thread::sleep(wait);
            let dialect = self.learnt().dialect;
            let answer =
                self.send(recipe, key.as_deref(), &dialect.body(&recipe.model, request))?;
            let json: Value = serde_json::from_str(&answer.text).unwrap_or_default();
            let next_dialect = if (200..300).contains(&answer.status) {
                if json["choices"][0]["finish_reason"] != "length" {
                    return content(&json).ok_or("the endpoint's answer holds no message".into());
                }
                failure = format!(
                    "the reply was cut off at {} tokens; it must be shorter",
                    request.max_tokens
                );
                if has_reasoned(&json) { dialect.with_room_to_reason() } else { dialect }
            } else {
                let said = json["error"]["message"].as_str().unwrap_or(answer.text.trim());
                // Some servers repeat a key that they refuse.
                let said = key.as_ref().map_or(said.into(), |key| said.replace(key, "[key]"));
                let shown = shorten(&said, request.quote_max_chars);
                failure = format!("the endpoint answered HTTP {}: {shown}", answer.status);
                if matches!(answer.status, 400 | 422) {
                    dialect.after_refusal(&said)
                } else {
                    dialect
                }
            };
            let is_busy = answer.status == 429 && json["error"]["code"] != "insufficient_quota";
            if is_busy || answer.status >= 500 {
                let wait = answer.retry_after.unwrap_or(Duration::from_secs(1 << attempt));
                let mut learnt = self.learnt();
                learnt.not_before = learnt.not_before.max(Instant::now() + wait);
            }
            if next_dialect != dialect {
                self.learnt().dialect = next_dialect;
            } else if !is_busy && (answer.status < 500 || answer.retry_after.is_none()) {
                break;
            }
        }
        Err(failure)
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, recipe: &Recipe, key: Option<&str>, body: &Value) -> Result<Answer, String> {
        let failed = |cause: ureq::Error| match cause {
            ureq::Error::Timeout(_) => {
                format!("the endpoint took more than {} s", recipe.timeout_seconds)
            }
            ureq::Error::BodyExceedsLimit(_) => {
                format!("the endpoint sent more than {REPLY_LIMIT_BYTES} bytes")
            }
            cause => format!("the endpoint gave no answer: {cause}"),
        };
        let mut response =
            connection::post(&self.agent, recipe, key, &body.to_string()).map_err(failed)?;
        let text = response.body_mut().with_config().limit(REPLY_LIMIT_BYTES).read_to_string();
        Ok(Answer {
            status: response.status().as_u16(),
            retry_after: retry_after(response.headers()),
            text: text.map_err(failed)?,
        })
    }
}

/// HTTP gives seconds or a date. OpenAI and Azure also give milliseconds.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.trim().parse::<f64>().ok();
    let until_date = || Some((time::parse_date(header("retry-after")?)?.0 - time::now().0) as f64);
    let millis = number("retry-after-ms").or(number("retry-after").map(|seconds| seconds * 1e3));
    let millis = millis.or_else(until_date)?.clamp(0.0, f64::from(u32::MAX));
    Some(Duration::from_millis(millis as u64))
}

fn has_reasoned(answer: &Value) -> bool {
    let message = &answer["choices"][0]["message"];
    let content = message["content"].as_str().unwrap_or_default().trim();
    answer["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0)
        || message["reasoning_content"].is_string()
        || message["reasoning"].is_string()
        || content.is_empty()
        || content.starts_with("<think>")
}

/// The reply, without the thoughts or the code fence that some models put around it.
fn content(answer: &Value) -> Option<String> {
    let whole = match &answer["choices"][0]["message"]["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str()?.to_owned(),
    };
    let after_thoughts =
        whole.split_once("</think>").filter(|_| !whole.trim_start().starts_with('{'));
    let reply = after_thoughts.map_or(whole.as_str(), |(_, reply)| reply).trim();
    let fenced = reply.strip_prefix("```").and_then(|reply| reply.strip_suffix("```"));
    Some(fenced.map_or(reply, |reply| reply.trim_start_matches("json")).to_owned())
}
