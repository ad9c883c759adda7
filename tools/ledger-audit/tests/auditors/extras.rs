//! Random extras that are plausible for a body.

use ledger_format::{signature::*, *};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    node::{Node, SIGNERS, public, signature_of},
    writer::Dice,
};

pub fn for_body(dice: &mut Dice, node: &Node, body: &Body) -> Extras {
    // Votes add up only if their extras are equal too.
    let twin = node.events.iter().rfind(|event| event.record.body() == Some(body));
    if let Some(twin) = twin.filter(|_| body.kind() != Kind::Claim && dice.random_bool(0.6)) {
        return twin.record.extras().clone();
    }
    let mut extras = Extras::default();
    match body {
        Body::Claim(_) => extras.repo = one_of(dice, &["shop"], 0.05),
        Body::Approve(approve) => {
            extras.repo = one_of(dice, &["blog", "shop"], 0.4);
            let has_ways = dice.random_bool(0.3);
            let ways =
                approve.entries.iter().map(|_| Vec::from_iter(one_of(dice, &["always"], 0.5)));
            extras.ways = has_ways.then(|| ways.collect());
        }
        Body::Retire(_) | Body::Withdraw(_) => extras.repo = one_of(dice, &["blog", "shop"], 0.5),
        Body::Enrol(enrol) => {
            let odds = if enrol.roles == [Role::Agent] { 0.7 } else { 0.01 };
            extras.person = one_of(dice, &["founder", "second", "second", "third", "agent"], odds);
            let principal =
                if dice.random_bool(0.8) { enrol.principal.as_str() } else { "another" };
            let statement = possession_statement(&enrol.key, node.ledger(), principal);
            let holder = (0..SIGNERS).find(|&signer| public(signer) == enrol.key);
            extras.proof = holder.filter(|_| dice.random_bool(0.2)).map(|holder| {
                signature_of(holder, &message(POSSESSION_NAMESPACE, &statement), true)
            });
        }
        Body::Policy(_) => {
            let has_device = node.events.iter().any(
                |it| matches!(it.record.body(), Some(Body::Enrol(it)) if it.key.can_show_touch()),
            );
            extras.require_touch =
                dice.random_bool(if has_device { 0.6 } else { 0.02 }).then_some(true);
            extras.belief_quorum = *[None, None, Some(1), Some(2), Some(2)].choose(dice).unwrap();
            let listed =
                Role::GRANTABLE.iter().copied().filter(|_| dice.random_bool(0.3)).collect();
            extras.may_lower = dice.random_bool(0.4).then_some(listed);
        }
        _ => {}
    }
    if dice.random_bool(0.01) {
        extras.unknown.push(("of_a_later_release".to_owned(), vec![1]));
    }
    extras
}

fn one_of(dice: &mut Dice, names: &[&str], odds: f64) -> Option<String> {
    dice.random_bool(odds).then(|| (*names.choose(dice).unwrap()).to_owned())
}
