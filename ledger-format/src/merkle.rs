//! The RFC 6962 tree: a running root, and inclusion and consistency proofs.

use std::ops::Range;

use bincode::{Decode, Encode};
use sha2::{Digest, Sha256};

use crate::{Hash, Head};

/// The hash of a leaf whose data is `parts`, joined.
pub fn leaf_hash(parts: &[&[u8]]) -> Hash {
    Hash(parts.iter().fold(Sha256::new_with_prefix([0]), Digest::chain_update).finalize().into())
}

fn node_hash(left: &Hash, right: &Hash) -> Hash {
    // One buffer, because every event's signed root takes about ten of these.
    let mut node = [1; 65];
    node[1..33].copy_from_slice(&left.0);
    node[33..].copy_from_slice(&right.0);
    Hash(Sha256::digest(node).into())
}

/// The roots of a tree's complete subtrees, largest first: all that appending needs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Encode, Decode)]
pub struct Frontier {
    size: u64,
    peaks: Vec<Hash>,
}

impl Frontier {
    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The size and root.
    pub fn head(&self) -> Head {
        let root = self.peaks.iter().rev().copied().reduce(|right, left| node_hash(&left, &right));
        Head { size: self.size, root: root.unwrap_or_else(|| Hash::of(&[])) }
    }

    /// Appends a leaf hash.
    pub fn push(&mut self, leaf: Hash) {
        let kept = self.peaks.len().saturating_sub(self.size.trailing_ones() as usize);
        let peak =
            self.peaks.drain(kept..).rev().fold(leaf, |right, left| node_hash(&left, &right));
        self.peaks.push(peak);
        self.size += 1;
    }
}

impl Extend<Hash> for Frontier {
    fn extend<I: IntoIterator<Item = Hash>>(&mut self, leaves: I) {
        leaves.into_iter().for_each(|leaf| self.push(leaf));
    }
}

/// Proves that the leaf at `index` is in the tree of `leaves`.
pub fn prove_inclusion(leaves: &[Hash], index: u64) -> Option<Vec<Hash>> {
    let size = leaves.len() as u64;
    (index < size).then(|| roots(leaves, descend(size, index, |node| node.end - node.start == 1).1))
}

/// Proves that the tree of `leaves` extends the tree of its first `old_size`.
pub fn prove_consistency(leaves: &[Hash], old_size: u64) -> Option<Vec<Hash>> {
    let size = leaves.len() as u64;
    (1..=size).contains(&old_size).then(|| {
        let (last, siblings) = descend(size, old_size - 1, |node| node.end == old_size);
        // A subtree that starts at 0 is the old tree, whose root the checker has.
        roots(leaves, Some(last).filter(|last| last.start > 0).into_iter().chain(siblings))
    })
}

/// Whether `proof` shows `leaf` at `index` in the tree with `head`.
pub fn check_inclusion(head: Head, index: u64, leaf: Hash, proof: &[Hash]) -> bool {
    if index >= head.size {
        return false;
    }
    let (_, siblings) = descend(head.size, index, |node| node.end - node.start == 1);
    let join = |hash, (sibling, root): (&Subtree, &Hash)| match sibling.start < index {
        true => node_hash(root, &hash),
        false => node_hash(&hash, root),
    };
    siblings.len() == proof.len() && siblings.iter().zip(proof).fold(leaf, join) == head.root
}

/// Whether `proof` shows that `new` extends `old`.
pub fn check_consistency(old: Head, new: Head, proof: &[Hash]) -> bool {
    if !(1..=new.size).contains(&old.size) {
        return false;
    }
    let (last, siblings) = descend(new.size, old.size - 1, |node| node.end == old.size);
    let start = if last.start == 0 { Some((&old.root, proof)) } else { proof.split_first() };
    let Some((start, proof)) = start else { return false };
    let join = |(in_old, in_new), (sibling, root): (&Subtree, &Hash)| match sibling.start < old.size
    {
        true => (node_hash(root, &in_old), node_hash(root, &in_new)),
        false => (in_old, node_hash(&in_new, root)),
    };
    siblings.len() == proof.len()
        && siblings.iter().zip(proof).fold((*start, *start), join) == (old.root, new.root)
}

/// The positions of the leaves under one node.
type Subtree = Range<u64>;

/// Walks from the root towards the leaf at `index`, which is below `size`, until `stop` holds.
/// Gives the node reached, and the siblings on the way back up.
fn descend(size: u64, index: u64, stop: impl Fn(&Subtree) -> bool) -> (Subtree, Vec<Subtree>) {
    let (mut node, mut siblings) = (0..size, Vec::new());
    while !stop(&node) {
        let middle = node.start + (1 << (node.end - node.start - 1).ilog2());
        let (left, right) = (node.start..middle, middle..node.end);
        let (next, sibling) = if index < middle { (left, right) } else { (right, left) };
        siblings.push(sibling);
        node = next;
    }
    siblings.reverse();
    (node, siblings)
}

fn roots(leaves: &[Hash], subtrees: impl IntoIterator<Item = Subtree>) -> Vec<Hash> {
    let root = |subtree: Subtree| {
        let mut tree = Frontier::default();
        tree.extend(leaves[subtree.start as usize..subtree.end as usize].iter().copied());
        tree.head().root
    };
    subtrees.into_iter().map(root).collect()
}
