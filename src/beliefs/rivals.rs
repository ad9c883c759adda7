//! Which beliefs on one subject and relation disagree.

use ledger_format::{Level, Sensitivity};

use super::wording;
use crate::{
    ledger::{Topic, View},
    rules::{Belief, Claim},
};

/// Those of `peers`, which share a subject and relation, that give another object than some other
/// one does where both apply.
pub(crate) fn disagreeing(
    view: &View,
    peers: Vec<(Belief, Claim)>,
    ceiling: Sensitivity,
) -> Vec<(Belief, Claim)> {
    if peers.len() < 2 {
        return Vec::new();
    }
    let stance = |(_, claim): &(Belief, Claim)| {
        let [_, _, object] = wording(view, claim, ceiling)?.1?;
        Some((Topic::Statement(&object).key(), claim.scope.clone()))
    };
    let stances: Vec<_> = peers.iter().map(stance).collect();
    let is_opposed = stances.iter().map(|stance| {
        stance.as_ref().is_some_and(|(object, scope)| {
            stances.iter().flatten().any(|(other, elsewhere)| {
                let is_global = [scope, elsewhere].iter().any(|it| it.level == Level::Global);
                other != object && (is_global || scope == elsewhere)
            })
        })
    });
    peers.into_iter().zip(is_opposed).filter_map(|(peer, it)| it.then_some(peer)).collect()
}
