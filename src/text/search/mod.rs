//! Ranked search: BM25 over weighted fields, in memory or in a folder.
//!
//! An index holds terms and the caller's keys, never text, and decides nothing: whoever shows a hit
//! first takes it through a gate. One on disk is derived, and may be deleted at any time.

mod disk;
mod hits;
#[cfg(test)]
mod tests;
mod words;

use std::path::PathBuf;

pub(crate) use hits::Hits;
use tantivy::{
    IndexBuilder, ReloadPolicy, Searcher, TantivyDocument, TantivyError,
    directory::RamDirectory,
    schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::TokenizerManager,
};

use crate::{Error, Result};

const KEY_NAME: &str = "key";
const KEY_FIELD: Field = Field::from_field_id(0);

/// What a writer may buffer before it starts another segment.
const WRITER_MEMORY_BYTES: usize = 64 << 20;

/// A snapshot of documents, each a key and one text for each field.
pub(crate) struct Index {
    searcher: Searcher,
    weights: Vec<f32>,
    stamp: Option<String>,
    folder: Option<PathBuf>,
}

impl Index {
    /// Indexes `documents` in memory. A match in field `n` counts `weights[n]` times.
    pub fn in_memory<const FIELDS: usize>(
        weights: [f32; FIELDS],
        documents: impl IntoIterator<Item = (u64, [impl AsRef<str>; FIELDS])>,
    ) -> Result<Self> {
        let build = || {
            // The budget only sizes a table here, and most of these indexes are small.
            let mut writer =
                builder(FIELDS).single_segment_index_writer(RamDirectory::create(), 1 << 20)?;
            for (key, texts) in documents {
                writer.add_document(document(key, &texts))?;
            }
            Self::snapshot(&writer.finalize()?, &weights, None)
        };
        build().map_err(failed)
    }

    /// Every document that shares a term with `query`, best first; among equals, the higher key.
    /// The query is plain text: no character in it is an operator. The order depends on the
    /// documents alone, not on how or where they were indexed.
    pub fn search(&self, query: &str) -> Result<Hits> {
        Hits::find(&self.searcher, &self.weights, &words::query_terms(query)).map_err(failed)
    }

    fn snapshot(
        index: &tantivy::Index,
        weights: &[f32],
        folder: Option<PathBuf>,
    ) -> tantivy::Result<Self> {
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let stamp = index.load_metas()?.payload;
        Ok(Self { searcher: reader.searcher(), weights: weights.to_vec(), stamp, folder })
    }
}

fn builder(fields: usize) -> IndexBuilder {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(words::ANALYZER_NAME)
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    schema.add_u64_field(KEY_NAME, FAST);
    for number in 0..fields {
        let options = TextOptions::default().set_indexing_options(indexing.clone());
        schema.add_text_field(&format!("text{number}"), options);
    }
    let tokenizers = TokenizerManager::default();
    tokenizers.register(words::ANALYZER_NAME, words::document_analyzer());
    IndexBuilder::new().schema(schema.build()).tokenizers(tokenizers)
}

fn text_fields() -> impl Iterator<Item = Field> {
    (1..).map(Field::from_field_id)
}

fn document(key: u64, texts: &[impl AsRef<str>]) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    document.add_u64(KEY_FIELD, key);
    text_fields().zip(texts).for_each(|(field, text)| document.add_text(field, text));
    document
}

fn failed(cause: TantivyError) -> Error {
    Error::unavailable(
        "search-index",
        format!("the search index failed: {cause}"),
        "check the free disk space and try again; the index is rebuilt when it is damaged",
    )
}
