//! The versions of one memory.

use ledger_format::{EventId, Level, Scope};

use crate::{
    ledger::{Topic, View},
    rules::{Belief, Claim, gate::Gate},
};

pub(super) type Version = (Belief, Claim);

/// One memory, as one reader knows it. Another agent's unreviewed note is no version of it, whatever its key.
pub(crate) struct Versions<'a> {
    view: &'a View<'a>,
    gate: &'a Gate<'a>,
    id: &'a str,
    pub scope: Scope,
}

/// The versions that count now.
#[derive(Default)]
pub(super) struct Present {
    /// The one that was promoted, and passes the gate.
    pub promoted: Option<Version>,
    /// The reader's own, which waits for review.
    pub note: Option<Version>,
}

impl<'a> Versions<'a> {
    /// The memory `id` of `scope`, or else the global one. With no scope, it is that of the belief with
    /// this whole id, which nobody can guess.
    pub fn of(view: &'a View<'a>, gate: &'a Gate<'a>, id: &'a str, scope: Option<&Scope>) -> Self {
        let first = id.parse().ok().and_then(|id| version(view, id)).map(|(_, claim)| claim.scope);
        let global = Scope { level: Level::Global, id: String::new() };
        let own = Self::within(view, gate, id, scope.or(first.as_ref()).unwrap_or(&global));
        let is_known = own.newest_first().next().is_some();
        if is_known { own } else { Self { scope: global, ..own } }
    }

    /// The memory `id` of just this scope.
    pub(super) fn within(
        view: &'a View<'a>,
        gate: &'a Gate<'a>,
        id: &'a str,
        scope: &Scope,
    ) -> Self {
        Self { view, gate, id, scope: scope.clone() }
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Version> {
        let view = self.view;
        let keyed =
            view.mentions(Topic::ClaimKey(self.id)).into_iter().rev().filter_map(|position| {
                version(view, view.claim(view.record(position)?.envelope().id)?.belief?)
            });
        let first = self.id.parse().ok().and_then(|id| version(view, id));
        keyed.chain(first).filter(|(belief, claim)| {
            claim.scope == self.scope
                && view.is_here(claim)
                && (belief.promoted_at.is_some() || claim.author == self.gate.reader)
        })
    }

    /// A note names the promoted version that it is to replace, so the newest version leads to both.
    pub(super) fn present(&self) -> Present {
        let newest = self
            .newest_first()
            .find(|(belief, _)| !belief.is_quarantined() || belief.promoted_at.is_some());
        let Some(newest) = newest else { return Present::default() };
        let replaced = newest.1.replaces.and_then(|id| version(self.view, id));
        let promoted = [Some(newest.clone()), replaced].into_iter().flatten();
        Present {
            promoted: promoted.map(|it| self.last_successor(it)).find(|(belief, claim)| {
                claim.scope == self.scope && is_promoted_and_served(self.gate, belief, claim)
            }),
            note: Some(newest).filter(|(belief, claim)| {
                belief.is_pending()
                    && belief.promoted_at.is_none()
                    && claim.author == self.gate.reader
            }),
        }
    }

    /// A reviewer may have put their own words in its place.
    fn last_successor(&self, first: Version) -> Version {
        const MAX_STEPS: usize = 100;
        let next = |(belief, _): &Version| version(self.view, belief.successor?);
        std::iter::successors(Some(first.clone()), next).take(MAX_STEPS).last().unwrap_or(first)
    }
}

pub(super) fn is_promoted_and_served(gate: &Gate, belief: &Belief, claim: &Claim) -> bool {
    belief.promoted_at.is_some() && gate.admit(belief, claim).is_ok_and(|it| !it.is_own_note())
}

pub(super) fn version(view: &View, id: EventId) -> Option<Version> {
    let belief = view.belief(id)?;
    view.claim(belief.claim).map(|claim| (belief, claim))
}
