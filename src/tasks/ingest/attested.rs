//! A piece of a result's evidence in the ledger's terms, with the digests that `sweep` watches.

use std::{collections::HashMap, path::PathBuf};

use ledger_format::{
    self as format, EventId, Hash, Quality, Record, Relation, Sensitivity, Source,
};

use crate::{
    Error, Result,
    ledger::Group,
    tasks::{
        Workspace,
        documents::{Evidence, Locator, RerunHint},
        quote::{head, parse_hash, shorten},
    },
    text::{compact_json, file_digest},
};

/// For a label or a part of a locator.
const TEXT_LIMIT_CHARS: usize = 2000;

pub(super) struct Attested {
    evidence: Evidence,
    /// Its path from the root, if it is a file of the project.
    file: Option<String>,
    /// Of the source and of the span. There are none if it could not be checked.
    digests: Option<(Hash, Hash)>,
}

/// What makes two pieces of evidence the same. An edit elsewhere in the source does not change it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity {
    source: Option<String>,
    range: Option<(u64, u64)>,
    span_digest: Option<Hash>,
    quote: Option<String>,
}

impl Attested {
    /// `span_digest` is that of the span that held. `known` spares reading a source twice.
    pub fn new(
        project: &Workspace,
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
            known.insert(place.file.clone(), Hash(digest));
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
        let Evidence { locator, quote, .. } = &self.evidence;
        group.push(|texts| {
            let mut add = |text: &str| texts.add(&shorten(text, TEXT_LIMIT_CHARS), sensitivity);
            let source = match (&self.file, self.url()) {
                (Some(path), _) => Source::File(path.clone()),
                (_, Some(url)) => Source::Url(add(url)),
                _ => Source::Label(add(self.label())),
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

    pub fn identity(&self) -> Identity {
        let named = || shorten(self.url().unwrap_or(self.label()), TEXT_LIMIT_CHARS);
        Identity {
            source: Some(self.file.clone().unwrap_or_else(named)),
            range: match self.evidence.locator {
                Locator::LineRange { start, end, .. } | Locator::ByteRange { start, end, .. } => {
                    Some((start, end))
                }
                _ => None,
            },
            span_digest: self.digests.map(|(_, span)| span),
            quote: self.evidence.quote.clone(),
        }
    }

    fn url(&self) -> Option<&str> {
        match &self.evidence.locator {
            Locator::ToolCall { rerun_hint: Some(RerunHint::WebFetch { url, .. }), .. } => {
                Some(url)
            }
            _ => None,
        }
    }

    fn label(&self) -> &str {
        self.evidence.path().unwrap_or(&self.evidence.source)
    }
}

impl Identity {
    pub fn of(record: &Record, evidence: &format::Evidence) -> Self {
        let text = |slot| record.text(slot).map(String::from);
        Self {
            source: match evidence.source {
                Source::File(ref path) => Some(path.clone()),
                Source::Url(slot) | Source::Label(slot) => text(slot),
                _ => None,
            },
            range: match evidence.locator {
                Some(
                    format::Locator::LineRange { start, end }
                    | format::Locator::ByteRange { start, end },
                ) => Some((start, end)),
                _ => None,
            },
            span_digest: evidence.span_digest,
            quote: evidence.quote.and_then(text),
        }
    }
}
