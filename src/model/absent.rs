//! Stands in for `ledger-embed` in a build without the feature `search`, which sees no model.

use std::path::Path;

pub(super) const FILES: [&str; 0] = [];

pub(super) enum Embedder {}

pub(super) struct Embedding {
    pub whole: Vec<f32>,
    pub words: Vec<(String, Vec<f32>)>,
}

impl Embedder {
    pub fn load(_: &Path) -> Result<Self, &'static str> {
        Err("this build lacks the feature `search`")
    }

    pub fn embed(&self, _: &str) -> Result<Embedding, &'static str> {
        match *self {}
    }
}
