//! The `report` and `retract` tools.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Axes, Context, Effect, Tool};
use crate::Result;

/// Asks the reviewers to look at a belief that seems wrong, outdated or poisoned. The belief stays
/// as it is until a person decides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    /// The belief's id, or a unique start or end of it.
    #[serde(alias = "id")]
    belief_id: String,
    /// What you saw that speaks against it.
    reason: String,
}

/// Hides a belief that you wrote and that nobody has promoted yet. For any other, use `report`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Retract {
    /// The belief's id, or a unique start or end of it.
    #[serde(alias = "id")]
    belief_id: String,
    /// Why you take it back.
    reason: String,
}

impl Tool for Report {
    const NAME: &str = "report";
    const TITLE: &str = "Report a belief to the reviewers";
    const EFFECT: Effect = Effect::Adds;
    type Output = Axes;

    fn call(self, context: &Context) -> Result<Axes> {
        context.agent.report(&self.belief_id, &self.reason).map(Axes::from)
    }
}

impl Tool for Retract {
    const NAME: &str = "retract";
    const TITLE: &str = "Take back your own belief";
    const EFFECT: Effect = Effect::Hides;
    type Output = Axes;

    fn call(self, context: &Context) -> Result<Axes> {
        context.agent.retract(&self.belief_id, &self.reason).map(Axes::from)
    }
}
