//! The RFC 6962 tree: a running root, and inclusion and consistency proofs.

use bincode::{Decode, Encode};
use sha2::{Digest, Sha256};
use tlog_tiles::tlog;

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
    tlog::prove_record(leaves.len() as u64, index, &Subtrees(leaves)).ok().map(from_tlog)
}

/// Proves that the tree of `leaves` extends the tree of its first `old_size`.
pub fn prove_consistency(leaves: &[Hash], old_size: u64) -> Option<Vec<Hash>> {
    tlog::prove_tree(leaves.len() as u64, old_size, &Subtrees(leaves)).ok().map(from_tlog)
}

/// Whether `proof` shows `leaf` at `index` in the tree with `head`.
pub fn check_inclusion(head: Head, index: u64, leaf: Hash, proof: &[Hash]) -> bool {
    head.size <= MAX_PROVEN_SIZE
        && tlog::check_record(
            &to_tlog(proof),
            head.size,
            tlog::Hash(head.root.0),
            index,
            tlog::Hash(leaf.0),
        )
        .is_ok()
}

/// Whether `proof` shows that `new` extends `old`.
pub fn check_consistency(old: Head, new: Head, proof: &[Hash]) -> bool {
    new.size <= MAX_PROVEN_SIZE
        && tlog::check_tree(
            &to_tlog(proof),
            new.size,
            tlog::Hash(new.root.0),
            old.size,
            tlog::Hash(old.root.0),
        )
        .is_ok()
}

/// Past this the proof arithmetic would overflow.
const MAX_PROVEN_SIZE: u64 = 1 << 62;

struct Subtrees<'a>(&'a [Hash]);

impl tlog::HashReader for Subtrees<'_> {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<tlog::Hash>, tlog::Error> {
        let root = |&index: &u64| {
            let (level, number) = tlog::split_stored_hash_index(index);
            let mut subtree = Frontier::default();
            subtree
                .extend(self.0.iter().skip((number << level) as usize).take(1 << level).copied());
            tlog::Hash(subtree.head().root.0)
        };
        Ok(indexes.iter().map(root).collect())
    }
}

fn to_tlog(hashes: &[Hash]) -> Vec<tlog::Hash> {
    hashes.iter().map(|hash| tlog::Hash(hash.0)).collect()
}

fn from_tlog(hashes: Vec<tlog::Hash>) -> Vec<Hash> {
    hashes.into_iter().map(|hash| Hash(hash.0)).collect()
}
