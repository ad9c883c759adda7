//! Ranked search over the assets that may be served. The others are never indexed.

use std::collections::HashSet;

use ledger_format::{FileRef, Hash};
use rayon::prelude::*;
use serde::Serialize;

use super::{Library, catalogue::Asset, entry::Entry, identity::AssetKind};
use crate::{Error, Result, text::search::Index};

const MAX_QUERY_BYTES: usize = 4_096;

/// Name; what it says of itself; headings; body.
const WEIGHTS: [f32; 4] = [3.0, 2.0, 1.0, 1.0];

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct Found {
    /// Best first.
    pub results: Vec<Match>,
    /// How many assets were not searched, because they may not be served.
    pub withheld: usize,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct Match {
    /// What to pass to the loader.
    pub id: String,
    pub kind: AssetKind,
    pub path: String,
    #[schemars(with = "String")]
    pub digest: Hash,
    /// Comparable within one answer only.
    pub score: f32,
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
        // Among equals the index prefers the higher key, and we the earlier asset.
        let mut served: Vec<_> = catalogue.served().collect();
        served.reverse();
        let fields: Vec<_> = served.par_iter().map(|asset| searched_fields(asset)).collect();
        let hits = Index::in_memory(WEIGHTS, (0..).zip(fields))?.search(query)?;
        let hits = hits.filter_map(|hit| Some((*served.get(hit.key as usize)?, hit.score)));
        // The same text may be deployed as a skill here and a command there.
        let mut seen = HashSet::new();
        let distinct = hits.filter(|(asset, _)| seen.insert(&*asset.main.text));
        let results = distinct.take(limit).map(|(asset, score)| Match::new(asset, score)).collect();
        Ok(Found { results, withheld: catalogue.withheld().count() })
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
    pub fn file(&self) -> FileRef {
        FileRef { path: self.path.clone(), digest: self.digest }
    }
}

fn searched_fields(asset: &Asset) -> [String; 4] {
    let document = asset.main.document();
    let Entry { purpose, when_to_use, search_phrases, .. } = document.entry();
    let about: Vec<_> = purpose.into_iter().chain(when_to_use).chain(search_phrases).collect();
    let headings: Vec<_> = document.outline.sections.iter().map(|it| it.title.as_str()).collect();
    [
        asset.main.identity.name.clone(),
        about.join(" "),
        headings.join(" "),
        document.text.to_owned(),
    ]
}
