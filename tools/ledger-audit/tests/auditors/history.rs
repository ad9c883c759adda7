//! A random history: up to three nodes write, race and merge, and one ends with it all.

use ledger_format::{Kind, Kind::*, Retrieval, Role, Source};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    drafts::{self, AGENT, OWNER, PROBE, REVIEWER, TEXT},
    node::{Draft, FIRST_DEVICE, Node},
    writer::{CAST, Dice, Writer},
};

/// A short history gets deep only if it keeps to a subject: how it opens, and its weighted kinds.
struct Theme {
    cast: &'static [usize],
    opening: &'static [Kind],
    kinds: &'static [(Kind, u32)],
}

const THEMES: [Theme; 7] = [
    Theme { cast: &[1, 5, 6], opening: &[Policy], kinds: &[(Policy, 4), (Enrol, 6), (Revoke, 1)] },
    Theme {
        cast: &[1, 2, 3, 4],
        opening: &[Claim],
        kinds: &[
            (Claim, 1),
            (Evidence, 2),
            (Adopt, 1),
            (Transition, 14),
            (Quarantine, 2),
            (Clear, 2),
            (Revoke, 1),
        ],
    },
    Theme {
        cast: &[2, 3, 4],
        opening: &[Policy, Claim, Evidence],
        kinds: &[(Claim, 1), (Evidence, 9), (Adopt, 6), (Transition, 6), (Policy, 1), (Revoke, 2)],
    },
    Theme {
        cast: &[1, 5, 6],
        opening: &[Policy],
        kinds: &[
            (Approve, 10),
            (Quarantine, 2),
            (Clear, 6),
            (Retire, 1),
            (Withdraw, 2),
            (Revoke, 2),
            (Policy, 1),
        ],
    },
    Theme {
        cast: &[1, 2, 3, 5],
        opening: &[Policy, Claim, Quarantine],
        kinds: &[(Quarantine, 4), (Clear, 7), (Transition, 6), (Revoke, 2), (Claim, 1)],
    },
    Theme {
        cast: &[1],
        opening: &[Enrol],
        kinds: &[
            (Enrol, 12),
            (Revoke, 4),
            (Policy, 4),
            (Claim, 1),
            (Quarantine, 1),
            (Withdraw, 1),
            (Approve, 1),
        ],
    },
    Theme {
        cast: &[1, 2, 3, 4],
        opening: &[Claim],
        kinds: &[
            (Acknowledge, 4),
            (Erase, 2),
            (Revoke, 3),
            (Report, 2),
            (Dismiss, 2),
            (Task, 1),
            (Receipt, 1),
            (Labels, 1),
            (Refusal, 1),
            (Retire, 1),
            (Claim, 1),
        ],
    },
];
/// Their subject is who may lower and raise a belief, and what it then takes to serve it.
const BELIEF_THEMES: [Theme; 4] = [
    Theme {
        cast: &[1, 2, 3, 4],
        opening: &[Claim, Policy, Transition],
        kinds: &[
            (Claim, 3),
            (Evidence, 3),
            (Transition, 10),
            (Quarantine, 6),
            (Clear, 2),
            (Revoke, 1),
            (Erase, 1),
        ],
    },
    Theme {
        cast: &[1, 2, 3, 4],
        opening: &[Policy, Evidence],
        kinds: &[(Evidence, 4), (Transition, 18), (Quarantine, 1), (Policy, 1), (Revoke, 1)],
    },
    Theme {
        cast: &[1, 2, 3],
        opening: &[Policy, Claim, Claim],
        kinds: &[
            (Claim, 2),
            (Evidence, 2),
            (Adopt, 6),
            (Transition, 6),
            (Quarantine, 4),
            (Clear, 1),
        ],
    },
    Theme {
        cast: &[1, 2, 3, 11, 12],
        opening: &[Policy, Policy],
        kinds: &[
            (Claim, 2),
            (Evidence, 3),
            (Transition, 8),
            (Policy, 3),
            (Approve, 3),
            (Enrol, 2),
            (Revoke, 2),
        ],
    },
];
const TRIES: usize = 8;

/// What stays the same throughout one history.
#[derive(Clone, Copy)]
struct Plot<'a> {
    theme: &'a Theme,
    /// The odds that a step on a node in format 1 is a vote to upgrade.
    upgrade_odds: f64,
}

pub fn generate(dice: &mut Dice) -> Node {
    if dice.random_bool(0.4) {
        return generate_about_beliefs(dice);
    }
    let theme = THEMES.choose(dice).unwrap();
    generate_about(dice, theme, 0)
}

pub fn generate_about_beliefs(dice: &mut Dice) -> Node {
    let theme = BELIEF_THEMES.choose(dice).unwrap();
    generate_about(dice, theme, 3)
}

fn generate_about(dice: &mut Dice, theme: &Theme, notes: usize) -> Node {
    let (format, upgrade_odds) =
        *[(1, 0.0), (1, 0.06), (1, 0.25), (2, 0.0), (2, 0.0)].choose(dice).unwrap();
    let plot = Plot { theme, upgrade_odds };
    // How often a writer tries again after a refusal. At 1, every event is legal where it is signed.
    let care = *[1.0, 0.85, 0.6, 0.3].choose(dice).unwrap();
    let mut founded = Node::default();
    founded.write(OWNER, drafts::genesis(format));
    for &signer in theme.cast.iter().filter(|&&signer| format > 1 || signer < FIRST_DEVICE) {
        let (principal, roles) = CAST[signer];
        let by = if signer > 1 && theme.cast[0] == 1 { dice.random_range(0..2) } else { 0 };
        founded.write((by, Role::Owner), drafts::enrol(signer, principal, roles));
    }
    write_notes(dice, &mut founded, notes);
    theme.opening.iter().for_each(|&kind| write(dice, &mut founded, &[kind], 1.0));
    (0..dice.random_range(0..6)).for_each(|_| step(dice, &mut founded, plot, care));

    let mut nodes = vec![founded; *[1, 2, 2, 3, 3].choose(dice).unwrap()];
    for _ in 0..dice.random_range(6..24) {
        let (here, there) = (dice.random_range(0..nodes.len()), dice.random_range(0..nodes.len()));
        if here != there && dice.random_bool(0.3) {
            let other = nodes[there].clone();
            merge(dice, &mut nodes[here], &other, care);
            if dice.random_bool(0.3) {
                nodes[there] = nodes[here].clone();
            }
        } else {
            step(dice, &mut nodes[here], plot, care);
        }
    }
    let mut last = nodes.pop().unwrap();
    nodes.iter().for_each(|other| merge(dice, &mut last, other, care));
    // A state that differs shows only when later events are judged by it, and refusals show the most.
    let care = if care < 1.0 { 0.1 } else { care };
    (0..6).for_each(|_| step(dice, &mut last, plot, care));
    last
}

/// An agent's beliefs, most of which cite the one before. Some are checked, and some promoted.
fn write_notes(dice: &mut Dice, node: &mut Node, count: usize) {
    let mut earlier = None;
    for _ in 0..count {
        let claim = node.write(AGENT, drafts::claim());
        let cited = earlier.filter(|_| dice.random_bool(0.8));
        let source = cited.map_or(Source::Url(TEXT), Source::Belief);
        let named =
            node.write(AGENT, ledger_format::Evidence { source, ..drafts::evidence(claim) });
        let belief = node
            .write(AGENT, ledger_format::Adopt { evidence: vec![named], ..drafts::adopt(claim) });
        if dice.random_bool(0.5) {
            node.write(PROBE, drafts::evidence(claim));
        }
        let normal = drafts::retrieval(belief, Retrieval::Restricted, Retrieval::Normal, &[named]);
        for promotion in [drafts::support(belief, named), normal] {
            if dice.random_bool(0.35) {
                node.write((dice.random_range(0..2), REVIEWER.1), promotion);
            }
        }
        earlier = Some(belief);
    }
}

fn step(dice: &mut Dice, node: &mut Node, plot: Plot, care: f64) {
    let Plot { theme, upgrade_odds } = plot;
    if node.judge.format() < 2 && dice.random_bool(upgrade_odds) {
        return write(dice, node, &[Upgrade], care);
    }
    let size = if dice.random_bool(0.1) { dice.random_range(2..4) } else { 1 };
    let kinds = Vec::from_iter((0..size).map(|_| match *Kind::ALL.choose(dice).unwrap() {
        kind if dice.random_bool(0.1) && kind != Merge && (kind != Genesis || size == 1) => kind,
        _ => theme.kinds.choose_weighted(dice, |(_, weight)| *weight).unwrap().0,
    }));
    write(dice, node, &kinds, care);
}

fn write(dice: &mut Dice, node: &mut Node, kinds: &[Kind], care: f64) {
    if let Some(group) = compose(dice, node, care, |writer| writer.group(kinds)) {
        let can_cover = node.judge.format() > 1 && !kinds.contains(&Genesis);
        if can_cover && dice.random_bool(0.08) {
            node.append_covered(&group)
        } else {
            node.append(&group)
        }
    }
}

fn merge(dice: &mut Dice, node: &mut Node, other: &Node, care: f64) {
    let mut view = node.view_of(other);
    if view.leaves.is_empty() {
        return;
    }
    // A carrier may also name leaves that the log already has, before or after the new ones.
    if dice.random_bool(0.2) {
        view.leaves.extend(&node.leaves[view.base as usize..]);
    }
    if dice.random_bool(0.2) {
        let base = dice.random_range(1..=view.base);
        view.leaves.splice(..0, other.leaves[base as usize..view.base as usize].iter().copied());
        view.base = base;
    }
    let sign = |writer: &mut Writer| vec![writer.alone(view.clone())];
    if let Some(mut group) = compose(dice, node, care.max(0.85), sign) {
        node.carry(group.remove(0), other);
    }
}

fn compose(
    dice: &mut Dice,
    node: &Node,
    care: f64,
    mut attempt: impl FnMut(&mut Writer) -> Vec<Draft>,
) -> Option<Vec<Draft>> {
    let is_careful = dice.random_bool(care);
    let mut writer = Writer::new(dice, node);
    (0..TRIES).map(|_| attempt(&mut writer)).find(|group| !is_careful || node.would_accept(group))
}
