//! Roots and proofs.

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::merkle::{self as tree, leaf_hash};
use serde_json::Value;

use super::*;

fn head_of(leaves: &[Hash]) -> Head {
    let mut frontier = Frontier::default();
    frontier.extend(leaves.iter().copied());
    frontier.head()
}

#[test]
fn the_root_of_three_leaves_is_the_published_one() {
    let leaves = [&[][..], &[0x00], &[0x10]].map(|data| leaf_hash(&[data]));
    assert_eq!(
        head_of(&leaves).root.to_string(),
        "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"
    );
}

#[test]
fn proofs_hold_for_their_own_place_alone() {
    let all: Vec<_> = (0..20_u8).map(|number| leaf_hash(&[&[number]])).collect();
    for (size, index) in (1..=all.len()).flat_map(|size| (0..size).map(move |index| (size, index)))
    {
        let (leaves, at) = (&all[..size], index as u64);
        let inclusion = tree::prove_inclusion(leaves, at).unwrap();
        assert!(tree::check_inclusion(head_of(leaves), at, all[index], &inclusion));
        assert!(!tree::check_inclusion(head_of(leaves), at + 1, all[index], &inclusion));
        let (old, consistency) =
            (head_of(&all[..=index]), tree::prove_consistency(leaves, at + 1).unwrap());
        assert!(tree::check_consistency(old, head_of(leaves), &consistency));
        assert!(!tree::check_consistency(
            Head { root: Hash::default(), ..old },
            head_of(leaves),
            &consistency
        ));
    }
    let endless = Head { size: u64::MAX, root: all[0] };
    assert!(
        !tree::check_inclusion(endless, 0, all[0], &all)
            && !tree::check_consistency(head_of(&all), endless, &all)
    );
}

/// The vectors also use strings of other lengths where a hash's value should not matter. A `Hash`
/// cannot hold one, so each stands as a hash that equals only itself.
fn hash(value: &Value) -> Hash {
    let bytes = BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap();
    bytes.as_slice().try_into().map_or_else(|_| Hash::of(&[b"odd", &bytes]), Hash)
}

fn vectors_in(folder: &Path) -> Vec<(PathBuf, Value)> {
    let read = |path: PathBuf| match path.is_dir() {
        true => vectors_in(&path),
        false => {
            vec![(path.clone(), serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())]
        }
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn all_rfc_6962_vectors_pass() {
    let vectors = vectors_in(&repository("../shared/cases/rfc6962/testdata"));
    assert_eq!(vectors.len(), 196);
    for (path, vector) in vectors {
        let proof: Vec<_> = vector["proof"].as_array().into_iter().flatten().map(hash).collect();
        let head = |size: &str, root: &str| Head {
            size: vector[size].as_u64().unwrap(),
            root: hash(&vector[root]),
        };
        let holds = match vector["leafIdx"].as_u64() {
            Some(index) => {
                // An inclusion vector's leaf hash, unlike a root, is required to be 32 bytes.
                let is_hash = BASE64_STANDARD
                    .decode(vector["leafHash"].as_str().unwrap_or_default())
                    .unwrap()
                    .len()
                    == 32;
                is_hash
                    && tree::check_inclusion(
                        head("treeSize", "root"),
                        index,
                        hash(&vector["leafHash"]),
                        &proof,
                    )
            }
            None => tree::check_consistency(head("size1", "root1"), head("size2", "root2"), &proof),
        };
        assert_eq!(vector["wantErr"], !holds, "{}", path.display());
    }
}
