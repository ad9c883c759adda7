//! The tools that find and load context files which a reviewer has signed.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Tool, given};
use crate::{Result, mcp::pages::Page, service::Found};

const DEFAULT_RESULTS: usize = 5;
const MAX_RESULTS: usize = 25;

/// Ranks this project's approved skills, rules, agents, commands and references for a task. Load
/// the one that fits with `context_load`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Find {
    /// What you are about to do, in a sentence.
    query: String,
    /// The default is 5.
    #[schemars(range(min = 1, max = 25))]
    limit: Option<usize>,
}

/// Returns a skill, rule or reference, whole or one section, if a reviewer's signature covers the
/// bytes that it has now. Otherwise it says why not: then do not read that file by other means.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Load {
    /// An id from `context_find` or a quickref, or a path from the project's root.
    id: String,
    /// Only the part under this heading.
    section: Option<String>,
    /// A long text comes in pages. The default is 1.
    #[schemars(range(min = 1))]
    page: Option<usize>,
}

impl Tool for Find {
    const NAME: &str = "context_find";
    const TITLE: &str = "Find approved skills and rules";
    const EFFECT: Effect = Effect::Reads;
    type Output = Found;

    fn call(self, context: &Context) -> Result<Found> {
        let limit = self.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS);
        context.agent.find_context(&self.query, limit)
    }
}

impl Tool for Load {
    const NAME: &str = "context_load";
    const TITLE: &str = "Load an approved skill or rule";
    const EFFECT: Effect = Effect::Reads;
    type Output = Page;

    fn call(self, context: &Context) -> Result<Page> {
        let loaded = context.agent.load_context(&self.id, given(self.section).as_deref())?;
        Page::of(loaded, self.page.unwrap_or(1), context.reply_limit_bytes.get().copied())
    }
}
