//! Ranked search over the assets that may be served. The others are never indexed.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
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
    vectors::{AssetVectors, key_of},
};
use crate::{
    Error, Ranked, Result,
    beliefs::QueryMeaning,
    model::Model,
    text::search::{self, Index, Scoring},
};

const MAX_QUERY_BYTES: usize = 4_096;
/// What an asset says of itself is looked for this far into its body.
const OPENING_BYTES: usize = 3_000;

/// More would be felt in a query's time, and are left to `credence model index`.
const MAX_EMBEDDED_BY_A_QUERY: usize = 8;

/// Name; what it says of itself; headings; the vocabulary of its body.
const SCORING: Scoring =
    Scoring { weights: &[0.4, 0.4, 0.2, 0.4], repetition: 1.2, length_penalty: 0.75 };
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
    /// Whether meaning had a part in the order.
    #[serde(flatten)]
    pub ranked: Ranked,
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
        let (ranked, how) = rank(&self.root, &catalogue.served().collect::<Vec<_>>(), query);
        let mut ranked = ranked.into_iter();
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
        Ok(Found { results, withheld, ranked: how })
    }

    /// Makes the vectors that the assets which may be served lack, and says how many that was.
    pub fn embed_assets(&self, model: &Model) -> Result<usize> {
        let (catalogue, no_words) = (self.catalogue(), vec![false; 1 << u16::BITS]);
        let summaries: Vec<_> =
            catalogue.served().map(|asset| summary(&searched_fields(asset, &no_words))).collect();
        let mut stored = AssetVectors::read(&self.root, &model.installed.id());
        let lacking = stored.lacking(summaries.iter().map(String::as_str));
        stored.add(model, &lacking).map(|()| lacking.len())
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

/// The assets that match `query`: best first, and among equals in their given order.
fn rank<'c, 'a>(
    root: &Path,
    assets: &[&'c Asset<'a>],
    query: &str,
) -> (Vec<(&'c Asset<'a>, f32)>, Ranked) {
    let mut wanted = vec![false; 1 << u16::BITS];
    prose::words(query).flat_map(initials).for_each(|initial| wanted[initial] = true);
    let (meaning, fields): (_, Vec<_>) = rayon::join(
        || QueryMeaning::of(query),
        || assets.par_iter().map(|asset| searched_fields(asset, &wanted)).collect(),
    );
    let summaries: Vec<_> = fields.iter().map(summary).collect();
    let stored = meaning.get().map(|meaning| topped_up(root, &meaning.model_id, &summaries));
    let mut index = Index::default();
    index.extend((0..).zip(fields).zip(&summaries).map(|((key, texts), summary)| {
        search::Document { key, vector: key_of(summary), partition: search::SHARED, texts }
    }));
    let vector_of = |number: usize| stored.as_ref()?.vectors.get(&index.keys()[number].1);
    let embedded = (0..assets.len()).filter_map(vector_of).count();
    let by_meaning = meaning.get().filter(|_| embedded > 0).map(|meaning| (meaning, vector_of));
    let mut ranked: Vec<_> = assets.iter().map(|asset| (*asset, 0.0_f32)).collect();
    for hit in index.search(&SCORING, query, search::Bounds::default(), by_meaning) {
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
    (ranked, meaning.ranked(embedded, assets.len() - embedded))
}

/// The stored vectors, with those that a few new or edited assets lack.
fn topped_up(root: &Path, model_id: &str, summaries: &[String]) -> AssetVectors {
    let mut stored = AssetVectors::read(root, model_id);
    let mut lacking = stored.lacking(summaries.iter().map(String::as_str));
    lacking.truncate(MAX_EMBEDDED_BY_A_QUERY);
    if let Ok(Some(model)) = Model::load()
        && let Err(error) = stored.add(&model, &lacking)
    {
        tracing::debug!("some assets have no vector, because {error}");
    }
    stored
}

/// What an asset's vector is made of: its name, and what it says of itself.
fn summary([name, about, ..]: &[String; 4]) -> String {
    format!("{name}: {about}")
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
