//! A page of all the beliefs, served or not.

use std::cmp::Reverse;

use ledger_format::Sensitivity;
use serde::{Deserialize, Serialize};

use super::{Judge, Lens, Standing};
use crate::{
    beliefs::{Coverage, RecallIndexes, bounds_of},
    rules::Belief,
};

const PAGE_BELIEFS: usize = 100;

#[derive(Deserialize)]
pub(crate) struct Browsing {
    /// Words, or a part of an id. With none, the newest come first.
    search: String,
    only: Only,
    /// How many matches to pass over.
    skip: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Only {
    All,
    Served,
    Withheld,
    Quarantined,
}

#[derive(Serialize)]
pub(crate) struct BeliefPage {
    beliefs: Vec<Standing>,
    has_more: bool,
}

impl Browsing {
    /// It searches all text, so `lens` must be an investigator's.
    pub fn page(&self, lens: &Lens, indexes: &mut RecallIndexes) -> BeliefPage {
        debug_assert!(!lens.is_gated());
        let (view, judge) = (lens.view, Judge::now(lens));
        let positions: Vec<u64> = if self.search.trim().is_empty() {
            let rows = view
                .rows::<Belief>()
                .filter(|it| self.only != Only::Quarantined || it.is_quarantined());
            let mut positions: Vec<_> = rows.map(|belief| belief.position).collect();
            positions.sort_unstable_by_key(|position| Reverse(*position));
            positions
        } else {
            let named = view.find_belief(&self.search).ok().map(|(belief, _)| belief.position);
            let all = (Coverage::All, Sensitivity::Secret);
            let hits = indexes.search(view, all, &self.search, bounds_of(None), None).hits;
            named
                .into_iter()
                .chain(hits.map(|hit| hit.key).filter(|it| Some(*it) != named))
                .collect()
        };
        let wanted = |position| {
            let belief = view.belief_at(position)?;
            judge.standing(&belief).filter(|standing| match self.only {
                Only::All => true,
                Only::Served => standing.served,
                Only::Withheld => !standing.served,
                Only::Quarantined => belief.is_quarantined(),
            })
        };
        let mut found = positions.into_iter().filter_map(wanted).skip(self.skip);
        let beliefs = found.by_ref().take(PAGE_BELIEFS).collect();
        BeliefPage { beliefs, has_more: found.next().is_some() }
    }
}
