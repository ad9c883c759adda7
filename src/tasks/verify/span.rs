//! What a cited span must hold, and why one may not.

use sha2::{Digest, Sha256};

use crate::tasks::{
    documents::Evidence,
    quote::{fold, parse_hash},
    sources::{LINE_LIMIT_BYTES, Unread},
};

/// The most that is read for one citation.
pub(super) const SPAN_LIMIT_BYTES: usize = LINE_LIMIT_BYTES;

/// Why no span was found that matches.
#[derive(Clone)]
pub(super) enum Miss {
    Wrong(String),
    Unread(Unread),
}

impl From<Unread> for Miss {
    fn from(cause: Unread) -> Self {
        Self::Unread(cause)
    }
}

/// What a span must hold.
pub(super) struct Wanted {
    pub quote: Option<String>,
    /// Of the whole span.
    pub hash: Option<[u8; 32]>,
}

impl Wanted {
    pub fn of(evidence: &Evidence) -> Result<Self, Miss> {
        let malformed = || Miss::Wrong("quote_hash is not `sha256:` and 64 hex digits".into());
        let hash = evidence
            .quote_hash
            .as_deref()
            .map(|hash| parse_hash(hash).ok_or_else(malformed))
            .transpose()?;
        let quote = evidence.quote.as_deref().filter(|quote| !quote.trim().is_empty());
        if quote.is_none() && hash.is_none() {
            return Err(Miss::Wrong("it has neither a quote nor a hash".into()));
        }
        // A hash of the quote itself adds nothing to the quote.
        let hash =
            hash.filter(|hash| quote.is_none_or(|quote| Sha256::digest(quote)[..] != hash[..]));
        Ok(Self { quote: quote.map(|quote| fold(quote).into()), hash })
    }

    /// The same demand, with the quote in another spelling.
    pub fn respelled(&self, quote: String) -> Self {
        Self { quote: Some(quote), hash: self.hash }
    }

    /// The first of `spans` that holds what is wanted. `absent` is the reason if there are none.
    pub fn in_any(
        &self,
        spans: impl IntoIterator<Item = impl AsRef<[u8]>>,
        absent: &str,
    ) -> Result<Vec<u8>, Miss> {
        let mut reason = absent;
        for span in spans {
            match self.fault(span.as_ref()) {
                Some(fault) => reason = fault,
                None => return Ok(span.as_ref().into()),
            }
        }
        Err(Miss::Wrong(reason.into()))
    }

    /// Where only the start of a span was read, a quote that is not there may yet come later.
    pub fn in_start_of(&self, (span, whole): (Vec<u8>, bool)) -> Result<Vec<u8>, Miss> {
        match self.fault(&span) {
            None if whole || self.hash.is_none() => Ok(span),
            Some(fault) if whole => Err(Miss::Wrong(fault.into())),
            _ => Err(Unread::Because(format!("the span is over {SPAN_LIMIT_BYTES} bytes")).into()),
        }
    }

    pub fn fault(&self, span: &[u8]) -> Option<&'static str> {
        let text = String::from_utf8_lossy(span);
        let folded = fold(&text);
        if self.quote.as_ref().is_some_and(|quote| !folded.contains(quote) && !text.contains(quote))
        {
            return Some("the quote is not in the cited span");
        }
        // Tools differ over line endings and the last line break, and each spelling names the same text.
        let spellings = [
            span,
            without_last_break(span),
            folded.as_bytes(),
            without_last_break(folded.as_bytes()),
        ];
        let matches =
            |hash: [u8; 32]| spellings.iter().any(|spelling| Sha256::digest(spelling)[..] == hash);
        (!self.hash.is_none_or(matches)).then_some("quote_hash is not the hash of the cited span")
    }
}

fn without_last_break(span: &[u8]) -> &[u8] {
    span.strip_suffix(b"\r\n").or(span.strip_suffix(b"\n")).unwrap_or(span)
}
