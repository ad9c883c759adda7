//! Turns a text into a vector, such that texts which mean the same lie close together.
//!
//! It runs a BERT model of the sentence-transformers kind from its three published files.
//! It is a crate of its own so that it is optimised even in a debug build.

mod bert;
mod tensors;

use std::{fs, io, ops::Range, path::Path};

use bert::{Bert, Config};
use kitoken::{Kitoken, Processing, convert::convert_tokenizers};
use ndarray::Axis;

/// The files of a model: its shape, its tokenizer and its weights.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// A vector says what a text's opening is about. These models were trained on no more than this.
const MAX_TOKENS: usize = 128;

/// Holds more than [`MAX_TOKENS`] of any ordinary text.
const MAX_BYTES: usize = 2_048;

/// The tokens that open and close a text, in the two vocabularies in use.
const DELIMITERS: [[&str; 2]; 2] = [["[CLS]", "[SEP]"], ["<s>", "</s>"]];

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// The files do not make a model that this crate can run.
    #[error("{0}")]
    Unsupported(String),
}

/// The vectors of one text. Only their directions count.
#[non_exhaustive]
pub struct Embedding {
    /// The text's own.
    pub whole: Vec<f32>,
    /// What each word, as spaces part them, adds to it.
    pub words: Vec<(String, Vec<f32>)>,
}

/// A loaded model.
pub struct Embedder {
    tokenizer: Kitoken,
    delimiters: [u32; 2],
    bert: Bert,
}

impl Embedder {
    /// Loads the [`FILES`] in `folder`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let [config, tokenizer, weights] = FILES.map(|name| folder.join(name));
        let config: Config = serde_json::from_slice(&fs::read(config)?).map_err(unsupported)?;
        // The two take about as long as each other, and a hook waits for both.
        let (tokenizer, bert) = std::thread::scope(|scope| {
            let bert = scope.spawn(|| Bert::load(&config, &weights));
            (load_tokenizer(&tokenizer), bert.join())
        });
        let (tokenizer, delimiters) = tokenizer?;
        let bert = bert.map_err(|_| unsupported("its weights cannot be loaded"))??;
        Ok(Self { tokenizer, delimiters, bert })
    }

    /// What `text` means.
    pub fn embed(&self, text: &str) -> Result<Embedding, Error> {
        let end = (0..=MAX_BYTES.min(text.len())).rfind(|end| text.is_char_boundary(*end));
        let (mut tokens, mut spans) = (vec![self.delimiters[0]], Vec::new());
        // No token spans a space, so this gives the tokens of the whole text.
        for word in text[..end.unwrap_or(0)].split_whitespace() {
            let (start, own) = (tokens.len(), self.tokenizer.encode(word, false));
            tokens.extend(own.map_err(unsupported)?.into_iter().take(MAX_TOKENS - 1 - start));
            spans.extend((start < tokens.len()).then_some((word, start..tokens.len())));
        }
        tokens.push(self.delimiters[1]);
        let states = self.bert.encode(&tokens)?;
        let sum =
            |span: Range<usize>| states.slice_axis(Axis(0), span.into()).sum_axis(Axis(0)).to_vec();
        let whole = sum(0..tokens.len());
        if !whole.iter().map(|value| value * value).sum::<f32>().is_normal() {
            return Err(unsupported("its weights give no usable vector"));
        }
        let words = spans.into_iter().map(|(word, span)| (word.to_owned(), sum(span))).collect();
        Ok(Embedding { whole, words })
    }
}

/// Also gives the tokens that open and close a text.
fn load_tokenizer(path: &Path) -> Result<(Kitoken, [u32; 2]), Error> {
    let mut definition = convert_tokenizers(fs::read(path)?).map_err(unsupported)?;
    // Padding is for batches, and would follow every word.
    definition.config.processing.retain(|step| !matches!(step, Processing::Pad { .. }));
    let id =
        |token: &str| Some(definition.specials.iter().find(|it| it.bytes == token.as_bytes())?.id);
    let delimiters = DELIMITERS.iter().find_map(|[start, end]| Some([id(start)?, id(end)?]));
    let delimiters = delimiters.ok_or_else(|| unsupported("the tokenizer is not BERT's"))?;
    Ok((Kitoken::from_definition(definition).map_err(unsupported)?, delimiters))
}

fn unsupported(cause: impl ToString) -> Error {
    Error::Unsupported(cause.to_string())
}
