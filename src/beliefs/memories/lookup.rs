//! Which beliefs an application's read offers to the gate.

use ledger_format::{EventId, Scope};

use super::{Condition, Versions, versions::id_of};
use crate::{
    Error, Result,
    beliefs::{Attachment, RecallIndexes, answer::is_reviewed, bounds_of},
    ledger::View,
    rules::{Belief, Claim, gate::Gate},
};

#[derive(Debug, Clone, Default)]
pub(crate) struct Lookup {
    /// Counts only where there are no words to match.
    pub pick: Pick,
    pub reviewed_only: bool,
    pub condition: Option<Condition>,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Pick {
    #[default]
    NewestFirst,
    /// Oldest first, from the start or from the belief that follows this one.
    After(Option<EventId>),
    /// The memory with this id.
    One(String),
}

impl Lookup {
    pub fn is_filtered(&self) -> bool {
        self.reviewed_only || self.condition.is_some()
    }

    pub(in crate::beliefs) fn candidates<'a>(
        &self,
        view: &'a View,
        gate: &Gate,
        indexes: &mut RecallIndexes,
        scope: Option<&Scope>,
    ) -> Result<impl Iterator<Item = Belief> + use<'a>> {
        let mut all = || indexes.positions(view, gate.policy.max_sensitivity, bounds_of(scope));
        let positions = match &self.pick {
            Pick::NewestFirst => all().into_iter().rev().collect(),
            Pick::After(None) => all(),
            Pick::After(Some(last)) => {
                let last = view.position_of(*last).ok_or_else(|| {
                    let hint = "give the `next` of the page before, or start again without it";
                    Error::input("usage", "`after` is no place in this list", hint)
                })?;
                all().into_iter().filter(|position| *position > last).collect()
            }
            Pick::One(id) => {
                let present = Versions::of(view, gate, id, scope).present();
                Vec::from_iter(present.current().map(|(belief, _)| belief.position))
            }
        };
        Ok(positions.into_iter().filter_map(|position| view.belief_at(position)))
    }

    pub(in crate::beliefs) fn wants(
        &self,
        view: &View,
        gate: &Gate,
        belief: &Belief,
        claim: &Claim,
    ) -> bool {
        let attachment = Attachment::of_claim(view, claim);
        let is_current = || {
            let present =
                Versions::within(view, gate, &id_of(belief, &attachment), &claim.scope).present();
            present.current().is_none_or(|(current, _)| current.id == belief.id)
        };
        (!self.reviewed_only || is_reviewed(belief))
            && self.condition.as_ref().is_none_or(|it| it.holds(&attachment.metadata))
            // What the gate will withhold need not be compared with every other version.
            && (gate.admit(belief, claim).is_err() || is_current())
    }
}
