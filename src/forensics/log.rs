//! The log, in order, or the part of it that a filter picks.

use std::collections::BTreeSet;

use ledger_format::{Body, Kind, Record};
use serde_json::Value;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{At, Effect, Entry, Lens, paths, show::positions_about};
use crate::{
    Ledger, Result,
    admin::find_keys,
    ledger::{Topic, View},
};

/// Which events to list. An event must meet every condition that is set.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LogFilter {
    /// Signed by this principal, or by the key with this fingerprint.
    pub principal: Option<String>,
    /// Of one of these kinds.
    pub kinds: Vec<Kind>,
    /// About this belief.
    pub belief: Option<String>,
    /// About this file, named from the project's root.
    pub path: Option<String>,
    /// Holding each of these words, in any letter case, in its text, names or ids.
    pub search: Option<String>,
    /// Claims, receipts and activity of this agent session.
    pub session: Option<String>,
    /// From this position, or stamped at this time or later.
    pub since: Option<At>,
    /// Up to this position, or stamped at this time or earlier.
    pub until: Option<At>,
    /// Void, or a violation.
    pub without_effect: bool,
    /// Only the newest this many.
    pub limit: Option<usize>,
}

impl Ledger {
    /// Lists events, oldest first. This is the investigator's view: its text has not been through the gate.
    pub fn log(&self, filter: &LogFilter) -> Result<Vec<Entry>> {
        self.inspect(None, |lens| self.log_through(lens, filter))
    }

    pub(crate) fn log_through(&self, lens: &Lens, filter: &LogFilter) -> Result<Vec<Entry>> {
        let view = lens.view;
        let signers = filter.principal.as_ref().map(|typed| find_keys(view, typed)).transpose()?;

        let words = search_form(filter.search.as_deref().unwrap_or_default());
        let words: Vec<_> = words.split_whitespace().collect();
        let newest_first = self.candidates(view, filter)?.into_iter().rev();
        let mut entries: Vec<_> = newest_first
            .filter(|at| !filter.without_effect || Effect::at(view, *at) != Effect::Applied)
            .filter_map(|position| Some((position, view.record(position)?)))
            .filter(|(_, it)| {
                signers.as_ref().is_none_or(|keys| keys.contains(&it.envelope().signer))
            })
            .filter(|(position, record)| filter.admits(*position, record))
            .map(|(position, record)| Entry::of(lens, position, &record))
            .filter(|entry| words.is_empty() || holds_all(entry, &words))
            .take(filter.limit.unwrap_or(usize::MAX))
            .collect();
        entries.reverse();
        Ok(entries)
    }

    /// The positions that the indexes leave.
    fn candidates(&self, view: &View, filter: &LogFilter) -> Result<Vec<u64>> {
        let belief = filter.belief.as_ref().map(|typed| view.find_belief(typed)).transpose()?;
        let of_belief = belief.map(|(belief, claim)| positions_about(view, &belief, &claim));
        let path =
            filter.path.as_ref().map(|typed| paths::spell_path(self.root(), typed)).transpose()?;
        let of_path = path.map(|path| BTreeSet::from_iter(view.mentions(Topic::Path(&path))));
        let picked = of_belief.into_iter().chain(of_path).reduce(|first, second| &first & &second);
        Ok(picked.map_or_else(|| (0..view.head.size).collect(), Vec::from_iter))
    }
}

impl LogFilter {
    fn admits(&self, position: u64, record: &Record) -> bool {
        let (body, time) = (record.body(), record.envelope().time);
        let session = match body {
            Some(Body::Claim(claim)) => claim.session.as_ref(),
            Some(Body::Receipt(receipt)) => receipt.session.as_ref(),
            Some(Body::Activity(activity)) => activity.session.as_ref(),
            _ => None,
        };
        (self.kinds.is_empty() || body.is_some_and(|body| self.kinds.contains(&body.kind())))
            && (self.session.is_none() || self.session.as_ref() == session)
            && self.since.is_none_or(|since| since.compare(position, time).is_le())
            && self.until.is_none_or(|until| until.compare(position, time).is_ge())
    }
}

/// Looks only at what the reader is shown, so that withheld text cannot be guessed word by word.
fn holds_all(entry: &Entry, words: &[&str]) -> bool {
    let mut text = format!("{} {} {}", entry.event_id, entry.principal, entry.summary);
    let mut unread = vec![&entry.details];
    while let Some(value) = unread.pop() {
        match value {
            Value::String(piece) => text.extend([" ", piece]),
            Value::Array(items) => unread.extend(items),
            Value::Object(fields) => unread.extend(fields.values()),
            _ => {}
        }
    }
    let text = search_form(&text);
    words.iter().all(|word| text.contains(word))
}

/// Without letter case, accents or joiners, as the timeline searches.
fn search_form(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_kept = |it: &char| !is_combining_mark(*it) && !matches!(it, '\u{200b}'..='\u{200f}');
    text.nfkd().filter(is_kept).flat_map(char::to_lowercase).collect()
}
