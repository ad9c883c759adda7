//! The versions of one memory.

use ledger_format::{EventId, Level, Scope};

use crate::{
    beliefs::Attachment,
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

/// The versions that count now, newest first. A reviewer can bring an old one back, so there may be several.
#[derive(Default)]
pub(super) struct Present {
    /// Those that were promoted, and pass the gate.
    pub promoted: Vec<Version>,
    /// The reader's own, which wait for review.
    pub notes: Vec<Version>,
}

impl Present {
    /// Until a reviewer accepts a correction, the version that they vouched for is the memory.
    pub fn current(&self) -> Option<&Version> {
        self.promoted.first().or(self.notes.first())
    }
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

    pub(super) fn present(&self) -> Present {
        let standing = self.newest_first().filter(|it| stands(self.view, self.gate, it));
        let (promoted, notes) = standing.partition(|(belief, _)| belief.promoted_at.is_some());
        Present { promoted, notes }
    }
}

/// Whether it is promoted and served to the reader, or is the reader's own note and still in play.
pub(super) fn stands(view: &View, gate: &Gate, (belief, claim): &Version) -> bool {
    let counts = match belief.promoted_at {
        Some(_) => gate.admit(belief, claim).is_ok(),
        None => {
            belief.is_pending()
                && claim.author == gate.reader
                && claim.expires.is_none_or(|it| it > gate.now)
        }
    };
    counts && view.is_here(claim) && !view.is_erased(belief.claim)
}

pub(super) fn id_of(belief: &Belief, Attachment { key, .. }: &Attachment) -> String {
    key.clone().unwrap_or_else(|| belief.id.to_string())
}

fn version(view: &View, id: EventId) -> Option<Version> {
    let belief = view.belief(id)?;
    view.claim(belief.claim).map(|claim| (belief, claim))
}
