//! A piece of a result's evidence in the ledger's terms, with the digests that `sweep` watches.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use ledger_format::{self as format, EventId, Hash, Quality, Relation, Sensitivity, Source};
use sha2::{Digest, Sha256};

use super::{
    Project,
    documents::{Evidence, Locator, RerunHint, compact_json},
    quote::{head, parse_hash, shorten},
};
use crate::{Error, Result, ledger::Group};

/// For a label or a part of a locator.
const TEXT_LIMIT_CHARS: usize = 2000;

pub(super) struct Attested {
    evidence: Evidence,
    /// Its path from the root, if it is a file of the project.
    file: Option<String>,
    /// Of the source and of the span. There are none if it could not be checked.
    digests: Option<(Hash, Hash)>,
}

impl Attested {
    /// `span_digest` is that of the span that held. `known` spares reading a source twice.
    pub fn new(
        project: &Project,
        evidence: &Evidence,
        span_digest: Option<Hash>,
        quote_max_chars: usize,
        known: &mut HashMap<PathBuf, Hash>,
    ) -> Result<Self> {
        let place = match &evidence.locator {
            Locator::ToolCall { tool, args_hash, .. } => project.tool_output(tool, args_hash)?,
            _ => project.place(evidence.path().unwrap_or_default()),
        };
        if span_digest.is_some() && !known.contains_key(&place.file) {
            let digest =
                file_digest(&place.file).map_err(|cause| Error::unreadable(&place.file, cause))?;
            known.insert(place.file.clone(), digest);
        }
        // Saved output is in no other checkout, so as a file it would be swept as stale there.
        let is_file = evidence.path().is_some() && place.inside && place.file.is_file();
        let quote = evidence.quote.as_deref().map(|quote| head(quote, quote_max_chars).to_owned());
        Ok(Self {
            evidence: Evidence { quote, ..evidence.clone() },
            file: is_file.then(|| project.name(&place.file)),
            digests: known.get(&place.file).copied().zip(span_digest),
        })
    }

    /// All of its text that a reader of the belief could be shown.
    pub fn free_text(&self) -> String {
        let Evidence { source, locator, quote, .. } = &self.evidence;
        format!("{source}\n{}\n{}", compact_json(locator), quote.as_deref().unwrap_or_default())
    }

    pub fn draft(&self, group: &mut Group, claim: EventId, sensitivity: Sensitivity) -> EventId {
        let Evidence { source, locator, quote, .. } = &self.evidence;
        group.push(|texts| {
            let mut add = |text: &str| texts.add(&shorten(text, TEXT_LIMIT_CHARS), sensitivity);
            let source = match (&self.file, locator) {
                (Some(path), _) => Source::File(path.clone()),
                (
                    _,
                    Locator::ToolCall { rerun_hint: Some(RerunHint::WebFetch { url, .. }), .. },
                ) => Source::Url(add(url)),
                _ => Source::Label(add(self.evidence.path().unwrap_or(source))),
            };
            let locator = match locator {
                &Locator::LineRange { start, end, .. } => {
                    Some(format::Locator::LineRange { start, end })
                }
                &Locator::ByteRange { start, end, .. } => {
                    Some(format::Locator::ByteRange { start, end })
                }
                Locator::SymbolRange { symbol, kind, signature_hint, .. } => {
                    Some(format::Locator::SymbolRange {
                        symbol: add(symbol),
                        kind: kind.map(|kind| add(&kind.to_string())),
                        signature_hint: (!signature_hint.is_empty()).then(|| add(signature_hint)),
                    })
                }
                Locator::ToolCall { tool, args_hash, rerun_hint } => {
                    parse_hash(args_hash).map(|hash| format::Locator::ToolCall {
                        tool: add(tool),
                        args_hash: Hash(hash),
                        rerun_hint: rerun_hint.as_ref().map(|hint| add(&compact_json(hint))),
                    })
                }
                Locator::JsonPath { path, .. } => {
                    Some(format::Locator::JsonPath { path: add(path) })
                }
                Locator::StackSignature { signature } => {
                    Some(format::Locator::StackSignature { signature: add(signature) })
                }
            };
            format::Evidence {
                claim,
                // A citation that nobody could check is only the worker's word.
                quality: if self.digests.is_some() {
                    Quality::ExternalDocument
                } else {
                    Quality::ModelInference
                },
                relation: Relation::Supports,
                group: None,
                source,
                source_digest: self.digests.map(|(source, _)| source),
                locator,
                span_digest: self.digests.map(|(_, span)| span),
                quote: quote.as_deref().map(add),
            }
        })
    }
}

/// `text::digest` of a file that may be too large to hold.
fn file_digest(path: &Path) -> io::Result<Hash> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    let (mut raw, mut folded, mut is_text, mut held_return) =
        (Sha256::new(), Sha256::new(), true, false);
    loop {
        let chunk = file.fill_buf()?;
        if held_return && !chunk.starts_with(b"\n") {
            folded.update(b"\r");
        }
        if chunk.is_empty() {
            return Ok(Hash(if is_text { folded } else { raw }.finalize().into()));
        }
        raw.update(chunk);
        is_text &= memchr::memchr(0, chunk).is_none();
        held_return = chunk.ends_with(b"\r");
        let mut from = 0;
        for carriage_return in memchr::memmem::find_iter(chunk, b"\r\n") {
            folded.update(&chunk[from..carriage_return]);
            from = carriage_return + 1;
        }
        folded.update(&chunk[from..chunk.len() - usize::from(held_return)]);
        let length = chunk.len();
        file.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streamed_digest_is_that_of_the_whole_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for ending in ["", "\r", "\r\n", "\r\r\n", "\rb\r\n", "\r\n\0"] {
            let bytes = "a".repeat((64 << 10) - 1) + ending;
            std::fs::write(&file, &bytes).unwrap();
            assert_eq!(
                file_digest(file.path()).unwrap().0,
                crate::text::digest(bytes.as_bytes()),
                "{ending:?}"
            );
        }
    }
}
