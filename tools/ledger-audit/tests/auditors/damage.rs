//! What happens to an export on its way to an auditor, and what the auditor is told to expect.

use ed25519_dalek::Signer;
use ledger_format::{merkle::Frontier, *};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    both::Pins,
    drafts::{self, OWNER},
    node::{Node, public, secret},
    writer::Dice,
};

/// The node's lines, at times with text left out.
pub fn export(dice: &mut Dice, node: &Node) -> Vec<Vec<u8>> {
    let odds = *[0.0, 0.0, 0.05, 0.5].choose(dice).unwrap();
    let lines = node.events.iter().map(|event| {
        let mut record = event.record.clone();
        let is_withheld = dice.random_bool(odds);
        record.detach(|_| is_withheld);
        record.to_line()
    });
    lines.collect()
}

pub fn damage(dice: &mut Dice, node: &Node, lines: &mut Vec<Vec<u8>>) {
    let (at, other) = (dice.random_range(0..lines.len()), dice.random_range(0..lines.len()));
    let byte = dice.random_range(0..lines[at].len());
    match dice.random_range(0..14) {
        0 => drop(lines.remove(at)),
        1 => drop(lines.remove(0)),
        2 => lines.swap(at, other),
        3 => lines.insert(at, lines[other].clone()),
        4..=6 => lines.truncate(at),
        7 => lines[at].truncate(byte),
        8 | 9 => lines[at][byte] ^= 1 << dice.random_range(0..8),
        10 => lines[at] = String::from_utf8_lossy(&lines[at]).replace("Text of", "Tale of").into(),
        _ => lines.extend(forge(dice, node).iter().map(|record| record.to_line())),
    }
}

/// Well-signed events that do not fit the history.
fn forge(dice: &mut Dice, node: &Node) -> Vec<Record> {
    let claim = node.draft(OWNER, drafts::claim());
    let merge = |base| node.draft(OWNER, Merge { base, leaves: vec![Hash::default()] });
    let taken = node.events.choose(dice).unwrap().record.envelope().id;
    match dice.random_range(0..7) {
        0 => vec![node.sign(&claim, |it| it.ledger = Hash::default())],
        1 => vec![node.sign(&claim, |it| it.id = taken)],
        2 => vec![node.sign(&claim, |it| it.prior.size -= 1)],
        3 => vec![node.sign(&merge(1), |it| it.following = 1)],
        4 => vec![node.sign(&merge(node.size() + 1), |_| {})],
        5 => vec![node.sign(&merge(1), |_| {}), node.sign(&claim, |_| {})],
        // The erasure is cut off from the rest of its group, so it must not excuse missing text.
        _ => {
            let events = node.events.iter().map(|it| it.record.envelope().id).collect();
            let erase = node.draft(OWNER, Erase { events, reason: drafts::TEXT });
            vec![node.sign(&erase, |it| it.following = 1)]
        }
    }
}

pub fn pins(dice: &mut Dice, node: &Node) -> Pins {
    let right = Some(node.ledger());
    Pins {
        ledger_id: *[None, None, right, right, right, Some(Hash::default())].choose(dice).unwrap(),
        checkpoint: dice.random_bool(0.7).then(|| checkpoint(dice, node)),
        up_to: Sensitivity::ALL.choose(dice).copied().filter(|_| dice.random_bool(0.6)),
    }
}

fn checkpoint(dice: &mut Dice, node: &Node) -> String {
    let mut frontier = Frontier::default();
    frontier.extend(node.leaves[..dice.random_range(0..=node.leaves.len())].iter().copied());
    let mut checkpoint = Checkpoint { ledger: node.ledger(), head: frontier.head() };
    let mut signed = checkpoint.text();
    match dice.random_range(0..16) {
        0 => checkpoint.ledger = Hash::default(),
        1 => checkpoint.head.root = Hash::default(),
        2 => checkpoint.head.size = node.size() + 1,
        3 => return signed,
        _ => {}
    }
    if dice.random_bool(0.9) {
        signed = checkpoint.text();
    } else {
        signed.clear();
    }
    note(checkpoint, dice.random_range(0..6), &signed)
}

pub fn note(checkpoint: Checkpoint, signer: usize, signed: &str) -> String {
    checkpoint.note(&public(signer), &secret(signer).sign(signed.as_bytes()).to_bytes())
}
