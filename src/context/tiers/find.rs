//! Ranked search over the assets that may be served. The others are never indexed.

use std::{
    collections::{BTreeSet, HashSet},
    sync::mpsc,
    thread,
};

use ledger_format::{FileRef, Hash};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Library,
    catalogue::Asset,
    entry::{Document, Entry},
    identity::AssetKind,
    outline, prose,
};
use crate::{Error, Result, text::search::Index};

const MAX_QUERY_BYTES: usize = 4_096;
/// What an asset says of itself is looked for this far into its body.
const OPENING_BYTES: usize = 3_000;

/// Name; what it says of itself; headings; the vocabulary of its body.
const WEIGHTS: [f32; 4] = [2.0, 2.0, 1.0, 2.0];
/// A skill is the way in to its reference documents, so it takes this share of the best one's score.
const OWNER_SHARE: f32 = 0.9;
/// A reference gives detail, where the other kinds say what to do.
const REFERENCE_SHARE: f32 = 0.75;

/// The approved assets that fit a task.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// Best first.
    pub results: Vec<Match>,
    /// How many assets were left out, because they may not be served.
    pub withheld: usize,
}

/// An asset that fits a task.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Match {
    /// What to pass to the loader.
    pub id: String,
    /// What it is.
    pub kind: AssetKind,
    /// From the project's root.
    pub path: String,
    /// Of the file, as a reviewer signed it.
    #[schemars(with = "String")]
    pub digest: Hash,
    /// Comparable within one answer only.
    pub score: f32,
    /// What it says of itself.
    #[serde(flatten)]
    pub entry: Entry,
    /// Its copies for other providers.
    pub copies: Vec<String>,
}

impl Library<'_> {
    pub fn find(&self, query: &str, limit: usize) -> Result<Found> {
        if query.trim().is_empty() || query.len() > MAX_QUERY_BYTES {
            let message = format!("a query has 1 to {MAX_QUERY_BYTES} bytes of text");
            return Err(Error::input(
                "bad-query",
                message,
                "say what you are about to do, in a sentence",
            ));
        }
        let catalogue = self.catalogue();
        let mut withheld = catalogue.withheld().count();
        let (mut results, mut seen) = (Vec::new(), HashSet::new());
        let mut ranked = rank(&catalogue.served().collect::<Vec<_>>(), query)?.into_iter();
        let reviews = self.reviews;
        while results.len() < limit && ranked.len() > 0 {
            let next: Vec<_> = ranked.by_ref().take(limit - results.len()).collect();
            let screened = next.into_par_iter().map(|(asset, score)| {
                asset.require_screened(reviews).ok().map(|()| (asset, Match::new(asset, score)))
            });
            for shown in screened.collect::<Vec<_>>() {
                match shown {
                    // The same text may be deployed as a skill here and a command there.
                    Some((asset, found)) => {
                        results.extend(seen.insert(&*asset.main.text).then_some(found));
                    }
                    None => withheld += 1,
                }
            }
        }
        Ok(Found { results, withheld })
    }
}

impl Match {
    fn new(asset: &Asset, score: f32) -> Self {
        let FileRef { path, digest } = asset.main.version();
        let copies = asset.others.iter().filter(|copy| copy.require_served().is_ok());
        Self {
            id: asset.id.clone(),
            kind: asset.kind(),
            path,
            digest,
            score,
            entry: asset.main.document().entry().summarised(),
            copies: copies.map(|copy| copy.file.path.clone()).collect(),
        }
    }

    /// The version whose words are shown.
    pub(crate) fn file(&self) -> FileRef {
        FileRef { path: self.path.clone(), digest: self.digest }
    }
}

/// The assets that share a word with `query`: best first, and among equals in their given order.
fn rank<'c, 'a>(assets: &[&'c Asset<'a>], query: &str) -> Result<Vec<(&'c Asset<'a>, f32)>> {
    let mut wanted = vec![false; 1 << u16::BITS];
    prose::words(query).flat_map(initials).for_each(|initial| wanted[initial] = true);
    // One thread indexes, while the others are still reading.
    let (sender, documents) = mpsc::channel();
    let index = thread::scope(|scope| {
        scope.spawn(|| {
            assets.par_iter().enumerate().for_each_with(sender, |sender, (key, asset)| {
                _ = sender.send((key as u64, searched_fields(asset, &wanted)));
            })
        });
        Index::in_memory(WEIGHTS, documents)
    })?;
    let mut ranked: Vec<_> = assets.iter().map(|asset| (*asset, 0.0_f32)).collect();
    for hit in index.search(query)? {
        let asset = assets[hit.key as usize];
        let share = if asset.kind() == AssetKind::Reference { REFERENCE_SHARE } else { 1.0 };
        let own = &mut ranked[hit.key as usize].1;
        *own = own.max(hit.score * share);
        for (_, score) in ranked.iter_mut().filter(|(owner, _)| owner.owns(asset)) {
            *score = score.max(hit.score * OWNER_SHARE);
        }
    }
    ranked.retain(|(_, score)| *score > 0.0);
    ranked.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    Ok(ranked)
}

/// Stemming every body would take most of the command's time. Stems keep their first two letters,
/// so only words that start like one of the query's are indexed. They are still many more than
/// those that match, and so a fair sample of the body's length.
fn searched_fields(asset: &Asset, wanted: &[bool]) -> [String; 4] {
    let (path, text) = (&asset.main.file.path, &*asset.main.text);
    let body = outline::body_start(text);
    // An asset that is written as data parses only whole.
    let is_markdown = [".md", ".mdc"].iter().any(|extension| path.ends_with(extension));
    let mut line_ends = text[body..].match_indices('\n').map(|(offset, _)| offset);
    let cut = line_ends.find(|&offset| offset >= OPENING_BYTES).filter(|_| is_markdown);
    let (opening, rest) = text.split_at(cut.map_or(text.len(), |offset| body + offset));
    let document = Document::new(path, opening);
    let Entry { purpose, when_to_use, search_phrases, .. } = document.entry();
    let about =
        purpose.into_iter().chain(when_to_use).chain(search_phrases).chain(document.scope());
    let headings = document.outline.sections.iter().map(|it| it.title.as_str());
    let headings = headings.chain(rest.lines().filter(|line| line.starts_with("##")));
    let may_match = |word: &&str| !word.is_ascii() || initials(word).any(|it| wanted[it]);
    let vocabulary: BTreeSet<_> = prose::words(text).filter(may_match).collect();
    [
        asset.main.identity.name.clone(),
        Vec::from_iter(about).join(" "),
        Vec::from_iter(headings.flat_map(prose::words).filter(may_match)).join(" "),
        Vec::from_iter(vocabulary).join(" "),
    ]
}

/// The first two bytes, in lower case, of `word` and of each part that the index splits from it.
fn initials(word: &str) -> impl Iterator<Item = usize> {
    let is_joined = |left: &u8, right: &u8| {
        left.is_ascii() == right.is_ascii()
            && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    let parts = word.as_bytes().chunk_by(is_joined);
    let pairs = parts.map(|part| [0, 1].map(|at| part.get(at).map_or(0, u8::to_ascii_lowercase)));
    pairs.map(|pair| u16::from_be_bytes(pair).into())
}
