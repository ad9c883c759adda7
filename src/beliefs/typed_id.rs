//! Telling a belief's id from a path or a name, where a command takes either.

use crate::ledger::View;

impl View<'_> {
    /// Whether `typed` is the id of a belief or its claim, or the start or end of any.
    pub(crate) fn could_be_belief(&self, typed: &str) -> bool {
        let belief = |id| self.belief(id).map(|it| it.id).or_else(|| self.claim(id)?.belief);
        self.events_like(typed).into_iter().flatten().any(|(id, _)| belief(id).is_some())
    }
}
