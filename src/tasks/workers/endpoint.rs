//! A worker behind an OpenAI-compatible `chat/completions` endpoint.

use std::{net::IpAddr, time::Duration};

use serde_json::{Value, json};
use ureq::{Agent, http::Uri};

use super::{
    Recipe,
    external::{Question, REPLY_LIMIT_BYTES},
};
use crate::tasks::quote::shorten;

pub(super) fn ask(recipe: &Recipe, question: &Question) -> Result<String, String> {
    let base = recipe.url.trim_end_matches('/').trim_end_matches("/chat/completions");
    let mut request =
        agent(recipe).post(format!("{base}/chat/completions")).content_type("application/json");
    let key = std::env::var(&recipe.api_key_env).ok().filter(|key| !key.is_empty());
    if let Some(key) = &key {
        request = request.header("authorization", format!("Bearer {key}"));
    }
    let failed = |cause: ureq::Error| match cause {
        ureq::Error::Timeout(_) => {
            format!("the endpoint took more than {} s", recipe.timeout_seconds)
        }
        ureq::Error::BodyExceedsLimit(_) => {
            format!("the endpoint sent more than {REPLY_LIMIT_BYTES} bytes")
        }
        cause => format!("the endpoint gave no answer: {cause}"),
    };
    let mut response = request.send(body(recipe, question).to_string()).map_err(failed)?;
    let text = response
        .body_mut()
        .with_config()
        .limit(REPLY_LIMIT_BYTES)
        .read_to_string()
        .map_err(failed)?;
    let answer: Value = serde_json::from_str(&text).unwrap_or_default();
    if !response.status().is_success() {
        let said = answer["error"]["message"].as_str().unwrap_or(text.trim());
        // Some servers repeat a key that they refuse.
        let said = key.map_or(said.into(), |key| said.replace(&key, "[key]"));
        let status = response.status().as_u16();
        return Err(format!(
            "the endpoint answered HTTP {status}: {}",
            shorten(&said, question.quote_max_chars)
        ));
    }
    let choice = &answer["choices"][0];
    if choice["finish_reason"] == "length" {
        return Err(format!(
            "the reply was cut off at {} tokens; it must be shorter",
            question.max_tokens
        ));
    }
    choice["message"]["content"]
        .as_str()
        .map(String::from)
        .ok_or_else(|| "the endpoint's answer holds no message".into())
}

/// Follows no redirect, so that input and key reach only the address that the operator gave.
fn agent(recipe: &Recipe) -> Agent {
    let config = Agent::config_builder()
        .timeout_global(Some(Duration::from_secs(recipe.timeout_seconds)))
        .http_status_as_error(false)
        .max_redirects(0);
    let is_local = |host: &str| {
        host == "localhost"
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
    };
    let local = recipe.url.parse().is_ok_and(|url: Uri| url.host().is_some_and(is_local));
    if local { config.proxy(None) } else { config }.build().into()
}

fn body(recipe: &Recipe, question: &Question) -> Value {
    let material = question.material.to_string();
    let content = match &question.image {
        Some(url) => {
            json!([{"type": "text", "text": material}, {"type": "image_url", "image_url": {"url": url}}])
        }
        None => material.into(),
    };
    json!({
        "model": recipe.model,
        "messages": [{"role": "system", "content": question.instructions}, {"role": "user", "content": content}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": true, "schema": question.schema},
        },
        "temperature": 0,
        "max_tokens": question.max_tokens,
    })
}
