//! Beliefs sorted into classes by their state, so that they are counted and listed without a scan.
//!
//! Only a replay that keeps its index has them. No rule and no gate reads them.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use ledger_format::{EventId, Freshness, Retrieval, Security, Truth};

use crate::{
    State,
    rules::{Belief, Erased, Mandate},
    state::encode,
    stored_in,
};

/// What all the beliefs of one class have in common.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Class {
    /// None if all repositories share them.
    pub repo: Option<String>,
    pub truth: Truth,
    pub retrieval: Retrieval,
    pub security: Security,
    pub freshness: Freshness,
    pub is_pending: bool,
    pub is_quarantined: bool,
    pub is_promoted: bool,
    pub is_confirmed: bool,
    /// Their claims' text is erased.
    pub is_erased: bool,
    /// A program has lowered them since a reviewer vouched for them.
    pub is_overruled: bool,
    /// One of their open quarantines is not a person's.
    pub has_programs_quarantine: bool,
}

/// A class that is not empty, and how many beliefs it has.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Counted {
    pub class: Class,
    pub beliefs: u64,
}

/// Its key is the class, then the position with every bit flipped, so that a scan meets the newest first.
#[derive(Encode, Decode)]
struct Member(EventId);

stored_in! { Counted => Classes, Member => Members }

impl Class {
    pub fn of(state: &State, belief: &Belief) -> Self {
        let repo = state.claim(belief.claim).and_then(|claim| claim.repo);
        Self::new(belief, repo, state.is_erased(belief.claim))
    }

    fn new(belief: &Belief, repo: Option<String>, is_erased: bool) -> Self {
        Self {
            repo,
            truth: belief.truth,
            retrieval: belief.retrieval,
            security: belief.security,
            freshness: belief.freshness,
            is_pending: belief.is_pending(),
            is_quarantined: belief.is_quarantined(),
            is_promoted: belief.promoted_at.is_some(),
            is_confirmed: belief.confirmed,
            is_erased,
            is_overruled: belief.overruled_at.is_some(),
            has_programs_quarantine: (belief.quarantines.iter())
                .any(|open| open.mandate != Mandate::Person),
        }
    }

    fn key_at(&self, position: u64) -> Vec<u8> {
        encode(&(self, (!position).to_be_bytes()))
    }
}

/// The beliefs in any of `classes`, newest first.
pub fn members<'a, 'c, C: IntoIterator<Item = &'c Class>>(
    state: &'a State,
    classes: C,
) -> impl Iterator<Item = EventId> + use<'a, C> {
    let of_class = |class| {
        let rows = state.scan::<Member>(&encode(class));
        rows.map(|(key, Member(id))| (key.last_chunk::<8>().copied(), id)).peekable()
    };
    let mut lists: Vec<_> = classes.into_iter().map(of_class).collect();
    std::iter::from_fn(move || {
        let heads = lists.iter_mut().filter_map(|list| Some((list.peek()?.0, list)));
        heads.min_by_key(|(flipped, _)| *flipped)?.1.next().map(|(_, id)| id)
    })
}

/// Moves the beliefs that the open group has changed. Call it before [`State::keep`].
pub(crate) fn update(state: &mut State) {
    let mut before: BTreeMap<_, Option<Belief>> = state.rows_before_group();
    let erased_before = state.rows_before_group::<Erased>();
    let of_claim = |claim: &[u8; 16]| state.belief(state.claim(EventId(*claim))?.belief?);
    for belief in erased_before.keys().filter_map(of_claim) {
        before.entry(belief.id.0).or_insert(Some(belief));
    }
    for (id, before) in before {
        let Some(belief) = state.belief(EventId(id)) else { continue };
        let class = Class::of(state, &belief);
        let was_erased =
            erased_before.get(&belief.claim.0).map_or(class.is_erased, Option::is_some);
        if let Some(before) = before {
            let left = Class::new(&before, class.repo.clone(), was_erased);
            state.remove::<Member>(&left.key_at(belief.position));
            recount(state, left, -1);
        }
        state.put(&class.key_at(belief.position), &Member(belief.id));
        recount(state, class, 1);
    }
}

fn recount(state: &mut State, class: Class, change: i64) {
    let key = encode(&class);
    match state.get(&key).map_or(0, |it: Counted| it.beliefs).saturating_add_signed(change) {
        0 => state.remove::<Counted>(&key),
        beliefs => state.put(&key, &Counted { class, beliefs }),
    }
}
