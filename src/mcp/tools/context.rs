//! The tools that find and load context files which a reviewer has signed.

use ledger_format::FileRef;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Tool, given};
use crate::{
    Result,
    context::tiers::{Found, Library, Loaded},
};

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
}

impl Tool for Find {
    const NAME: &str = "context_find";
    const TITLE: &str = "Find approved skills and rules";
    const EFFECT: Effect = Effect::Reads;
    type Output = Found;

    fn call(self, context: &Context) -> Result<Found> {
        let limit = self.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS);
        let found = with_library(context, |library| library.find(&self.query, limit))?;
        log_receipt(context, found.results.iter().map(|result| result.file())).map(|()| found)
    }
}

impl Tool for Load {
    const NAME: &str = "context_load";
    const TITLE: &str = "Load an approved skill or rule";
    const EFFECT: Effect = Effect::Reads;
    type Output = Loaded;

    fn call(self, context: &Context) -> Result<Loaded> {
        let section = given(self.section);
        let loaded = with_library(context, |library| library.load(&self.id, section.as_deref()))?;
        log_receipt(context, [loaded.file()]).map(|()| loaded)
    }
}

/// Reads and hashes the files afresh, with the ledger free for others.
fn with_library<T>(context: &Context, read: impl FnOnce(&Library) -> Result<T>) -> Result<T> {
    let reviews = context.with_ledger(|ledger, _| context.approvals.current(ledger))?;
    read(&Library::open(&context.root, &reviews)?)
}

fn log_receipt(context: &Context, files: impl IntoIterator<Item = FileRef>) -> Result<()> {
    context.with_ledger(|ledger, _| context.log_receipt(ledger, [], files))
}
