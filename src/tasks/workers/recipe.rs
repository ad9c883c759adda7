//! How to reach an outside worker, as the operator wrote it down.

use std::path::PathBuf;

use serde::Deserialize;

use crate::tasks::documents::within;

/// How to reach a worker: by `command` or by `url`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recipe {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// A JSON pointer to the reply, where the program wraps it.
    pub answer: String,
    /// The endpoint's base, as in `http://127.0.0.1:8080/v1`.
    pub url: String,
    pub model: String,
    /// The environment variable that holds the endpoint's key.
    pub api_key_env: String,
    /// The certificates to trust for the endpoint, in place of the system's.
    pub ca_file: Option<PathBuf>,
    pub images: bool,
    pub timeout_seconds: u64,
    pub jobs: usize,
    pub shard_bytes: usize,
    pub max_shards: usize,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            answer: String::new(),
            url: String::new(),
            model: String::new(),
            api_key_env: String::new(),
            ca_file: None,
            images: false,
            timeout_seconds: 120,
            jobs: 4,
            shard_bytes: 16 << 10,
            max_shards: 200,
        }
    }
}

impl Recipe {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.command.is_empty() == self.url.is_empty() {
            return Err("it needs either `command` or `url`".into());
        }
        if self.command.is_empty()
            && !["http://", "https://"].iter().any(|scheme| self.url.starts_with(scheme))
        {
            return Err("`url` must start with http:// or https://".into());
        }
        if self.images && self.url.is_empty() {
            return Err("only an endpoint takes images".into());
        }
        if !self.answer.is_empty() && !self.answer.starts_with('/') {
            return Err("`answer` is a JSON pointer, such as `/structured_output`".into());
        }
        if !self.api_key_env.is_empty() && std::env::var(&self.api_key_env).is_err() {
            return Err("the variable that `api_key_env` names is not set".into());
        }
        within("timeout_seconds", self.timeout_seconds, 1, 86_400)?;
        within("jobs", self.jobs, 1, 64)?;
        within("shard_bytes", self.shard_bytes, 256, 4 << 20)?;
        within("max_shards", self.max_shards, 1, 100_000)
    }
}
