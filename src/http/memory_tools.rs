//! The operations for applications, which the API has besides the MCP tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    Attachment, NewClaim, Result,
    beliefs::memories::{Change, Condition, Lookup, Pick, Written},
    mcp::{
        Context,
        tools::{Effect, Entry, Tool, bad_arguments, entry, given, parsed},
    },
    service::{FoundMemories, Memory, MemoryHistory, MemoryPage},
    time,
};

const DEFAULT_MATCHES: usize = 10;
const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1_000;

type Object = Map<String, Value>;

pub(super) fn all() -> Vec<Entry> {
    vec![
        entry::<Add>(None),
        entry::<Search>(None),
        entry::<Get>(None),
        entry::<List>(None),
        entry::<Update>(None),
        entry::<Delete>(None),
        entry::<History>(None),
    ]
}

/// Stores a memory, with metadata. Adding the same again changes nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Add {
    /// At most 16,384 bytes.
    text: String,
    /// LEVEL:ID, such as `user:ana`. The default is the token's scope, or else `global`.
    scope: Option<String>,
    /// Any JSON object of at most 16,384 bytes. A reviewer is shown it with the text.
    #[serde(default)]
    metadata: Object,
    /// Your own id for the memory. If the scope has one with this id, it is updated.
    id: Option<String>,
    /// When it stops being served: a duration such as 30d, or a date such as 2027-01-31.
    expires: Option<String>,
}

/// Finds the memories that best match a question, in one scope and what is global.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
    /// The default is the token's scope, or else only what is global. It never means every scope.
    scope: Option<String>,
    /// On metadata, such as `{"topic": "food"}` or `{"year": {"gte": 2020}}`.
    #[serde(default)]
    filters: Object,
    /// Only what a person has vouched for.
    #[serde(default)]
    reviewed_only: bool,
    /// The default is 10.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

/// Gives one memory, if the gate serves it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Get {
    /// The whole id.
    #[serde(alias = "belief_id")]
    id: String,
    /// The scope that it must be in, unless it is global. An id of your own needs it.
    scope: Option<String>,
}

/// Lists the memories of one scope and what is global, a page at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// As for `search`.
    scope: Option<String>,
    /// As for `search`.
    #[serde(default)]
    filters: Object,
    /// As for `search`.
    #[serde(default)]
    reviewed_only: bool,
    /// The default is 100.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    /// The `next` of the page before.
    after: Option<String>,
}

/// Changes a memory's text or metadata. If a person has vouched for it, the change goes to a reviewer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Update {
    id: String,
    /// As for `get`.
    scope: Option<String>,
    text: Option<String>,
    /// Takes the place of all of its metadata.
    metadata: Option<Object>,
}

/// Hides a memory. If a person has vouched for it, the request goes to a reviewer. Only an owner can erase its text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Delete {
    id: String,
    /// As for `get`.
    scope: Option<String>,
}

/// Lists a memory's versions and what was done to each. One that the gate withholds comes without its text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct History {
    #[serde(alias = "belief_id")]
    id: String,
    /// As for `get`.
    scope: Option<String>,
    /// The default is 100.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    /// The `next` of the page before.
    after: Option<String>,
}

impl Tool for Add {
    const NAME: &str = "add";
    const TITLE: &str = "Add a memory";
    const EFFECT: Effect = Effect::AddsOnce;
    type Output = Written;

    fn call(self, context: &Context) -> Result<Written> {
        let usual = NewClaim::new(self.text);
        let scope = context.agent.scope_for(parsed("scope", self.scope)?)?;
        context.agent.add_memory(&NewClaim {
            scope: scope.unwrap_or(usual.scope.clone()),
            expires: given(self.expires).as_deref().map(time::parse_expiry).transpose()?,
            attachment: Attachment { key: self.id, metadata: self.metadata },
            ..usual
        })
    }
}

impl Tool for Search {
    const NAME: &str = "search";
    const TITLE: &str = "Search memories";
    const EFFECT: Effect = Effect::Reads;
    type Output = FoundMemories;

    fn call(self, context: &Context) -> Result<FoundMemories> {
        let lookup = lookup(Pick::NewestFirst, &self.filters, self.reviewed_only)?;
        let limit = limit(self.limit, DEFAULT_MATCHES)?;
        context.agent.search_memories(&self.query, parsed("scope", self.scope)?, &lookup, limit)
    }
}

impl Tool for Get {
    const NAME: &str = "get";
    const TITLE: &str = "Get a memory";
    const EFFECT: Effect = Effect::Reads;
    type Output = Memory;

    fn call(self, context: &Context) -> Result<Memory> {
        context.agent.memory(&self.id, parsed("scope", self.scope)?)
    }
}

impl Tool for List {
    const NAME: &str = "list";
    const TITLE: &str = "List memories";
    const EFFECT: Effect = Effect::Reads;
    type Output = MemoryPage;

    fn call(self, context: &Context) -> Result<MemoryPage> {
        let lookup = lookup(Pick::After(place(self.after)?), &self.filters, self.reviewed_only)?;
        context.agent.list_memories(
            parsed("scope", self.scope)?,
            lookup,
            limit(self.limit, DEFAULT_PAGE)?,
        )
    }
}

impl Tool for Update {
    const NAME: &str = "update";
    const TITLE: &str = "Update a memory";
    const EFFECT: Effect = Effect::Hides;
    type Output = Written;

    fn call(self, context: &Context) -> Result<Written> {
        let change = Change { text: self.text, metadata: self.metadata };
        context.agent.update_memory(&self.id, parsed("scope", self.scope)?, &change)
    }
}

impl Tool for Delete {
    const NAME: &str = "delete";
    const TITLE: &str = "Delete a memory";
    const EFFECT: Effect = Effect::Hides;
    type Output = Written;

    fn call(self, context: &Context) -> Result<Written> {
        context.agent.delete_memory(&self.id, parsed("scope", self.scope)?)
    }
}

impl Tool for History {
    const NAME: &str = "history";
    const TITLE: &str = "List a memory's versions";
    const EFFECT: Effect = Effect::Reads;
    type Output = MemoryHistory;

    fn call(self, context: &Context) -> Result<MemoryHistory> {
        let memory = (self.id.as_str(), parsed("scope", self.scope)?);
        context.agent.memory_history(memory, place(self.after)?, limit(self.limit, DEFAULT_PAGE)?)
    }
}

fn lookup(pick: Pick, filters: &Object, reviewed_only: bool) -> Result<Lookup> {
    Ok(Lookup { pick, reviewed_only, condition: Condition::parse(filters)? })
}

fn limit(asked: Option<usize>, usual: usize) -> Result<usize> {
    let limit = Some(asked.unwrap_or(usual)).filter(|limit| (1..=MAX_PAGE).contains(limit));
    limit.ok_or_else(|| bad_arguments(format!("`limit` must be from 1 to {MAX_PAGE}")))
}

fn place(after: Option<String>) -> Result<Option<crate::EventId>> {
    let place = given(after).map(|it| it.parse()).transpose();
    place.map_err(|_| bad_arguments("`after` must be the `next` of the page before"))
}
