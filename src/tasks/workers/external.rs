//! Asks a command or an endpoint, and holds it to strict JSON, with one retry.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{command, endpoint::Endpoint, recipe::Recipe, request::Request};
use crate::text::shorten::shorten;

/// A worker that is another program.
#[derive(Debug, Clone)]
pub struct External {
    pub(in crate::tasks) name: String,
    pub(super) recipe: Recipe,
    /// Whether its command starts in an empty folder, away from the project's hooks and scripts.
    isolated: bool,
    endpoint: Option<Arc<Endpoint>>,
}

impl External {
    pub(super) fn new(name: &str, recipe: Recipe, isolated: bool) -> Result<Self, String> {
        recipe.check()?;
        let endpoint = recipe.command.is_empty().then(|| Endpoint::new(&recipe)).transpose()?;
        Ok(Self { name: name.into(), recipe, isolated, endpoint: endpoint.map(Arc::new) })
    }

    /// Asks, and asks once more if the reply is not a `T` or `judge` finds fault with it. Returns
    /// what `judge` made of the last well-formed reply, and the first fault that remains.
    pub(in crate::tasks) fn ask<T: DeserializeOwned, Kept>(
        &self,
        mut request: Request,
        judge: impl Fn(T) -> (Kept, Vec<String>),
    ) -> Result<(Kept, Vec<String>), String> {
        let attempt = |request: &Request| {
            let text = match &self.endpoint {
                Some(endpoint) => endpoint.ask(&self.recipe, request),
                None => command::ask(&self.recipe, self.isolated, request),
            }?;
            let reply = serde_json::from_str(&text).map_err(|cause| {
                format!(
                    "the reply is not the JSON asked for: {}",
                    shorten(&cause.to_string(), request.quote_max_chars)
                )
            })?;
            Ok(judge(reply))
        };
        let first: Result<_, String> = attempt(&request);
        request.material["previous_error"] = match &first {
            Ok((_, faults)) if faults.is_empty() => return first,
            Ok((_, faults)) => faults[..faults.len().min(5)].join("; ").into(),
            Err(cause) => cause.as_str().into(),
        };
        attempt(&request).or_else(|cause| first.map_err(|_| cause))
    }
}
