//! The first beliefs of a recall with no words, found without reading the others.

use ledger_format::ContextPolicy;

use super::selection::Selection;
use crate::{
    ledger::View,
    rules::classes::{self, Class},
};

/// Programs write notes without limit, and the gate may refuse them all: another's, or too old.
const MOST_UNPROMOTED_JUDGED: usize = 1_000;

/// Offers beliefs in recall's order until the selection is full. Says how many that the policy
/// might serve were never reached.
pub(super) fn consider(selection: &mut Selection, view: &View, policy: &ContextPolicy) -> usize {
    let servable = Vec::from_iter(view.classes_here().filter(|it| may_serve(policy, &it.class)));
    let ranked = [(true, true), (true, false), (false, true), (false, false)].map(|rank| {
        let all = servable.iter().map(|it| &it.class);
        let newest =
            classes::members(view, all.filter(move |it| (it.is_promoted, it.is_confirmed) == rank));
        newest.take(if rank == (false, false) { MOST_UNPROMOTED_JUDGED } else { usize::MAX })
    });
    let mut unexamined: u64 = servable.iter().map(|it| it.beliefs).sum();
    for belief in ranked.into_iter().flatten().filter_map(|id| view.belief(id)) {
        if selection.is_full() {
            break;
        }
        selection.consider(&belief);
        unexamined = unexamined.saturating_sub(1);
    }
    unexamined as usize
}

/// False only where the gate would refuse every belief of the class.
fn may_serve(policy: &ContextPolicy, class: &Class) -> bool {
    let passes = policy.truth.contains(&class.truth) && policy.retrieval.contains(&class.retrieval);
    (passes || policy.own_unverified && class.is_pending)
        && policy.security.contains(&class.security)
        && !class.is_erased
}
