//! Finds the records of a JSON listing, each with its line, without building the whole tree.

use std::path::Path;

use serde::de::IgnoredAny;

use super::{
    lines::fields,
    record::{Fields, Parsed, Sink},
};
use crate::{Error, Result};

const RECORD_LIMIT: usize = 2_000_000;
/// No page has as many members, so an object's later ones are not searched for lists.
const PAGE_LIMIT_MEMBERS: usize = 1_000;

/// One or more JSON values: lists of records, pages that hold such lists, or single records.
pub(super) struct Listing<'a> {
    path: &'a Path,
    text: &'a str,
    records: Vec<&'a str>,
    /// The other members of the last page, as JSON text.
    last_page: Vec<(&'a str, &'a str)>,
}

impl<'a> Listing<'a> {
    /// `lists` names the members of a page that hold records.
    pub fn new(path: &'a Path, text: &'a str, lists: &[&str]) -> Result<Self> {
        let mut whole = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        whole.try_for_each(|value| value.map(drop)).map_err(|cause| {
            Error::input(
                "bad-import",
                format!("`{}` is not JSON: {cause}", path.display()),
                "check --format, and that the export is complete; nothing was imported",
            )
        })?;
        let mut listing = Self { path, text, records: Vec::new(), last_page: Vec::new() };
        for value in values(text) {
            if value.starts_with('[') {
                inside(value).try_for_each(|item| listing.add(item, lists))?;
            } else {
                listing.add(value, lists)?;
            }
        }
        Ok(listing)
    }

    pub fn records(&self) -> impl Iterator<Item = Parsed<Fields>> {
        self.records.iter().map(|json| fields(json))
    }

    /// Hands the sink what `convert` makes of each record. `None` means that it is no statement.
    pub fn convert(
        &self,
        sink: &mut dyn Sink,
        mut convert: impl FnMut(Fields) -> Option<Parsed>,
    ) -> Result<()> {
        let (mut line, mut counted) = (1, 0);
        for (json, fields) in self.records.iter().zip(self.records()) {
            let start = json.as_ptr().addr() - self.text.as_ptr().addr();
            line += self.text[counted..start].matches('\n').count();
            sink.advance(start - counted, self.text.len() as u64);
            counted = start;
            if let Some(record) = fields.map_or_else(|skip| Some(Err(skip)), &mut convert) {
                sink.take(self.path, line, record)?;
            }
        }
        Ok(())
    }

    /// The JSON text of a member of the last page.
    pub fn of_last_page(&self, name: &str) -> Option<&str> {
        self.last_page.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }

    fn add(&mut self, item: &'a str, lists: &[&str]) -> Result<()> {
        let parts = item.starts_with('{').then(|| inside(item).take(2 * PAGE_LIMIT_MEMBERS));
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let members = parts.chunks_exact(2).map(|pair| (pair[0].trim_matches('"'), pair[1]));
        let (held, others): (Vec<_>, Vec<_>) = members.partition(|(key, value)| {
            lists.iter().any(|list| list.eq_ignore_ascii_case(key)) && value.starts_with('[')
        });
        if held.is_empty() {
            self.records.push(item);
        } else {
            self.records
                .extend(held.into_iter().flat_map(|(_, list)| inside(list)).take(RECORD_LIMIT + 1));
            self.last_page = others;
        }
        if self.records.len() > RECORD_LIMIT {
            return Err(Error::input(
                "too-large",
                format!("`{}` is over the limit of {RECORD_LIMIT} records", self.path.display()),
                "split it, and import each part; nothing was imported",
            ));
        }
        Ok(())
    }
}

/// The items of a valid array, or the keys and values of a valid object in turn.
fn inside(json: &str) -> impl Iterator<Item = &str> {
    values(&json[1..json.len() - 1])
}

fn values(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        stream.next()?.ok()?;
        let value;
        (value, rest) = rest.split_at(stream.byte_offset());
        Some(value)
    })
}
